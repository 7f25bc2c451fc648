"""Findings: which failures of a program belong together, and what names them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fuzz.checking import Confirmation, Result
from fuzz.reduce.configurations import ranked
from fuzz.reduce.header import header_for
from fuzz.report.summary import Reduced
from fuzz.targets.base import TargetOptions
from fuzz.targets.registry import family_of
from oracles.judge import Judgement
from oracles.language.case import Case, Header
from oracles.language.casefile import format_case
from oracles.language.printer import print_declarations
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
    reduced: Reduced
    program: str  # a digest of its code, family and options: reduced findings that share it are one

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
    return [make_finding(case, ranked(failures), options, origin) for failures in groups.values()]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:DIGEST_DIGITS]


def _seen(failure: Result) -> Judgement:
    assert failure.judgement is not None
    return failure.judgement


def make_finding(
    case: Case, failures: Sequence[Result], options: TargetOptions, origin: str, reduced: Reduced = Reduced.NO
) -> Finding:
    """The first failure speaks for it."""
    lead, is_reduced = failures[0], reduced is not Reduced.NO
    verdict = _seen(lead).verdict
    # A reduced case does not name its origin, so that every run which ends at it writes the same file.
    description = f"{verdict} on {lead.target}" + ("" if is_reduced else f", in {origin}")
    confirmed = [each for each in failures if each.confirmation is Confirmation.CONFIRMED]
    header = header_for(Header(description=(description,)), confirmed, options)

    # The same symptom under another planted fault or other flags is not the same finding.
    setting = family_of(lead.target), sorted(options.faults), options.swift_flags
    program = digest(setting, print_declarations(case.program))
    identity = _signatures(failures) or (program if is_reduced else (program, lead.target))
    finding_id = f"{verdict}-{digest(setting, lead.confirmation, is_reduced, identity)}"
    text = format_case(replace(case, header=header))
    return Finding(
        finding_id, text, count_statements(case.program), tuple(failures), options, origin, reduced, program
    )


def _signatures(failures: Sequence[Result]) -> list[tuple[Verdict, str]] | None:
    """Programs are grouped only if every one of their failures has a signature, so that none hides another."""
    symptoms = sorted({(seen.verdict, seen.signature) for seen in map(_seen, failures)})
    unconfirmed = failures[0].confirmation is Confirmation.UNCONFIRMED
    return None if unconfirmed or not all(signature for _, signature in symptoms) else symptoms
