"""The work that a coordinator hands out, and what comes back. All of it pickles, and none of it needs the folder.

A new stage is one more member of `Task`, and the reports that it makes are members of `Report`.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from fuzz.campaign.explaining import Explain, ExplanationReport
from fuzz.campaign.findings import Finding, findings_of
from fuzz.campaign.programs import Facts, make_program
from fuzz.campaign.revisiting import Recheck, Revisit, RevisitReport
from fuzz.checking import Result, check_batch
from fuzz.checking_files import check_case
from fuzz.generate.profile import Profile
from fuzz.records.tally import Tally
from fuzz.targets.base import Target
from fuzz.triage.causes import Cause
from oracles.language.case import Case
from oracles.language.casefile import read_any_case
from oracles.language.errors import InputError
from oracles.language.features import features_of
from oracles.language.walk import count_statements
from oracles.verdicts import Verdict

# Profiling what a program executes costs 1.5 ms, so after the first few programs only a sample has it done.
ALWAYS_PROFILED = 200
PROFILE_EVERY = 7  # few shard counts share a factor with it


@dataclass(frozen=True, slots=True)
class Outcome:
    """What the books need of a result."""

    target: str
    verdict: Verdict
    memory_unjudged: bool
    rejection: str | None
    fired: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Suspected:
    """A failure, sent the moment that it is seen, so that it is on disk while it is being confirmed."""

    index: int
    finding: Finding


@dataclass(frozen=True, slots=True)
class Checked:
    facts: Facts
    outcomes: tuple[Outcome, ...]
    findings: tuple[Finding, ...]

    def count_in(self, tally: Tally) -> None:
        facts = self.facts
        tally.programs += 1
        if facts.statements is not None:
            tally.sizes[facts.statements] += 1
        tally.features.update(facts.features)
        tally.discarded.update(facts.discarded)
        if execution := facts.execution:
            tally.profiled += 1
            tally.executed.update(execution.features)
            tally.floating_statements += execution.floating_statements
            tally.affecting_statements += execution.affecting_statements
        for outcome in self.outcomes:
            tally.verdicts.setdefault(outcome.target, Counter())[outcome.verdict] += 1
            tally.memory_unjudged += outcome.memory_unjudged
            if outcome.fired:
                tally.fired.setdefault(outcome.target, Counter()).update(set(outcome.fired))
            if outcome.rejection is not None:
                tally.rejected[outcome.rejection] += 1


@dataclass(frozen=True, slots=True)
class Spent:
    """Sent after each task."""

    cpu_seconds: dict[str, float]  # by activity


@dataclass(frozen=True, slots=True)
class Refused:
    """A user's file that is bad input."""

    index: int
    message: str


Report = Suspected | Checked | Refused | Spent | ExplanationReport | RevisitReport


@dataclass(frozen=True, slots=True)
class Search:
    """Generate and check these programs. Each target's are steered round the causes that bear on it."""

    seed: int
    profile: Profile
    indices: tuple[int, ...]
    causes: tuple[Cause, ...] = ()
    by_signature: bool = False

    def run(self, targets: Sequence[Target], report: Callable[[Report], None]) -> None:
        start = 0
        while start < len(self.indices):
            end = start + batch_size(targets)
            self._run_batch(self.indices[start:end], targets, report)
            start = end

    def _run_batch(
        self, indices: Sequence[int], targets: Sequence[Target], report: Callable[[Report], None]
    ) -> None:
        def findings(position: int, case: Case, results: Sequence[Result]) -> list[Finding]:
            origin = f"program {indices[position]} of seed {self.seed}"
            return findings_of(case, results, targets[0].options, origin, by_signature=self.by_signature)

        def suspect(cases: Sequence[Case], position: int, result: Result) -> None:
            report(Suspected(indices[position], *findings(position, cases[position], [result])))

        groups = []
        for causes, group in self._steered_alike(targets):
            programs = [
                make_program(self.seed, at, self.profile, causes, measure=_is_sampled(at)) for at in indices
            ]
            subjects = [subject for subject, _ in programs]
            on_failure = partial(suspect, [each.case for each in subjects])
            groups.append(zip(programs, check_batch(subjects, group, on_failure=on_failure), strict=True))
        for position, forms in enumerate(zip(*groups, strict=True)):
            by_case: dict[Case | None, list[Result]] = {}
            for (subject, _), results in forms:
                # Hashing a case is slow, and only one that fails needs it.
                by_case.setdefault(subject.case if any(each.confirmation for each in results) else None, []).extend(
                    results
                )
            found = [
                each for case, results in by_case.items() if case for each in findings(position, case, results)
            ]
            facts = [facts for (_, facts), _ in forms]
            explored = tuple(dict.fromkeys(cause_id for each in facts for cause_id in each.explored))
            outcomes = tuple(_outcome(result) for _, results in forms for result in results)
            report(Checked(replace(facts[0], explored=explored), outcomes, tuple(found)))

    def _steered_alike(self, targets: Sequence[Target]) -> list[tuple[list[Cause], list[Target]]]:
        groups: dict[tuple[str, ...], tuple[list[Cause], list[Target]]] = {}
        for target in targets:
            causes = [cause for cause in self.causes if cause.bears_on(target.name)]
            groups.setdefault(tuple(cause.id for cause in causes), (causes, []))[1].append(target)
        return list(groups.values())


@dataclass(frozen=True, slots=True)
class CheckFiles:
    """Check these of a user's files."""

    indices: tuple[int, ...]
    paths: tuple[str, ...]

    def run(self, targets: Sequence[Target], report: Callable[[Report], None]) -> None:
        for index, path in zip(self.indices, self.paths, strict=True):
            try:
                results = check_case(case := read_any_case(path), targets)
            except InputError as error:
                report(Refused(index, str(error)))
                continue
            size = count_statements(case.program) if isinstance(case, Case) else None
            # Outside our subset there are no sites, so a signature is all that there is to go by.
            findings = findings_of(case, results, targets[0].options, path, by_signature=size is None)
            facts = Facts(
                index, size, features=features_of(case.program) if isinstance(case, Case) else frozenset()
            )
            report(Checked(facts, tuple(map(_outcome, results)), tuple(findings)))


Task = Search | CheckFiles | Explain | Recheck | Revisit


def activity_of(task: Task) -> str:
    if isinstance(task, Search | CheckFiles):
        return "checking programs"
    return "reducing and triage" if isinstance(task, Explain) else "running earlier cases"


def batch_size(targets: Sequence[Target]) -> int:
    return max(1, *(target.batch_size for target in targets))


def _is_sampled(index: int) -> bool:
    return index < ALWAYS_PROFILED or index % PROFILE_EVERY == 0


def _outcome(result: Result) -> Outcome:
    rejection = None
    if result.judgement and result.verdict is Verdict.REJECTED:
        rejection = result.judgement.signature or ": ".join(result.judgement.explanation.splitlines()[:2])
    return Outcome(result.target, result.verdict, result.memory_unjudged, rejection, result.fired)
