"""The tasks that run an earlier case again: to see whether it is fixed, or to finish the work on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fuzz.campaign.findings import findings_of
from fuzz.campaign.reports import Rechecked, Revisited, Send
from fuzz.checking import RUNS_ALONE, Result
from fuzz.checking_files import check_case
from fuzz.targets import registry
from fuzz.targets.base import Target
from fuzz.triage.causes import Cause
from fuzz.triage.known import stated_failing
from oracles.language.case import Case, ForeignCase, KnownFault
from oracles.language.casefile import parse_any_case
from oracles.verdicts import Verdict


@dataclass(frozen=True, slots=True)
class Recheck:
    cause: Cause

    def run(self, targets: Sequence[Target], report: Send) -> None:
        family = [each for each in targets if each.family == self.cause.family]
        results = list(_until_it_fails(self.cause.case, family, confirm=False))
        failure = next((KnownFault(each.target, each.verdict) for each in results if each.is_finding), None)
        if failure or _is_fixed(self.cause.case, results, family):
            report(Rechecked(self.cause.id, failure))


@dataclass(frozen=True, slots=True)
class Revisit:
    """For a finding that was left unconfirmed or unreduced."""

    finding_id: str
    text: str
    path: str
    target: str
    origin: str
    by_signature: bool

    def run(self, targets: Sequence[Target], report: Send) -> None:
        family = [each for each in targets if each.family == registry.family_of(self.target)]
        case = parse_any_case(self.text, self.path)
        results = list(_until_it_fails(case, family, confirm=True))
        last, options = results[-len(family) :], family[0].options
        findings = findings_of(_as_generated(case), last, options, self.origin, by_signature=self.by_signature)
        report(Revisited(self.finding_id, tuple(findings), _is_fixed(case, results, family, self.target)))


def _as_generated(case: Case | ForeignCase) -> Case | ForeignCase:
    return Case(case.program, case.points) if isinstance(case, Case) else case


def _until_it_fails(case: Case | ForeignCase, targets: Sequence[Target], *, confirm: bool) -> Iterator[Result]:
    for _ in range(RUNS_ALONE):
        yield from (results := check_case(_as_generated(case), targets, confirm=confirm))
        if any(each.confirmation for each in results):
            return


def _is_fixed(case: Case | ForeignCase, results: Sequence[Result], targets: Sequence[Target], *also: str) -> bool:
    """It takes passes on every target that it is known to fail on. Under a planted fault, a case names none."""
    failing = {*also, *stated_failing(case.header, targets[0].family)}
    can_tell = bool(failing or targets[0].options.faults) and failing <= {each.name for each in targets}
    return can_tell and all(each.verdict is Verdict.PASS for each in results)
