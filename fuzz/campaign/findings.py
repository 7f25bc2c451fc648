"""Findings: which failures of a program belong together, and what names them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fuzz.checking import Confirmation, Result
from fuzz.digests import digest
from fuzz.records.summary import Reduced
from fuzz.reduce.configurations import ranked
from fuzz.reduce.header import header_for
from fuzz.targets.base import TargetOptions
from fuzz.targets.registry import family_of
from fuzz.triage.discovery import Discovery
from oracles.judge import Judgement
from oracles.language.case import Case, ForeignCase, Header
from oracles.language.casefile import format_case
from oracles.language.printer import print_declarations
from oracles.language.walk import count_statements
from oracles.verdicts import Verdict


@dataclass(frozen=True, slots=True)
class Finding:
    """One program's failures on one family of targets."""

    id: str
    text: str  # a case file
    statements: int | None  # None outside our subset
    results: tuple[Result, ...]  # the first speaks for the finding
    options: TargetOptions
    origin: str  # where the program came from
    member: str | None = None  # the user's file that it is
    reduced: Reduced = Reduced.NO
    discovery: Discovery | None = None  # once its cause has been found

    @property
    def lead(self) -> Result:
        return self.results[0]

    @property
    def verdict(self) -> Verdict:
        return _seen(self.lead).verdict


def findings_of(
    case: Case | ForeignCase,
    results: Sequence[Result],
    options: TargetOptions,
    origin: str,
    *,
    by_signature: bool = False,
) -> list[Finding]:
    """At most one finding per family, and one more for its failures that never showed again."""
    groups: dict[tuple[str, bool], list[Result]] = {}
    for result in results:
        if result.confirmation is not None:
            groups.setdefault((family_of(result.target), result.is_finding), []).append(result)
    return [
        make_finding(case, ranked(each), options, origin, by_signature=by_signature) for each in groups.values()
    ]


def make_finding(
    case: Case | ForeignCase,
    failures: Sequence[Result],
    options: TargetOptions,
    origin: str,
    *,
    by_signature: bool = False,
) -> Finding:
    """The first failure speaks for it. `by_signature` gives one id to all programs that crash alike."""
    lead = failures[0]
    verdict = _seen(lead).verdict
    if isinstance(case, ForeignCase):
        text = code = case.source
    else:
        confirmed = [each for each in failures if each.confirmation is Confirmation.CONFIRMED]
        header = header_for(Header(description=(f"{verdict} on {lead.target}, in {origin}",)), confirmed, options)
        text = case.source or format_case(replace(case, header=header))
        code = case.source or print_declarations(case.program)
    by_signature = by_signature or lead.confirmation is Confirmation.IN_BATCH  # no reduction will join these
    identity = (by_signature and _signatures(failures)) or (code, lead.target)
    finding_id = f"{verdict}-{digest(options.setting(family_of(lead.target)), lead.confirmation, identity)}"
    statements = count_statements(case.program) if isinstance(case, Case) else None
    return Finding(finding_id, text, statements, tuple(failures), options, origin, case.path)


def finding_for(discovery: Discovery, options: TargetOptions, origin: str) -> Finding:
    case, extent = discovery.cause.case, Reduced.FULLY if discovery.finished else Reduced.PARTLY
    size = count_statements(case.program)
    return Finding(
        discovery.cause.id, format_case(case), size, discovery.failures, options, origin, None, extent, discovery
    )


def _seen(failure: Result) -> Judgement:
    assert failure.judgement is not None
    return failure.judgement


def _signatures(failures: Sequence[Result]) -> list[tuple[Verdict, str]] | None:
    """Programs are grouped only if every one of their failures has a signature, so that none hides another."""
    symptoms = sorted({(seen.verdict, seen.signature) for seen in map(_seen, failures)})
    unconfirmed = failures[0].confirmation is Confirmation.UNCONFIRMED
    return None if unconfirmed or not all(signature for _, signature in symptoms) else symptoms
