"""Runs an entry of a foreign file, and works out from its compiled original what the run must give."""

from collections.abc import Container, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fuzz.targets.base import ForeignRun
from fuzz.targets.swift import jobs, reports
from fuzz.targets.swift.alone import GlueError, SingleFile, glue_failure
from fuzz.targets.swift.foreign.blind_spots import constant_by_design, lowest_precision
from fuzz.targets.swift.foreign.choosing import WRAPPER_ADVICE, UncallableError
from fuzz.targets.swift.foreign.excuses import Excuses
from fuzz.targets.swift.foreign.outline import Outline
from fuzz.targets.swift.foreign.reading import ForeignEntry, line_of_point
from fuzz.targets.swift.library import Library, LinkError
from fuzz.targets.swift.records import top_level_crash
from oracles.comparison import agrees_with_stated, compare
from oracles.differences import Probe, expect_by_differences
from oracles.expectation import Expectation, PointExpectation
from oracles.language.case import ForeignCase
from oracles.language.errors import SourceError
from oracles.observation import Ending, Observation
from oracles.scenarios import plan
from oracles.symptoms import Symptom
from oracles.verdicts import Verdict

# A failed assertion traps or aborts, and may be the file's own mistake. These signals are nobody's intent.
_WILD_CRASHES = ("SIGSEGV", "SIGBUS")


def run_entry(case: ForeignCase, found: ForeignEntry, outline: Outline, file: SingleFile) -> ForeignRun:
    """Raises SourceError if swiftc takes the file but we cannot call it."""
    try:
        built = file.build(found.entry, found.points)
        if isinstance(built, Observation):
            return ForeignRun(built, None)
        run = _run(case, found, built, outline)
        return replace(run, observation=file.with_own_path(run.observation))
    except LinkError as error:
        return ForeignRun(reports.link_failure(str(error)), None)
    except GlueError as error:
        if error.failure.ending is not Ending.REJECTED:
            return ForeignRun(glue_failure(error), None)
        said = str(error).splitlines()[0].partition("error: ")[2]
        line = line_of_point(case, 0) if case.points else found.line
        advice = f"{'correct the' if case.points else 'add an'} `// at:` line, or {WRAPPER_ADVICE}"
        message = f"swiftc refuses a call of the entry ({said}); {advice}"
        raise UncallableError(case.path, line, 1, message) from error


def run_whole(file: SingleFile, why: str) -> ForeignRun:
    """For a file with no entry that we can call. Only the way that it ends is judged."""
    try:
        built = file.build_whole()
        if isinstance(built, Observation):
            return ForeignRun(built, None)
        seen = built.run_one(jobs.inputs_job(0))
    except LinkError as error:
        return ForeignRun(reports.link_failure(str(error)), None)
    if seen.ending is Ending.UNSUPPORTED:
        return ForeignRun(noting(seen, why), None)
    crash = top_level_crash(seen)
    what = f"the file was only run as it is, and {f'crashed with {crash}' if crash else 'did not crash'}"
    nothing = PointExpectation(np.zeros(0), np.zeros(0), np.zeros((0, 0)), np.zeros((0, 0)), None, what)
    if crash in _WILD_CRASHES:
        # Past the plan's first step, which would say that the crash has nothing to do with differentiation.
        seen = Observation(Ending.CRASHED, [[]], message=what, signature=crash)
    else:
        seen = Observation(Ending.FINISHED, [[] for _ in plan(1)])
    return ForeignRun(noting(seen, why), Expectation("differences", (nothing,)))


def _run(case: ForeignCase, found: ForeignEntry, library: Library, outline: Outline) -> ForeignRun:
    trial = library.run_one(jobs.inputs_job(len(found.points)))
    if trial.ending is Ending.UNSUPPORTED:
        if "top-level" in trial.message:
            raise SourceError(case.path, found.line, 1, f"{trial.message}; shorten it")
        raise UncallableError(case.path, found.line, 1, f"{trial.message}; {WRAPPER_ADVICE}")
    if trial.ending is not Ending.FINISHED and trial.notes and (case.points or not trial.outputs):
        advice = "if the entry needs such a global, move it up, or take out the statements that stop the file"
        raise UncallableError(case.path, found.line, 1, f"the entry fails, but {trial.notes[0]}; {advice}")
    if case.points and trial.ending is not Ending.FINISHED:
        return ForeignRun(library.run_one(jobs.plan_job(len(case.points))), None)
    # A point that we chose may be one that the function rightly refuses. It is dropped with those after it.
    if not trial.outputs:
        why = " ".join(trial.message.split())
        message = f"the entry fails at {found.shown[0]} ({why}); add an `// at:` line"
        raise UncallableError(case.path, found.line, 1, message)

    evaluate, precision = partial(_evaluate, library), lowest_precision(outline)
    expectation = expect_by_differences(trial.outputs, evaluate, precision)
    expectation = doubting(
        expectation, _unsteady(library, expectation), "the function gives different values from one run to the next"
    )
    observation = library.run_one(jobs.plan_job(len(trial.outputs)))
    if not case.points:
        points = (f"({point})" for point in found.shown[: len(trial.outputs)])
        observation = noting(observation, f"without an `// at:` line, the points are {', '.join(points)}")
    if constant := constant_by_design(outline.source):
        observation, expectation = _allowing_for(constant, case, observation, expectation)

    steps, excuses = plan(len(expectation.points)), Excuses(outline, library, evaluate, precision, trial.outputs)
    while wrong := _wrong_gradient(expectation, observation):
        step = steps[wrong.step]
        if not (doubt := excuses.of(step, observation.outputs[wrong.step], expectation.points[step.point])):
            break
        expectation = doubting(expectation, [step.point], doubt)
    return ForeignRun(observation, expectation)


def _unsteady(library: Library, expectation: Expectation) -> list[int]:
    """The points that depend on a random global. Each run has its own, so one run cannot judge another."""
    points = [at for at, each in enumerate(expectation.points) if not each.doubt]
    again = library.run_one(jobs.probes_job([Probe(at) for at in points])).outputs
    pairs = zip(points, again, strict=False)
    return [at for at, values in pairs if not np.array_equal(values, expectation.points[at].values)]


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
        vouched = doubting(expectation, points[1:], doubt)
        if _wrong_gradient(vouched, observation):
            return observation, vouched
    if wrong:
        point = plan(len(points))[wrong.step].point + 1
        advice = "if it must not differ, put that point first, and state its gradient in a `// gradient:` line"
        observation = noting(observation, f"the gradient at point {point} differs from the differences; {advice}")
    # Agreement at another point must not turn a mismatch that may be real into a pass.
    return observation, doubting(expectation, points, doubt)


def noting(observation: Observation, *notes: str) -> Observation:
    return replace(observation, notes=(*observation.notes, *notes))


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


def doubting(expectation: Expectation, doubtful: Container[int], doubt: str) -> Expectation:
    points = (replace(each, doubt=doubt) if at in doubtful else each for at, each in enumerate(expectation.points))
    return replace(expectation, points=tuple(points))
