"""The findings of one run: each is saved, then counted."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from fuzz.campaign.findings import Finding
from fuzz.campaign.folder import Folder, Shelf, shelf_of
from fuzz.checking import Confirmation
from fuzz.report.summary import FindingEntry, Reduced
from fuzz.triage.causes import Cause
from oracles.language.walk import count_statements
from oracles.verdicts import Verdict


class Ledger:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._shelves: dict[Shelf, dict[str, FindingEntry]] = {shelf: {} for shelf in Shelf}
        self._findings = self._shelves[Shelf.FINDINGS]
        self._suspects: dict[int, list[str]] = {}  # by program: the ids of its unconfirmed failures
        self._programs: Counter[str] = Counter()  # by id
        self._credited: dict[str, list[str]] = {}  # by an unreduced finding's id: those that explain it

    def record(self, finding: Finding, *, programs: int = 1) -> bool:
        """Returns whether it is the first with its id. `programs` is how many of the run's it stands for."""
        entries = self._shelves[shelf_of(finding)]
        is_new = finding.id not in entries and finding.id not in self._credited
        if is_new:
            entries[finding.id] = _entry(finding, self._folder.save(finding))
        for home in (finding.id, *self._credited.get(finding.id, ())):
            if home in entries:
                self._count(entries[home], programs, [finding.member] if finding.member else [])
        return is_new

    def note_smaller(self, finding_id: str, text: str) -> None:
        self._folder.save_smaller(Path(self._findings[finding_id].file), text)

    def discovered(self, finding_id: str, reduced: Finding, home: Cause | None) -> None:
        """`home` is its cause, with all the triggers that are now known of it."""
        is_own = home is None or (home.id == reduced.id and not home.case.path)
        if is_own and reduced.id not in self._findings:
            original = Path(self._findings[finding_id].file).read_text(encoding="utf-8")
            self._findings[reduced.id] = _entry(reduced, self._folder.save(reduced, original))
        if home:
            self._know(home, self._findings[finding_id])
            self._folder.widen(home, None if home.case.path else Path(self._findings[home.id].file), reduced)
            self._findings[home.id].triggers = list(map(str, home.triggers))
        self._credit(finding_id, home.id if home else reduced.id)

    def credit(self, finding_id: str, cause: Cause) -> None:
        self._know(cause, self._findings[finding_id])
        self._credit(finding_id, cause.id)

    def drop_explained(self, finding_id: str) -> None:
        """Its causes have taken over its count, and are on disk."""
        del self._programs[finding_id]
        self._folder.drop_unreduced(Path(self._findings.pop(finding_id).file))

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
        """New ones first, reduced ones first among those, and then the commonest."""
        return sorted(
            self._shelves[shelf].values(),
            key=lambda each: (each.known, each.reduced is Reduced.NO, -each.count, each.statements or 0, each.id),
        )

    def _credit(self, finding_id: str, home: str) -> None:
        if home not in (homes := self._credited.setdefault(finding_id, [])):
            homes.append(home)
            self._count(self._findings[home], self._programs[finding_id], self._findings[finding_id].members)

    def _count(self, entry: FindingEntry, programs: int, members: list[str]) -> None:
        self._programs[entry.id] += programs
        entry.count = max(1, self._programs[entry.id])
        entry.members = list(dict.fromkeys((*entry.members, *members)))

    def _know(self, cause: Cause, met_as: FindingEntry) -> None:
        """A cause that came from a file gets its entry when the run first meets it."""
        if cause.id not in self._findings:
            header = cause.case.header
            stated = next((each for each in header.expect if Verdict(each.verdict).is_finding), met_as)
            self._findings[cause.id] = FindingEntry(
                cause.id,
                stated.target,
                Verdict(stated.verdict),
                cause.case.path or "",
                count_statements(cause.case.program),
                str(Confirmation.CONFIRMED),
                None,
                Reduced.FULLY,
                known=True,
                title=next(iter(header.description), None),
                triggers=list(map(str, cause.triggers)),
                workaround=header.workaround,
            )


def _entry(finding: Finding, file: Path) -> FindingEntry:
    lead, found = finding.lead, finding.discovery
    signature = (lead.judgement and lead.judgement.signature) or None
    entry = FindingEntry(
        finding.id,
        lead.target,
        finding.verdict,
        str(file),
        finding.statements,
        str(lead.confirmation),
        signature,
        finding.reduced,
    )
    if found is None:
        return entry
    header = found.cause.case.header
    return replace(entry, title=header.description[0], workaround=header.workaround, blamed=found.blamed)
