"""The files that are saved for a finding. `fuzz.records.findings` reads them back."""

import shlex
from dataclasses import asdict
from datetime import datetime

from fuzz.campaign.findings import Finding
from fuzz.campaign.settings import target_arguments
from fuzz.case_files import CASE
from fuzz.checking import Confirmation
from fuzz.digests import digest
from fuzz.records.findings import CauseRecord
from fuzz.records.layout import RECORD, REPRODUCER, WORKAROUND, Shelf
from fuzz.report.results import result_document, result_text
from fuzz.report.strict_json import to_json
from fuzz.targets.base import TargetOptions
from fuzz.targets.registry import family_of
from oracles.language.casefile import format_case


def shelf_of(finding: Finding) -> Shelf:
    match finding.lead.confirmation:
        case Confirmation.UNCONFIRMED:
            return Shelf.UNCONFIRMED
        case Confirmation.UNREPEATABLE:
            return Shelf.UNREPEATABLE
    return Shelf.FINDINGS


def setting_of(target: str, options: TargetOptions) -> str:
    return digest(options.setting(family_of(target)))


def files_of(finding: Finding, run: str, first_seen: datetime) -> dict[str, str]:
    lead, found = finding.lead, finding.discovery
    targets = tuple(result.target for result in finding.results)
    command = shlex.join(["gradsmith", "check", CASE, *target_arguments(targets, finding.options)])
    population = lead.judgement and lead.judgement.population
    record = {
        "id": finding.id,
        "target": lead.target,
        "verdict": finding.verdict,
        "confirmation": lead.confirmation,
        "statements": finding.statements,
        "reduced": finding.reduced,
        "origin": finding.origin,
        "first_seen": first_seen.isoformat(timespec="seconds"),
        "run": run,
        "setting": setting_of(lead.target, finding.options),
        "faults": finding.options.faults,
        "command": command,
        "blamed": found and found.blamed,
        "cause": found and asdict(CauseRecord.of(found.cause)),
        "results": [result_document(result) for result in finding.results],
        "population": population and asdict(population),
    }
    explanation = [*map(result_text, finding.results), f"From {finding.origin}. To see it again:\n    {command}\n"]
    return {
        CASE: finding.text,
        RECORD: to_json(record) + "\n",
        "explanation.txt": "\n\n".join(explanation),
        **({WORKAROUND: format_case(found.cured)} if found and found.cured else {}),
        **{f"{REPRODUCER}/{name}": text for name, text in lead.reproducer.items()},
    }
