"""Checks cases that people wrote. Unlike generated ones they may trap, never end, or lie outside our subset."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzz.checking import Confirmation, Result, Subject, check_batch, confirm_alone, judge_observation, not_run
from fuzz.targets.base import Target
from oracles.comparison import expected_gradient
from oracles.expectation import Expectation, PointExpectation, Reals
from oracles.language.case import Case, ForeignCase
from oracles.language.errors import SourceError
from oracles.numeric import DEFAULT_BUDGET, LARGE_BUDGET, Defect, Evaluation, evaluate
from oracles.verdicts import Verdict

# A `// gradient:` line is good to about 1e-9; this leaves room for its last digit to be rounded.
STATED_GRADIENT_TOLERANCE = 1e-8


def check_case(case: Case | ForeignCase, targets: Sequence[Target], *, confirm: bool = True) -> list[Result]:
    """A result per target. Raises InputError for a wrong `// gradient:` line or a file that a target refuses."""
    if isinstance(case, ForeignCase):
        return [_check_foreign(case, target, confirm) for target in targets]

    evaluations = [_evaluate_point(case, point, DEFAULT_BUDGET) for point in range(len(case.points))]
    if long_points := _long_points(evaluations):
        unjudged = Subject(_at(case, long_points), None)
        [trials] = check_batch([unjudged], targets, confirm=False)
        if not any(map(_original_ended, trials)):
            return [
                _settle(trial, unjudged, target, confirm) for trial, target in zip(trials, targets, strict=True)
            ]
        for point in long_points:
            evaluations[point] = _evaluate_point(case, point, LARGE_BUDGET)

    subject = _usable_part(case, evaluations)
    notes = [_why_unjudged(point, each) for point, each in enumerate(evaluations) if each.expectation is None]
    if subject is None:
        return [not_run(target, *notes, "no point is left to check") for target in targets]
    if len(subject.case.points) < len(case.points):
        notes.append("the other points are numbered as if these were not there")
    [results] = check_batch([subject], targets, confirm=confirm)
    return [result.noting(*notes) for result in results]


def _at(case: Case, points: Sequence[int]) -> Case:
    return replace(case, points=tuple(case.points[point] for point in points))


def _evaluate_point(case: Case, point: int, budget: int) -> Evaluation:
    """Points are evaluated one by one, so that a bad one costs the others nothing."""
    evaluation = evaluate(_at(case, [point]), budget)
    if point == 0 and evaluation.expectation:
        _check_stated_gradient(case, evaluation.expectation)
    return evaluation


def _long_points(evaluations: Sequence[Evaluation]) -> list[int]:
    return [point for point, each in enumerate(evaluations) if each.defect is Defect.OUT_OF_BUDGET]


def _never_ended(trial: Result) -> bool:
    """Whether the undifferentiated function ran out of time."""
    seen = trial.judgement
    ran = seen is not None and seen.step is not None and not seen.specific_to_differentiation
    return ran and trial.verdict is Verdict.TIMEOUT


def _original_ended(trial: Result) -> bool:
    compiler_failed = trial.is_finding and trial.judgement is not None and trial.judgement.step is None
    return trial.was_checked and not compiler_failed and not _never_ended(trial)


def _settle(trial: Result, subject: Subject, target: Target, confirm: bool) -> Result:
    """The result for a case that no target ran to its end. The oracle has already confirmed a timeout."""
    if _never_ended(trial):
        note = "the oracle gave up on it too, so the case itself may never end"
        return replace(trial, confirmation=Confirmation.CONFIRMED).noting(note)
    if confirm and trial.is_finding:
        [[trial]] = check_batch([subject], [target])
    return trial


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


def _why_unjudged(point: int, evaluation: Evaluation) -> str:
    return f"point {point + 1} is left out ({evaluation.defect}): {evaluation.defect_detail}"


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
    first = expectation.points[0]
    if case.header.gradient is None or first.doubt:
        return
    stated = np.array(case.header.gradient)
    gradient, bounds = expected_gradient(first)
    if len(stated) == len(gradient):
        tolerance = bounds + STATED_GRADIENT_TOLERANCE * np.maximum(1, abs(gradient))
        if np.all(abs(stated - gradient) <= tolerance):
            return
    lines = enumerate((case.source or "").split("\n"), start=1)
    line = next((number for number, text in lines if re.match(r"\W*//\s*gradient\s*:", text)), 1)
    raise SourceError(
        case.path or "<text>",
        line,
        1,
        f"the stated gradient is {_listed(stated)}, but the oracle ({expectation.oracle}) gives "
        f"{_listed(gradient)} at the first point; correct or remove the `// gradient:` line",
    )


def _listed(numbers: Reals) -> str:
    return ", ".join(f"{number:.13g}" for number in numbers)
