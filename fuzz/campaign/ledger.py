"""The findings of one run: each is saved, then counted."""

from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from fuzz.campaign.filing import files_of, shelf_of
from fuzz.campaign.findings import Finding
from fuzz.campaign.folder import Folder
from fuzz.campaign.inheritance import Inheritance
from fuzz.case_files import CASE, WIDENED
from fuzz.checking import Confirmation
from fuzz.records.findings import SavedFinding, read_finding
from fuzz.records.layout import ORIGINAL, SMALLER, VARIANTS, Shelf
from fuzz.records.runs import Bookmark
from fuzz.records.summary import FindingEntry, Reduced, in_order
from fuzz.triage.causes import Cause
from oracles.language.case import KnownFault
from oracles.language.casefile import format_case, read_text
from oracles.language.walk import count_statements
from oracles.verdicts import Verdict


class Ledger:
    def __init__(self, folder: Folder, past: Inheritance) -> None:
        self._folder, self._past = folder, past
        self._shelves: dict[Shelf, dict[str, FindingEntry]] = {shelf: {} for shelf in Shelf}
        self._findings = self._shelves[Shelf.FINDINGS]
        self._suspects: dict[int, list[str]] = {}  # by program: the ids of its unconfirmed failures
        self._programs = Counter(past.bookmark.programs_by_finding)
        self._credited = dict(past.bookmark.credited)  # by an unreduced finding's id: those that explain it
        self._droppable = {each.home for each in past.leftovers}  # and those that this run makes
        self._explained: list[Path] = []
        if past.resumed:
            self._restore([*past.resumed.findings, *past.resumed.unconfirmed, *past.resumed.unrepeatable])

    def record(self, finding: Finding, *, programs: int = 1) -> bool:
        """Returns whether it is new to the run. `programs` is how many of the run's it stands for."""
        entries = self._shelves[shelf_of(finding)]
        is_new = finding.id not in entries and finding.id not in self._credited
        if is_new:
            entries[finding.id] = self._flagged(self._save(finding))
        for home in (finding.id, *self._credited.get(finding.id, ())):
            if home in entries:
                self._count(entries[home], programs, [finding.member] if finding.member else [])
        return is_new

    def adopt(self, saved: SavedFinding) -> None:
        """List a finding that an earlier run saved."""
        self._shelves[saved.shelf].setdefault(saved.id, self._flagged(saved.entry()))

    def note_smaller(self, finding_id: str, text: str) -> None:
        """The best that reduction has made of a saved case so far."""
        if home := _home_of(self._findings[finding_id]):
            self._folder.write(home / SMALLER, text)

    def discovered(self, finding_id: str, reduced: Finding, home: Cause | None) -> FindingEntry:
        """`home` is its cause, with all the triggers that are now known of it."""
        source = self._findings[finding_id]
        origin = _home_of(source)
        if origin and reduced.id == finding_id:  # a reduction that had been cut short could go no further
            self._folder.amend(origin, reduced=reduced.reduced)
            source.reduced = reduced.reduced
        is_own = home is None or (home.id == reduced.id and not home.case.path)
        if is_own and reduced.id not in self._findings:
            entry = self._save(reduced, read_finding(origin) if origin else None)
            self._findings[reduced.id] = replace(entry, known=source.known)
        if home:
            self._widen(self.meet(home, source), home, reduced)
        return self._credit(finding_id, home.id if home else reduced.id)

    def credit(self, finding_id: str, cause: Cause) -> FindingEntry:
        self.meet(cause, self._findings[finding_id])
        return self._credit(finding_id, cause.id)

    def meet(self, cause: Cause, met_as: FindingEntry | KnownFault) -> FindingEntry:
        """A cause that came from a file gets its entry when the run first meets it."""
        if cause.id in self._past.saved:
            self.adopt(self._past.saved[cause.id])
        elif cause.id not in self._findings:
            self._findings[cause.id] = self._flagged(_known_entry(cause, met_as))
        return self._findings[cause.id]

    def drop_explained(self, finding_id: str) -> None:
        """Its causes have taken over its count. Its files go once those counts are on disk too."""
        if finding_id not in self._credited.setdefault(finding_id, []):
            del self._programs[finding_id]
            self._explained.append(Path(self._findings.pop(finding_id).file).parent)

    def sweep(self) -> None:
        while self._explained:
            if (home := self._explained.pop()) in self._droppable:
                self._drop(home)

    def suspect(self, index: int, finding: Finding) -> None:
        self.record(finding, programs=0)
        self._suspects.setdefault(index, []).append(finding.id)

    def clear_suspects(self, index: int) -> None:
        """Call it once the program's final findings are recorded."""
        for finding_id in self._suspects.pop(index, ()):
            self.drop_unconfirmed(finding_id)

    def drop_unconfirmed(self, finding_id: str) -> None:
        self._drop(self._folder.path / Shelf.UNCONFIRMED / finding_id)
        self._shelves[Shelf.UNCONFIRMED].pop(finding_id, None)
        del self._programs[finding_id]

    def dismiss(self, saved: SavedFinding) -> None:
        """For a failure that an earlier run saw once, and that does not show now."""
        home = self._folder.path / Shelf.UNREPEATABLE / saved.id
        if saved.home.exists() and not home.exists():
            self._folder.copy(saved.home, home)
            self._folder.amend(home, confirmation=Confirmation.UNREPEATABLE)
            self.adopt(read_finding(home))
        self.drop_unconfirmed(saved.id)

    def count(self, shelf: Shelf) -> int:
        return len(self._shelves[shelf])

    def entries(self, shelf: Shelf) -> list[FindingEntry]:
        return in_order(self._shelves[shelf].values())

    def mark(self, bookmark: Bookmark) -> None:
        bookmark.programs_by_finding = dict(self._programs)
        gone = (each for each in self._past.leftovers if each.id not in self._shelves[each.shelf])
        bookmark.settled.update(each.id for each in gone if each.home in self._explained or not each.home.exists())
        bookmark.credited = {each: self._credited[each] for each in self._findings if each in self._credited}

    def _restore(self, entries: list[FindingEntry]) -> None:
        """The run may have saved more findings after it last wrote its summary."""
        known = {cause.id: cause for cause in self._past.causes}
        for entry in entries:
            if saved := self._past.saved.get(entry.id):
                self._shelves[saved.shelf][entry.id] = replace(entry, file=str(saved.file))
            elif entry.id in known:
                self._findings[entry.id] = entry
        for saved in self._past.saved.values():
            if saved.record.run == self._past.bookmark.name:
                self.adopt(saved)

    def _save(self, finding: Finding, source: SavedFinding | None = None) -> FindingEntry:
        """What an earlier run left under the same id stays as it is. `source` is what this was reduced from."""
        home = self._folder.path / shelf_of(finding) / finding.id
        if not home.exists():
            seen = source.record.first_seen if source else datetime.now(UTC)
            files = files_of(finding, self._past.bookmark.name, seen)
            if source:
                earliest = source.home / ORIGINAL
                files[ORIGINAL] = read_text(earliest) if earliest.exists() else source.text
            self._folder.publish(home, files)
            self._droppable.add(home)
        return read_finding(home).entry()

    def _widen(self, entry: FindingEntry, cause: Cause, variant: Finding) -> None:
        """Restate its triggers, and keep the variant that added one. A case from elsewhere gets a copy here."""
        case = Path(entry.file)
        if cause.case.path and cause.id not in self._past.saved:
            case = self._folder.path / WIDENED / cause.id / CASE
            if not case.exists():
                self._folder.write(case, format_case(cause.case))
        entry.triggers = list(map(str, cause.triggers))
        if not case.exists():
            return
        if variant.id != cause.id:
            self._folder.write(case.parent / VARIANTS / f"{variant.id}.swift", variant.text)
        self._folder.restate(case, cause.triggers)

    def _drop(self, home: Path) -> None:
        self._droppable.discard(home)
        self._folder.drop(home)

    def _flagged(self, entry: FindingEntry) -> FindingEntry:
        returned = entry.id in self._past.once_fixed
        return replace(entry, known=entry.id in self._past.known_ids and not returned, returned=returned)

    def _credit(self, finding_id: str, home: str) -> FindingEntry:
        if home not in (homes := self._credited.setdefault(finding_id, [])):
            homes.append(home)
            if home != finding_id:
                self._count(self._findings[home], self._programs[finding_id], self._findings[finding_id].members)
        return self._findings[home]

    def _count(self, entry: FindingEntry, programs: int, members: list[str]) -> None:
        self._programs[entry.id] += programs
        entry.count = max(1, self._programs[entry.id])
        entry.members = list(dict.fromkeys((*entry.members, *members)))


def _home_of(entry: FindingEntry) -> Path | None:
    """None if someone has deleted it while the run goes on."""
    return Path(entry.file).parent if Path(entry.file).exists() else None


def _known_entry(cause: Cause, met_as: FindingEntry | KnownFault) -> FindingEntry:
    header = cause.case.header
    stated = next((each for each in header.expect if Verdict(each.verdict).is_finding), met_as)
    return FindingEntry(
        cause.id,
        stated.target,
        Verdict(stated.verdict),
        cause.case.path or "",
        count_statements(cause.case.program),
        str(Confirmation.CONFIRMED),
        None,
        Reduced.FULLY,
        title=next(iter(header.description), None),
        triggers=list(map(str, cause.triggers)),
        workaround=header.workaround,
    )
