"""Checks cases that people wrote. Unlike generated ones they may trap, never end, or lie outside our subset."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from fuzz.checking import (
    Confirmation,
    Result,
    Subject,
    check_batch,
    check_observed,
    confirm_alone,
    judge_observation,
    not_run,
    observe,
)
from fuzz.targets.base import Target
from oracles.comparison import agrees_with_stated, expected_gradient
from oracles.expectation import Expectation, PointExpectation
from oracles.language.case import Case, ForeignCase
from oracles.language.errors import SourceError
from oracles.numeric import DEFAULT_BUDGET, LARGE_BUDGET, Defect, Evaluation, evaluate
from oracles.observation import Ending, Observation
from oracles.verdicts import Verdict

_TOO_LONG = (Defect.OUT_OF_BUDGET, Defect.TOO_DEEP)
_NEEDING_THE_BODY = (Verdict.WRONG_VALUE, Verdict.WRONG_GRADIENT, Verdict.MEMORY_GROWTH, Verdict.INCONCLUSIVE)
_RAN = (Ending.FINISHED, Ending.CRASHED, Ending.TIMED_OUT)


@dataclass(frozen=True, slots=True)
class _Trial:
    """Runs made before the oracle had its numbers, by target. They are kept because they are long."""

    subject: Subject
    observations: list[Observation]


def check_case(case: Case | ForeignCase, targets: Sequence[Target], *, confirm: bool = True) -> list[Result]:
    """A result per target. Raises InputError for a wrong `// gradient:` line or a file that a target refuses."""
    if isinstance(case, ForeignCase):
        return [_check_foreign(case, target, confirm) for target in targets]

    if case.as_written:
        return [_check_handwritten(case, case.as_written, target, confirm) for target in targets]
    evaluations = [_evaluate_point(case, point, DEFAULT_BUDGET) for point in range(len(case.points))]
    if _long_points(evaluations):
        return _check_long(case, evaluations, targets, confirm)
    return _check_evaluated(case, evaluations, targets, confirm)


def _check_handwritten(case: Case, as_written: ForeignCase, target: Target, confirm: bool) -> Result:
    """The oracle's bounds are for the body's arithmetic and not the derivative's, so differences have a veto."""
    if not target.reads_swift:
        raise as_written.reason
    [result] = check_case(replace(case, as_written=None), [target], confirm=confirm)
    if result.verdict not in _NEEDING_THE_BODY:
        return result
    second = _check_foreign(as_written, target, confirm)
    return result if second.verdict is result.verdict else second


def is_mistyped(case: ForeignCase, result: Result) -> bool:
    """Whether our reader and the compiler both stop at one line, and not for a construct that we lack."""
    said = result.judgement.explanation if result.judgement and result.verdict is Verdict.REJECTED else ""
    return "not supported" not in case.reason.message and bool(re.search(rf":{case.reason.line}:\d+: error", said))


def _check_evaluated(
    case: Case,
    evaluations: Sequence[Evaluation],
    targets: Sequence[Target],
    confirm: bool,
    earlier: _Trial | None = None,
) -> list[Result]:
    subject = _usable_part(case, evaluations)
    notes = [
        f"the oracle gives up at point {point + 1} ({each.defect}): {each.defect_detail}"
        for point, each in enumerate(evaluations)
        if each.defect
    ]
    if subject is None:
        return [not_run(target, *notes, "no point is left to check") for target in targets]
    if len(subject.case.points) < len(case.points):
        notes.append("such points are left out, and the others are numbered without them")
    if earlier and earlier.subject.case.points == subject.case.points:
        pairs = zip(earlier.observations, targets, strict=True)
        results = [check_observed(seen, subject, target, confirm=confirm) for seen, target in pairs]
    else:
        [results] = check_batch([subject], targets, confirm=confirm)
    return [result.noting(*notes) for result in results]


def _check_long(
    case: Case, evaluations: list[Evaluation], targets: Sequence[Target], confirm: bool
) -> list[Result]:
    """Compiled code tells much sooner than the oracle could whether a case ends at all."""
    long_points = _long_points(evaluations)
    points = [point for point, each in enumerate(evaluations) if each.expectation or point in long_points]
    subject = Subject(_at(case, points), None)
    too_deep = {step for step, point in enumerate(points) if evaluations[point].defect is Defect.TOO_DEEP}
    observations = [_with_stack_as_a_limit(observe(subject, target), too_deep) for target in targets]
    if not any(seen.ending in _RAN and not _never_ended(seen, subject) for seen in observations):
        return [_settle(seen, subject, target, confirm) for seen, target in zip(observations, targets, strict=True)]
    for point in long_points:
        evaluations[point] = _evaluate_point(case, point, LARGE_BUDGET)
    return _check_evaluated(case, evaluations, targets, confirm, _Trial(subject, observations))


def _with_stack_as_a_limit(observation: Observation, too_deep: set[int]) -> Observation:
    """Where the source itself recurses beyond the oracle, a crash of the original is the stack running out."""
    if observation.ending is Ending.CRASHED and len(observation.outputs) in too_deep:
        return replace(observation, ending=Ending.TIMED_OUT, message="its calls nest deeper than the stack allows")
    return observation


def _at(case: Case, points: Sequence[int]) -> Case:
    return replace(case, points=tuple(case.points[point] for point in points))


def _evaluate_point(case: Case, point: int, budget: int) -> Evaluation:
    """Points are evaluated one by one, so that a bad one costs the others nothing."""
    evaluation = evaluate(_at(case, [point]), budget)
    if point == 0 and evaluation.expectation:
        _check_stated_gradient(case, evaluation.expectation)
    return evaluation


def _long_points(evaluations: Sequence[Evaluation]) -> list[int]:
    return [point for point, each in enumerate(evaluations) if each.defect in _TOO_LONG]


def _never_ended(observation: Observation, subject: Subject) -> bool:
    """Whether it ran out of time in the undifferentiated function, which the plan runs first at every point."""
    return observation.ending is Ending.TIMED_OUT and len(observation.outputs) < len(subject.case.points)


def _settle(observation: Observation, subject: Subject, target: Target, confirm: bool) -> Result:
    """The result for a case that no target ran to its end. The oracle has already confirmed a timeout."""
    if not _never_ended(observation, subject):
        return check_observed(observation, subject, target, confirm=confirm)
    result = replace(
        check_observed(observation, subject, target, confirm=False), confirmation=Confirmation.CONFIRMED
    )
    return result.noting("the oracle gave up on it too, so the case itself may never end")


def _usable_part(case: Case, evaluations: Sequence[Evaluation]) -> Subject | None:
    """The case at the points that the oracle can judge or, failing that, at those where memory can be judged."""
    parts = {point: each.expectation for point, each in enumerate(evaluations) if each.expectation}
    if parts:
        return Subject(_at(case, list(parts)), _joined(list(parts.values())))
    long_points = _long_points(evaluations)
    return Subject(_at(case, long_points), None) if long_points else None


def _joined(parts: Sequence[Expectation]) -> Expectation:
    def precise(point: int) -> PointExpectation:
        part = parts[point]
        return part.precise(0) if part.precise else part.points[0]

    return Expectation(parts[0].oracle, tuple(part.points[0] for part in parts), precise)


def _check_foreign(case: ForeignCase, target: Target, confirm: bool) -> Result:
    def run() -> Result:
        foreign = target.observe_foreign(case)
        expectation = foreign.expectation
        if expectation:
            _check_stated_gradient(case, expectation)
        point_count = len(expectation.points) if expectation else max(1, len(case.points))
        result = judge_observation(foreign.observation, expectation, point_count, target)
        return result.with_reproducer(case, expectation, target) if confirm else result

    first = run()
    result = confirm_alone(first, run) if confirm and first.is_finding else first
    return result.noting(f"outside our subset: {case.reason}")


def _check_stated_gradient(case: Case | ForeignCase, expectation: Expectation) -> None:
    first, stated = expectation.points[0], case.header.gradient
    if stated is None or first.doubt or agrees_with_stated(first, stated):
        return
    gradient, _ = expected_gradient(first)
    lines = enumerate((case.source or "").split("\n"), start=1)
    line = next((number for number, text in lines if re.match(r"\W*//\s*gradient\s*:", text)), 1)
    raise SourceError(
        case.path or "<text>",
        line,
        1,
        f"the stated gradient is {_listed(stated)}, but the oracle ({expectation.oracle}) gives "
        f"{_listed(gradient)} at the first point; correct or remove the `// gradient:` line",
    )


def _listed(numbers: Iterable[float]) -> str:
    return ", ".join(f"{number:.13g}" for number in numbers)
