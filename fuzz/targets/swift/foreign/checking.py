"""Checks each function that a foreign file is about, and gives the run that says the most."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from fuzz.targets.base import ForeignRun
from fuzz.targets.swift.alone import SingleFile
from fuzz.targets.swift.compiler import Compiler
from fuzz.targets.swift.foreign.choosing import Candidate, UncallableError, declared_function, handed_functions
from fuzz.targets.swift.foreign.outline import Outline
from fuzz.targets.swift.foreign.questions import active_source, handed_types
from fuzz.targets.swift.foreign.reading import ForeignEntry, read_entry
from fuzz.targets.swift.foreign.running import doubting, noting, run_entry, run_whole
from fuzz.targets.swift.records import top_level_crash
from fuzz.targets.watching.workspace import Workspace
from oracles.judge import judge
from oracles.language.case import ForeignCase
from oracles.observation import MemoryModel
from oracles.verdicts import Verdict

# Each costs a build.
_MOST_ENTRIES = 12
_NO_FAULT = (Verdict.PASS, Verdict.INCONCLUSIVE, Verdict.UNSUPPORTED)


@dataclass(frozen=True, slots=True)
class Checked:
    run: ForeignRun
    entry: ForeignEntry | None  # None if the file was only compiled, or only run


def check_foreign(case: ForeignCase, compiler: Compiler, workspace: Workspace, model: MemoryModel) -> Checked:
    """Raises SourceError if swiftc takes the file, but we can neither call it nor learn anything by running it."""
    file = SingleFile(case.source, case.path, compiler, workspace)
    outline = Outline(active_source(case.source, compiler, workspace))
    handed = handed_functions(case, outline, cache(lambda: handed_types(case.source, compiler, workspace)))
    # A header is about one function, so that is all that a file with one asks for.
    is_guided = bool(case.header.entry or case.points)
    queue = [] if case.header.entry else handed[::-1] if case.points else handed
    results: list[tuple[Verdict, Checked]] = []
    gaps = [f"only {_MOST_ENTRIES} of the file's functions were checked"] * (len(queue) > _MOST_ENTRIES)
    for candidate in queue[:_MOST_ENTRIES]:
        try:
            results.append(_judged(case, candidate, outline, file, model))
        except UncallableError as error:
            gaps.append(f"{candidate.title} could not be called: {error.message}")
        if results and (is_guided or results[-1][0] not in _NO_FAULT):
            break
    if not results:
        try:
            results.append(_judged(case, declared_function(case, outline, handed), outline, file, model))
        except UncallableError:
            if failure := file.failure_by_itself():
                return Checked(ForeignRun(failure, None), None)
            if is_guided or not handed:
                raise
            return Checked(run_whole(file, gaps[0]), None)
    return _summary(results, [] if is_guided else gaps)


def _judged(
    case: ForeignCase, candidate: Candidate, outline: Outline, file: SingleFile, model: MemoryModel
) -> tuple[Verdict, Checked]:
    *choices, last = read_entry(case, outline, candidate)
    for found in choices:
        try:
            run = run_entry(case, found, outline, file)
            break
        except UncallableError:
            continue
    else:
        found, run = last, run_entry(case, last, outline, file)
    points = len(run.expectation.points) if run.expectation else max(1, len(case.points))
    return judge(run.observation, run.expectation, model, points).verdict, Checked(run, found)


def _summary(results: Sequence[tuple[Verdict, Checked]], gaps: Sequence[str]) -> Checked:
    """`gaps` say what the file differentiates and we did not. A pass must not hide that, nor a crash."""
    verdict, chosen = min(results, key=lambda each: (each[0] in _NO_FAULT, each[0] is Verdict.PASS))
    observation, expectation = chosen.run.observation, chosen.run.expectation
    notes = [f"the entry is {chosen.entry.title}"] if chosen.entry else []
    notes += [
        f"{each.entry.title} was checked too: {seen}" for seen, each in results if each.entry and each is not chosen
    ]
    crash = top_level_crash(observation)
    doubts = [f"the file's own top-level code crashed with {crash}"] * bool(crash) + list(gaps)
    if verdict is Verdict.PASS and expectation and doubts:
        expectation = doubting(expectation, range(len(expectation.points)), f"they agree, but {doubts[0]}")
    return replace(chosen, run=ForeignRun(noting(observation, *notes, *gaps), expectation))
