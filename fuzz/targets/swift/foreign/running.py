"""Runs a foreign file, and works out from its compiled original what the run must give."""

from collections.abc import Container, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fuzz.targets.base import ForeignRun
from fuzz.targets.swift import jobs, reports
from fuzz.targets.swift.alone import GlueError, SingleFile, glue_failure
from fuzz.targets.swift.compiler import Compiler
from fuzz.targets.swift.foreign.blind_spots import constant_by_design, lowest_precision
from fuzz.targets.swift.foreign.outline import Outline
from fuzz.targets.swift.foreign.reading import WRAPPER_ADVICE, ForeignEntry, line_of_point, read_entry
from fuzz.targets.swift.library import Library, LinkError
from fuzz.targets.swift.workspace import Workspace
from oracles.comparison import agrees_with_stated, compare, expected_gradient
from oracles.differences import Precision, Probe, expect_by_differences
from oracles.expectation import Expectation, PointExpectation
from oracles.language.case import ForeignCase
from oracles.language.errors import SourceError
from oracles.observation import Ending, Observation
from oracles.scenarios import Step, plan
from oracles.symptoms import Symptom
from oracles.verdicts import Verdict

# A nudge is this many units in an input's last place: enough to leave a threshold, too few to change a slope.
_NUDGE = 16
# What a nudge must leave of a mismatch, at most, to have explained it.
_CURED = 0.01


def run_foreign(case: ForeignCase, compiler: Compiler, workspace: Workspace) -> ForeignRun:
    """Raises SourceError if swiftc takes the file but we cannot call it."""
    file = SingleFile(case.source, case.path, compiler, workspace)
    outline = Outline(case.source)
    try:
        found = read_entry(case, outline)
    except SourceError:
        if failure := file.failure_by_itself():
            return ForeignRun(failure, None)
        raise
    try:
        built = file.build(found.entry, found.points)
        if isinstance(built, Observation):
            return ForeignRun(built, None)
        run = _run(case, found, built, lowest_precision(outline))
        return replace(run, observation=file.with_own_path(run.observation))
    except LinkError as error:
        return ForeignRun(reports.link_failure(str(error)), None)
    except GlueError as error:
        if error.failure.ending is not Ending.REJECTED:
            return ForeignRun(glue_failure(error), None)
        said = str(error).splitlines()[0].partition("error: ")[2]
        line = line_of_point(case, 0) if case.points else found.line
        advice = f"{'correct the' if case.points else 'add an'} `// at:` line, or {WRAPPER_ADVICE}"
        raise SourceError(case.path, line, 1, f"swiftc refuses a call of the entry ({said}); {advice}") from error


def _run(case: ForeignCase, found: ForeignEntry, library: Library, precision: Precision) -> ForeignRun:
    trial = library.run_one(jobs.inputs_job(len(found.points)))
    if trial.ending is Ending.UNSUPPORTED:
        advice = "shorten it" if "top-level" in trial.message else WRAPPER_ADVICE
        raise SourceError(case.path, found.line, 1, f"{trial.message}; {advice}")
    if trial.ending is not Ending.FINISHED and trial.notes and (case.points or not trial.outputs):
        advice = "if the entry needs such a global, move it up, or take out the statements that stop the file"
        raise SourceError(case.path, found.line, 1, f"the entry fails, but {trial.notes[0]}; {advice}")
    if case.points and trial.ending is not Ending.FINISHED:
        return ForeignRun(library.run_one(jobs.plan_job(len(case.points))), None)
    # A point that we made up may be one that the function rightly refuses. It is dropped with those after it.
    if not trial.outputs:
        point = ", ".join(found.points[0])
        why = " ".join(trial.message.split())
        raise SourceError(case.path, found.line, 1, f"the entry fails at {point} ({why}); add an `// at:` line")

    expectation = expect_by_differences(trial.outputs, partial(_evaluate, library), precision)
    observation = library.run_one(jobs.plan_job(len(trial.outputs)))
    if not case.points:
        points = (f"({', '.join(point)})" for point in found.points[: len(trial.outputs)])
        observation = _noting(observation, f"without an `// at:` line, the points are {', '.join(points)}")
    if constant := constant_by_design(case.source):
        observation, expectation = _allowing_for(constant, case, observation, expectation)

    steps = plan(len(expectation.points))
    while wrong := _wrong_gradient(expectation, observation):
        step, seen = steps[wrong.step], observation.outputs[wrong.step]
        if not _on_a_branch(library, precision, step, seen, expectation.points[step.point]):
            break
        doubt = "the point lies on the edge of a branch: right beside it, the gradient is right"
        expectation = _doubting(expectation, [step.point], doubt)
    return ForeignRun(observation, expectation)


def _allowing_for(
    constant: str, case: ForeignCase, observation: Observation, expectation: Expectation
) -> tuple[Observation, Expectation]:
    """A gradient that differs may be right by design, except where the file states that the differences are."""
    wrong = _wrong_gradient(expectation, observation)
    if observation.ending is Ending.FINISHED and not wrong:
        return observation, expectation
    doubt = f"differences cannot see whether {constant} holds a value constant by design"
    points, stated = range(len(expectation.points)), case.header.gradient
    if stated is not None and agrees_with_stated(expectation.points[0], stated):
        vouched = _doubting(expectation, points[1:], doubt)
        if _wrong_gradient(vouched, observation):
            return observation, vouched
    if wrong:
        point = plan(len(points))[wrong.step].point + 1
        advice = "if it must not differ, put that point first, and state its gradient in a `// gradient:` line"
        observation = _noting(observation, f"the gradient at point {point} differs from the differences; {advice}")
    # Agreement at another point must not turn a mismatch that may be real into a pass.
    return observation, _doubting(expectation, points, doubt)


def _noting(observation: Observation, note: str) -> Observation:
    return replace(observation, notes=(*observation.notes, note))


def _evaluate(library: Library, probes: Sequence[Probe]) -> list[Sequence[float] | None]:
    """Once a step has made the function trap, longer ones to the same side are not tried."""
    results: list[Sequence[float] | None] = []
    while len(results) < len(probes):
        results += library.run_one(jobs.probes_job(probes[len(results) :])).outputs
        failed = probes[len(results) :][:1]
        while len(results) < len(probes) and _side(probes[len(results)]) == _side(failed[0]):
            results.append(None)
    return results


def _side(probe: Probe) -> tuple[int, bool]:
    return probe.direction, probe.offset > 0


def _wrong_gradient(expectation: Expectation, observation: Observation) -> Symptom | None:
    symptoms, _ = compare(observation.outputs, plan(len(expectation.points)), expectation)
    return next((each for each in symptoms if each.verdict is Verdict.WRONG_GRADIENT), None)


def _doubting(expectation: Expectation, doubtful: Container[int], doubt: str) -> Expectation:
    points = (replace(each, doubt=doubt) if at in doubtful else each for at, each in enumerate(expectation.points))
    return replace(expectation, points=tuple(points))


def _on_a_branch(
    library: Library, precision: Precision, step: Step, seen: Sequence[float], point: PointExpectation
) -> bool:
    """A branch such as `if x == 0` may have a slope of its own while the values show no kink."""
    expected, bounds = expected_gradient(point, step.seed)
    runs = [library.run_one(jobs.nudged_job(step, nudge)) for nudge in (0, _NUDGE * precision.epsilon)]
    if any(run.ending is not Ending.FINISHED for run in runs):
        return False
    here, beside = (np.array(run.outputs[1]) for run in runs)
    if not np.array_equal(here, seen, equal_nan=True) or here.shape != beside.shape:
        return False
    cured = np.abs(beside - expected) <= bounds + _CURED * np.nan_to_num(np.abs(here - expected), nan=1, posinf=1)
    return bool(cured.all())
