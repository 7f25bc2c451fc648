"""The work that a coordinator hands out. All of it pickles, and none of it needs the folder.

A new stage is one more member of `Task`, and the reports that it makes are members of `reports.Report`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from fuzz.campaign.explaining import Explain
from fuzz.campaign.findings import Finding, findings_of
from fuzz.campaign.programs import Facts, make_program
from fuzz.campaign.reports import Checked, Outcome, Refused, Send, Suspected
from fuzz.campaign.revisiting import Recheck, Revisit
from fuzz.campaign.spending import CHECKING, ERRANDS, EXPLAINING
from fuzz.checking import Result, check_batch
from fuzz.checking_files import check_case
from fuzz.generate.profile import Profile
from fuzz.targets.base import Target, TargetOptions
from fuzz.triage.causes import Cause
from oracles.language.case import Case, Header
from oracles.language.casefile import format_case, read_any_case
from oracles.language.errors import InputError
from oracles.language.features import features_of
from oracles.language.walk import count_statements

# Profiling what a program executes costs 1.5 ms, so after the first few programs only a sample has it done.
ALWAYS_PROFILED = 200
PROFILE_EVERY = 7  # few shard counts share a factor with it


class _Form(NamedTuple):
    """A program as it was steered for some targets, with their results."""

    case: Case
    facts: Facts
    results: list[Result]


@dataclass(frozen=True, slots=True)
class Search:
    """Generate and check these programs. Each target's are steered round the causes that bear on it."""

    seed: int
    profile: Profile
    indices: tuple[int, ...]
    causes: tuple[Cause, ...] = ()
    by_signature: bool = False

    def run(self, targets: Sequence[Target], report: Send) -> None:
        start = 0
        while start < len(self.indices):
            end = start + batch_size(targets)
            self._run_batch(self.indices[start:end], targets, report)
            start = end

    def _run_batch(self, indices: Sequence[int], targets: Sequence[Target], report: Send) -> None:
        groups = [self._forms(indices, causes, group, report) for causes, group in self._steered_alike(targets)]
        for forms in zip(*groups, strict=True):
            report(self._checked(forms, targets[0].options))

    def _forms(
        self,
        indices: Sequence[int],
        causes: Sequence[Cause],
        targets: Sequence[Target],
        report: Send,
    ) -> Iterator[_Form]:
        programs = [make_program(self.seed, at, self.profile, causes, measure=_is_sampled(at)) for at in indices]
        subjects = [subject for subject, _ in programs]

        def suspect(position: int, result: Result) -> None:
            [finding] = self._findings(indices[position], subjects[position].case, [result], targets[0].options)
            report(Suspected(indices[position], finding))

        checked = check_batch(subjects, targets, on_failure=suspect)
        for (subject, facts), results in zip(programs, checked, strict=True):
            yield _Form(subject.case, facts, results)

    def _checked(self, forms: Sequence[_Form], options: TargetOptions) -> Checked:
        failing: dict[Case, list[Result]] = {}
        for form in forms:
            if any(each.confirmation for each in form.results):  # hashing a case is slow
                failing.setdefault(form.case, []).extend(form.results)
        facts = forms[0].facts
        explored = tuple(dict.fromkeys(cause_id for form in forms for cause_id in form.facts.explored))
        return Checked(
            replace(facts, explored=explored),
            tuple(Outcome.of(result) for form in forms for result in form.results),
            tuple(
                each
                for case, results in failing.items()
                for each in self._findings(facts.index, case, results, options)
            ),
            dict(each for form in forms for each in self._rejections(form)),
        )

    def _rejections(self, form: _Form) -> Iterator[tuple[str, str]]:
        for each in map(Outcome.of, form.results):
            if each.rejection is not None:
                words = f"rejected on {each.target}, in {self._origin(form.facts.index)}", each.rejection
                yield each.rejection, format_case(replace(form.case, header=Header(description=words)))

    def _origin(self, index: int) -> str:
        return f"program {index} of seed {self.seed}"

    def _findings(self, index: int, case: Case, results: Sequence[Result], options: TargetOptions) -> list[Finding]:
        return findings_of(case, results, options, self._origin(index), by_signature=self.by_signature)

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

    def run(self, targets: Sequence[Target], report: Send) -> None:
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
            report(Checked(facts, tuple(map(Outcome.of, results)), tuple(findings)))


Task = Search | CheckFiles | Explain | Recheck | Revisit


def activity_of(task: Task) -> str:
    if isinstance(task, Search | CheckFiles):
        return CHECKING
    return EXPLAINING if isinstance(task, Explain) else ERRANDS


def batch_size(targets: Sequence[Target]) -> int:
    return max(1, *(target.batch_size for target in targets))


def _is_sampled(index: int) -> bool:
    return index < ALWAYS_PROFILED or index % PROFILE_EVERY == 0
