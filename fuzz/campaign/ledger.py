"""The findings of one run: each is saved, then counted."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from fuzz.campaign.findings import Finding
from fuzz.campaign.folder import Folder, Shelf, shelf_of
from fuzz.report.summary import FindingEntry, Reduced


class Ledger:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._shelves: dict[Shelf, dict[str, FindingEntry]] = {shelf: {} for shelf in Shelf}
        self._suspects: dict[int, list[str]] = {}  # by program: the ids of its unconfirmed failures
        self._programs: Counter[str] = Counter()  # by id
        self._merged: dict[str, str] = {}  # by an unreduced finding's id: the one that it was reduced to
        self._by_program: dict[str, str] = {}  # the ids of reduced findings

    def record(self, finding: Finding, *, programs: int = 1, original: str | None = None) -> bool:
        """Returns whether it is the first with its id. `programs` is how many of the run's it stands for."""
        entries = self._shelves[shelf_of(finding)]
        finding_id = self._merged.get(finding.id, finding.id)
        is_new = finding_id not in entries
        if is_new:
            entries[finding_id] = _entry(finding, self._folder.save(finding, original))
        self._programs[finding_id] += programs
        entries[finding_id].count = max(1, self._programs[finding_id])
        return is_new

    def note_smaller(self, finding_id: str, text: str) -> None:
        self._folder.save_smaller(Path(self._shelves[Shelf.FINDINGS][finding_id].file), text)

    def replace(self, finding_id: str, reduced: Finding, original: str) -> None:
        """The reduced finding takes over the count, and is on disk before the unreduced one goes."""
        home = self._by_program.setdefault(reduced.program, reduced.id)
        self._merged[finding_id] = home
        self.record(replace(reduced, id=home), programs=self._programs.pop(finding_id), original=original)
        self._folder.drop_unreduced(Path(self._shelves[Shelf.FINDINGS].pop(finding_id).file))

    def suspect(self, index: int, finding: Finding) -> None:
        if finding.id not in self._shelves[Shelf.UNCONFIRMED]:
            self.record(finding)
            self._suspects.setdefault(index, []).append(finding.id)

    def clear_suspects(self, index: int) -> None:
        """Call it once the program's final findings are recorded."""
        for finding_id in self._suspects.pop(index, ()):
            self._folder.drop_unconfirmed(finding_id)
            del self._shelves[Shelf.UNCONFIRMED][finding_id], self._programs[finding_id]

    def count(self, shelf: Shelf) -> int:
        return len(self._shelves[shelf])

    def entries(self, shelf: Shelf) -> list[FindingEntry]:
        """Reduced ones first, then the commonest."""
        return sorted(
            self._shelves[shelf].values(),
            key=lambda entry: (entry.reduced is Reduced.NO, -entry.count, entry.statements, entry.id),
        )


def _entry(finding: Finding, file: Path) -> FindingEntry:
    lead = finding.lead
    signature = (lead.judgement and lead.judgement.signature) or None
    return FindingEntry(
        finding.id,
        lead.target,
        finding.verdict,
        str(file),
        finding.statements,
        str(lead.confirmation),
        signature,
        finding.reduced,
    )
