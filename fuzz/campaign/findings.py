"""Findings: which failures of a program belong together, and what names them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fuzz.checking import Confirmation, Result
from fuzz.targets.base import TargetOptions
from fuzz.targets.registry import family_of
from oracles.judge import Judgement
from oracles.language.case import Case, KnownFault
from oracles.language.casefile import format_case
from oracles.language.walk import count_statements
from oracles.verdicts import Verdict

# 48 bits: among 100,000 findings, two share an id less than once in 50,000 folders.
DIGEST_DIGITS = 12


@dataclass(frozen=True, slots=True)
class Finding:
    """One program's failures on one family of targets. Programs that fail alike give findings with the same id."""

    id: str
    text: str  # a case file
    statements: int
    results: tuple[Result, ...]  # the first speaks for the finding
    options: TargetOptions
    origin: str  # where the program came from

    @property
    def lead(self) -> Result:
        return self.results[0]

    @property
    def verdict(self) -> Verdict:
        return _seen(self.lead).verdict


def findings_of(case: Case, results: Sequence[Result], options: TargetOptions, origin: str) -> list[Finding]:
    """At most one finding per family, and one more for its failures that never showed again."""
    groups: dict[tuple[str, bool], list[Result]] = {}
    for result in results:
        if result.confirmation is not None:
            groups.setdefault((family_of(result.target), result.is_finding), []).append(result)
    return [_finding(case, sorted(failures, key=_rank), options, origin) for failures in groups.values()]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:DIGEST_DIGITS]


def _seen(failure: Result) -> Judgement:
    assert failure.judgement is not None
    return failure.judgement


def _rank(failure: Result) -> tuple[bool, bool, int]:
    """A failure with no signature leads, as it is the one that no other program's finding stands for."""
    seen = _seen(failure)
    return (
        failure.confirmation is not Confirmation.CONFIRMED,
        bool(seen.signature),
        list(Verdict).index(seen.verdict),
    )


def _finding(case: Case, failures: Sequence[Result], options: TargetOptions, origin: str) -> Finding:
    lead = failures[0]
    verdict = _seen(lead).verdict
    header = replace(case.header, description=(f"{verdict} on {lead.target}, in {origin}",))
    if len(options.faults) == 1:
        header = replace(header, faults=options.faults)
    elif not options.faults:
        confirmed = [each for each in failures if each.confirmation is Confirmation.CONFIRMED]
        header = replace(
            header, expect=tuple(KnownFault(one.target, one.verdict, one.version) for one in confirmed)
        )

    # The same symptom under another planted fault or other flags is not the same finding.
    setting = family_of(lead.target), sorted(options.faults), options.swift_flags, lead.confirmation
    finding_id = f"{verdict}-{digest(setting, _identity(case, failures))}"
    text = format_case(replace(case, header=header))
    return Finding(finding_id, text, count_statements(case.program), tuple(failures), options, origin)


def _identity(case: Case, failures: Sequence[Result]) -> object:
    """Programs are grouped only if every one of their failures has a signature, so that none hides another."""
    symptoms = sorted({(seen.verdict, seen.signature) for seen in map(_seen, failures)})
    unconfirmed = failures[0].confirmation is Confirmation.UNCONFIRMED
    return format_case(case) if unconfirmed or not all(signature for _, signature in symptoms) else symptoms
