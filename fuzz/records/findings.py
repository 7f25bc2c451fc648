"""A finding as it is stored."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from pydantic import TypeAdapter

from fuzz.case_files import CASE
from fuzz.records.documents import read_document
from fuzz.records.layout import RECORD, VARIANTS, Shelf
from fuzz.records.summary import FindingEntry, Reduced
from fuzz.targets.registry import family_of
from fuzz.triage.causes import Cause, Study
from fuzz.triage.symptoms import Kind, Symptom
from fuzz.triage.triggers import triggers_in
from oracles.language.case import Case, Header
from oracles.language.casefile import parse_any_case, parse_header, read_text
from oracles.language.errors import InputError
from oracles.memory import Population
from oracles.verdicts import Verdict


@dataclass(frozen=True, slots=True)
class ResultRecord:
    target: str
    verdict: Verdict
    gradient: list[float | None] | None  # a number that is not finite is stored as null
    oracle_gradient: list[float | None] | None
    signature: str | None
    explanation: str
    version: str
    flags: list[str]


@dataclass(frozen=True, slots=True)
class CauseRecord:
    """What experiments showed that the case's own comments do not say."""

    spared: list[str]
    symptoms: list[tuple[str, str]]  # a target and a kind; the first is the one that was studied
    respellings: list[str]
    component: str | None = None
    complaints: list[str] = field(default_factory=list)
    cores: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, cause: Cause) -> "CauseRecord":
        assert cause.study
        symptoms = dict.fromkeys((cause.study.symptom, *sorted(cause.symptoms)))
        named = [(each.target, each.kind.name.lower()) for each in symptoms]
        respellings, complaints = sorted(cause.study.respellings), sorted(cause.study.complaints)
        return cls(sorted(cause.spared), named, respellings, cause.component, complaints, sorted(cause.study.cores))


@dataclass(frozen=True, slots=True)
class FindingRecord:
    target: str
    verdict: Verdict
    confirmation: str
    statements: int | None
    reduced: Reduced
    origin: str
    first_seen: datetime
    run: str  # the name of the one that made it
    setting: str  # a digest of the family, the planted faults and the user's flags
    command: str
    blamed: str | None
    results: list[ResultRecord]
    population: Population | None
    cause: CauseRecord | None
    aliases: list[str] = field(default_factory=list)  # the ids of findings that a merge has joined to it


_RECORD = TypeAdapter(FindingRecord)


@dataclass(frozen=True)
class SavedFinding:
    home: Path
    record: FindingRecord
    text: str

    @property
    def id(self) -> str:
        return self.home.name

    @property
    def shelf(self) -> Shelf:
        return Shelf(self.home.parent.name)

    @property
    def file(self) -> Path:
        return self.home / CASE

    @cached_property
    def header(self) -> Header:
        return parse_header(self.text, str(self.file))

    @property
    def note(self) -> str | None:
        """Where someone has reported it, or why they accept it."""
        # Reading the comments is slow beside this search, and a folder may hold thousands of cases.
        if not any(word in self.text.lower() for word in ("issue", "accepted")):
            return None
        return " ".join(filter(None, (self.header.issue, self.header.accepted))) or None

    @property
    def is_provisional(self) -> bool:
        """Whether a later run may replace it. One that a person or a variant has added to stays as it is."""
        is_unfinished = self.shelf is not Shelf.UNREPEATABLE and self.record.reduced is not Reduced.FULLY
        return is_unfinished and not (self.note or (self.home / VARIANTS).exists())

    def entry(self) -> FindingEntry:
        record = self.record
        entry = FindingEntry(
            self.id,
            record.target,
            record.verdict,
            str(self.file),
            record.statements,
            record.confirmation,
            record.results[0].signature,
            record.reduced,
            blamed=record.blamed,
            note=self.note,
        )
        if record.cause is None:
            return entry
        header = self.header
        title = next(iter(header.description), None)
        return replace(entry, title=title, triggers=list(header.triggers), workaround=header.workaround)

    def cause(self) -> Cause | None:
        """None unless it has been reduced to one. Its near misses are too large to store."""
        stored = self.record.cause
        if stored is None or not isinstance(case := parse_any_case(self.text, str(self.file)), Case):
            return None
        symptoms = [Symptom(target, Kind[kind.upper()]) for target, kind in stored.symptoms]
        respellings, complaints = frozenset(stored.respellings), frozenset(stored.complaints)
        study = Study(
            symptoms[0],
            respellings,
            self.record.blamed,
            (),
            complaints=complaints,
            cores=frozenset(stored.cores),
            signature=self.record.results[0].signature or "",
        )
        family, spared = family_of(self.record.target), frozenset(stored.spared)
        return Cause(
            self.id, family, case, triggers_in(case.header), spared, frozenset(symptoms), study, stored.component
        )


def read_finding(home: Path) -> SavedFinding:
    return SavedFinding(home, read_document(home / RECORD, _RECORD), read_text(home / CASE))


def read_findings(folder: Path, *shelves: Shelf) -> Iterator[SavedFinding]:
    for shelf in shelves:
        for home in sorted((folder / shelf).glob("[!.]*/")):
            try:
                yield read_finding(home)
            except InputError:
                if home.exists():  # if not, a running campaign has just explained it
                    raise
