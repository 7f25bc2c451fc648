"""A run as it is stored: its summary, and what it takes to go on with it or to add it to others."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from pydantic import TypeAdapter

from fuzz.records.documents import read_document
from fuzz.records.layout import RUNS, SUMMARY
from fuzz.records.summary import Summary
from fuzz.records.tally import Tally


@dataclass(slots=True)
class Bookmark:
    """How far a run has come."""

    identity: str  # a digest of all that decides its programs and verdicts, the seed apart
    length: str  # how many programs, or how long, it was first asked for
    began: datetime = field(default_factory=lambda: datetime.now(UTC))
    token: str = field(default_factory=lambda: secrets.token_hex(3))  # shards may begin together
    tally: Tally = field(default_factory=Tally)
    next_index: int = 0  # none from here on has been handed out
    unfinished: set[int] = field(default_factory=set)  # below `next_index`
    programs_by_finding: dict[str, int] = field(default_factory=dict)
    credited: dict[str, list[str]] = field(default_factory=dict)  # by an unreduced finding: those that explain it
    settled: set[str] = field(default_factory=set)  # findings that were left over, and that it has since replaced

    @property
    def name(self) -> str:
        """That of the run's folder."""
        return f"{self.began:%Y%m%dT%H%M%S.%fZ}-{self.token}"


@dataclass(frozen=True, slots=True)
class SavedRun:
    summary: Summary
    bookmark: Bookmark

    @property
    def began(self) -> datetime:
        return self.bookmark.began

    def document(self) -> dict[str, object]:
        return {**self.summary.document(), "bookmark": _BOOKMARK.dump_python(self.bookmark, mode="json")}


_BOOKMARK, _RUN = TypeAdapter(Bookmark), TypeAdapter(SavedRun)


def read_runs(folder: Path) -> list[SavedRun]:
    """In the order in which they began."""
    return [
        read_document(path, _RUN, lambda flat: {"summary": {**flat, "figures": flat}, "bookmark": flat["bookmark"]})
        for path in sorted((folder / RUNS).glob(f"*/{SUMMARY}"))
    ]


def fixed_ids(runs: Iterable[SavedRun]) -> set[str]:
    """The faults that a run found fixed, and that no run has met since."""
    fixed: set[str] = set()
    for run in sorted(runs, key=lambda each: each.summary.updated):
        fixed.update(each.id for each in run.summary.fixed)
        fixed.difference_update(each.id for each in run.summary.findings)
    return fixed
