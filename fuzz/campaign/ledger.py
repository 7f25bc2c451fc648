"""The findings of one run: each is saved, then counted."""

from fuzz.campaign.findings import Finding
from fuzz.campaign.folder import Folder, Shelf, shelf_of
from fuzz.report.summary import FindingEntry


class Ledger:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._shelves: dict[Shelf, dict[str, FindingEntry]] = {shelf: {} for shelf in Shelf}
        self._suspects: dict[int, list[str]] = {}  # by program: the ids of its unconfirmed failures

    def record(self, finding: Finding) -> bool:
        """Returns whether it is the first with its id."""
        entries = self._shelves[shelf_of(finding)]
        if entry := entries.get(finding.id):
            entry.count += 1
            return False
        file = self._folder.save(finding)
        lead = finding.lead
        signature = (lead.judgement and lead.judgement.signature) or None
        entries[finding.id] = FindingEntry(
            finding.id,
            lead.target,
            finding.verdict,
            str(file),
            finding.statements,
            str(lead.confirmation),
            signature,
        )
        return True

    def suspect(self, index: int, finding: Finding) -> None:
        if finding.id not in self._shelves[Shelf.UNCONFIRMED]:
            self.record(finding)
            self._suspects.setdefault(index, []).append(finding.id)

    def clear_suspects(self, index: int) -> None:
        """Call it once the program's final findings are recorded."""
        for finding_id in self._suspects.pop(index, ()):
            self._folder.drop_unconfirmed(finding_id)
            del self._shelves[Shelf.UNCONFIRMED][finding_id]

    def count(self, shelf: Shelf) -> int:
        return len(self._shelves[shelf])

    def entries(self, shelf: Shelf) -> list[FindingEntry]:
        return sorted(self._shelves[shelf].values(), key=lambda entry: (-entry.count, entry.statements, entry.id))
