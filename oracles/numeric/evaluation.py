"""From a case to its expectation."""

import math
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np

from oracles.expectation import Expectation, PointExpectation, Reals
from oracles.language.case import Case, Point
from oracles.numeric.arithmetic import Library
from oracles.numeric.defects import Defect, DefectError
from oracles.numeric.interpreter import Interpreter
from oracles.numeric.profile import ExecutionProfile, profile_of
from oracles.numeric.run import Run
from oracles.numeric.scope import Watcher
from oracles.numeric.tape import Tape

DEFAULT_BUDGET = 100_000  # operations at each point: about a tenth of a second
LARGE_BUDGET = 30_000_000  # a million trips of a loop of 30 operations

_FLOATS = Library(math, float)
_PRECISE_BITS = 160  # three Doubles' worth: the oracle's own rounding is then nothing beside the bounds

# A comparison says nothing if a result may be off by this share of the largest number that it is compared with...
_WIDEST_SHARE = 0.05
# ...unless it still pins the result to zero this closely, as where Float terms near 1 cancel.
_AS_GOOD_AS_ZERO = 1e-5


@dataclass(frozen=True, slots=True)
class Evaluation:
    """It has an expectation or a defect, never both."""

    expectation: Expectation | None
    defect: Defect | None = None
    defect_point: int | None = None
    defect_detail: str = ""
    profile: ExecutionProfile | None = None


def evaluate(case: Case, budget: int = DEFAULT_BUDGET, profile: bool = False) -> Evaluation:
    """`budget` is the most operations that the program may take at one point."""
    points = []
    with closing(Interpreter(case.program, _FLOATS, Run(budget), Watcher())) as interpreter:
        for index, point in enumerate(case.points):
            try:
                points.append(_expect(interpreter, point))
            except DefectError as error:
                return Evaluation(None, error.defect, index, str(error))
    expectation = Expectation("dual numbers", tuple(points), partial(_expect_precisely, case, budget))
    return Evaluation(expectation, profile=profile_of(case, _FLOATS, budget) if profile else None)


def _expect_precisely(case: Case, budget: int, index: int) -> PointExpectation:
    import mpmath  # slow to import, and only a mismatch needs it

    interpreter = Interpreter(case.program, Library(mpmath, mpmath.mpf), Run(budget), Watcher())
    try:
        with mpmath.workprec(_PRECISE_BITS):
            return _expect(interpreter, case.points[index])
    except DefectError as error:
        none, no_rows = np.zeros(0), np.zeros((0, 0))
        return PointExpectation(none, none, no_rows, no_rows, None, f"in high precision, {error}")


def _expect(interpreter: Interpreter, point: Point) -> PointExpectation:
    run = interpreter.run
    with closing(Tape()) as tape:
        run.start(tape)
        frame = interpreter.arguments(point)
        input_count = tape.length
        outputs = interpreter.outputs(frame)
        operations = run.operations
        if operations + tape.extra_work(len(outputs)) > run.budget:
            raise DefectError(Defect.OUT_OF_BUDGET, f"its {len(outputs):,} outputs take too long to differentiate")
        derivatives = tape.derivatives([node for _, _, node in outputs], input_count)

    values, value_bounds = (np.array([output[column] for output in outputs], float) for column in (0, 1))
    slope = _largest(derivatives.jacobian)
    doubt = (
        run.doubt
        or _too_wide("gradient", derivatives.bounds, slope)
        or _too_wide("value", value_bounds, max(slope, _largest(values)))
    )
    if not math.isfinite(slope) or (derivatives.may_overflow and not doubt):
        raise DefectError(Defect.NOT_FINITE, "a derivative is so large that it may overflow")
    known_operations = operations if run.path_is_sure else None
    return PointExpectation(values, value_bounds, derivatives.jacobian, derivatives.bounds, known_operations, doubt)


def _largest(numbers: Reals) -> float:
    return float(np.abs(numbers).max(initial=0.0))


def _too_wide(what: str, bounds: Reals, size: float) -> str | None:
    widest = _largest(bounds)
    if widest <= max(_WIDEST_SHARE * size, _AS_GOOD_AS_ZERO):
        return None
    return f"rounding alone may move the {what} by {widest:.3g}, too much to compare it"
