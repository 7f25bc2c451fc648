"""Joins campaigns' folders into one. It runs no compiler: causes are compared by what their studies recorded."""

import shlex
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import asdict
from pathlib import Path

from fuzz.campaign.folder import Folder, open_folder
from fuzz.case_files import CASE, WIDENED
from fuzz.records.findings import CauseRecord, SavedFinding, read_finding, read_findings
from fuzz.records.layout import REJECTED, VARIANTS, Shelf, check_format
from fuzz.records.runs import SavedRun, fixed_ids, read_runs
from fuzz.records.summary import Reduced, Summary
from fuzz.records.totals import read_totals
from fuzz.triage.causes import Cause
from fuzz.triage.sameness import plainly_same
from fuzz.triage.triggers import triggers_in, without_covered
from oracles.language.casefile import parse_header, read_text


def merge_folders(sources: Sequence[Path], out: Path) -> Summary:
    """What `out` holds already stays, and merging a folder again adds nothing. The sources are only read."""
    for source in sources:
        check_format(source)
    others = [each for each in dict.fromkeys(map(Path.resolve, sources)) if each != out.resolve()]
    runs = [run for source in others for run in read_runs(source)]
    findings = [each for source in others for each in read_findings(source, *Shelf)]
    with open_folder(out) as folder:
        every_run = [*read_runs(out), *runs]
        settled = {name for run in every_run for name in run.bookmark.settled}
        for finding in read_findings(out, *Shelf):
            if _is_replaced(finding, settled):
                folder.drop(finding.home)
        merger = _Merger(folder, fixed_ids(every_run))
        for finding in sorted(findings, key=_seniority):
            if not _is_replaced(finding, settled):
                merger.add(finding)
        for copy in (each for source in others for each in sorted((source / WIDENED).glob(f"*/{CASE}"))):
            merger.add_widened(copy.parent)
        for file in (each for source in others for each in (source / REJECTED).glob("*.swift")):
            folder.keep_rejected(file.name, read_text(file))
        _add_runs(folder, runs)
        command = shlex.join(["gradsmith", "merge", *map(str, sources), "--out", str(out)])
        return read_totals(out, command).summary


def _seniority(finding: SavedFinding) -> tuple[object, ...]:
    """Of one cause's findings, the first keeps its id: one that has been reported, or else an old and small one."""
    record = finding.record
    is_rough = record.reduced is not Reduced.FULLY
    return not finding.note, is_rough, record.first_seen.date(), record.statements or 0, finding.id


def _add_runs(folder: Folder, runs: Sequence[SavedRun]) -> None:
    """Two copies of a run may be from before and after it was resumed."""
    latest = {run.bookmark.name: run.summary.updated for run in read_runs(folder.path)}
    for run in runs:
        if run.summary.updated > latest.get(run.bookmark.name, ""):
            latest[run.bookmark.name] = run.summary.updated
            folder.save_run(run)


def _is_replaced(finding: SavedFinding, settled: Container[str]) -> bool:
    """One copy of a folder may hold a finding unreduced that a run in another copy has since explained."""
    return finding.id in settled and finding.is_provisional


class _Merger:
    def __init__(self, folder: Folder, fixed: Container[str]) -> None:
        self._folder, self._fixed = folder, fixed
        self._kept: dict[str, SavedFinding] = {}  # by its id, and by those of the findings joined to it
        self._ids: defaultdict[str, dict[str, None]] = defaultdict(dict)  # by setting, in order
        self._causes: dict[str, Cause | None] = {}  # read only when compared, since that takes a parse
        for finding in read_findings(folder.path, *Shelf):
            self._keep(finding)

    def add(self, finding: SavedFinding) -> None:
        home = next(filter(None, map(self._kept.get, (finding.id, *finding.record.aliases))), None)
        if home and home.id == finding.id and finding.record.reduced is Reduced.FULLY is not home.record.reduced:
            self._folder.amend(home.home, reduced=Reduced.FULLY)
        if home and home.text == finding.text and set(finding.record.aliases) <= set(home.record.aliases):
            self._date(home, finding)
            return
        rivals = self._rivals(finding)
        cause = finding.cause() if home or rivals else None
        if home := home or (self._twin_among(rivals, cause) if cause else None):
            self._join(home, finding, cause)
        else:
            self._folder.copy(finding.home, copied := self._folder.path / finding.shelf / finding.id)
            self._keep(SavedFinding(copied, finding.record, finding.text), cause)

    def add_widened(self, source: Path) -> None:
        """A known case with the triggers that a run learned for it."""
        kept = self._kept.get(source.name)
        home = kept.home if kept else self._folder.path / WIDENED / source.name
        if not home.exists():
            self._folder.copy(source, home)
            return
        headers = [parse_header(read_text(each / CASE), str(each / CASE)) for each in (home, source)]
        self._folder.restate(home / CASE, without_covered(each for one in headers for each in triggers_in(one)))
        self._copy_variants(source, home)

    def _rivals(self, finding: SavedFinding) -> list[SavedFinding]:
        """A case that now passes says nothing of one that may still fail.

        What one run told apart stays apart, since it had more evidence than it could store.
        """
        ids = () if finding.id in self._fixed else self._ids[finding.record.setting]
        alike = map(self._kept.__getitem__, ids)
        return [each for each in alike if each.record.run != finding.record.run or each.text == finding.text]

    def _twin_among(self, rivals: Sequence[SavedFinding], new: Cause) -> SavedFinding | None:
        for rival in rivals:
            if (old := self._cause_of(rival.id)) and (plainly_same(old, new) or plainly_same(new, old)):
                return rival
        return None

    def _join(self, home: SavedFinding, finding: SavedFinding, new: Cause | None) -> None:
        """Its case stays as a variant, so a wrong join loses no program. Its id stays as an alias."""
        self._copy_variants(finding.home, home.home)
        if finding.id != home.id:
            self._folder.write(home.home / VARIANTS / f"{finding.id}.swift", finding.text)
        old = self._cause_of(home.id)
        cause = old.widened(new) if old and new else old
        triggers = cause.triggers if cause else home.header.triggers
        self._folder.restate(home.file, triggers, issue=finding.header.issue, accepted=finding.header.accepted)
        aliases = sorted({*home.record.aliases, finding.id, *finding.record.aliases} - {home.id})
        self._folder.amend(home.home, aliases=aliases, cause=cause and asdict(CauseRecord.of(cause)))
        self._keep(home := read_finding(home.home), cause)
        self._date(home, finding)

    def _date(self, home: SavedFinding, finding: SavedFinding) -> None:
        if finding.record.first_seen < home.record.first_seen:
            self._folder.amend(home.home, first_seen=finding.record.first_seen.isoformat())
            self._keep(read_finding(home.home))

    def _keep(self, finding: SavedFinding, cause: Cause | None = None) -> None:
        self._kept.update(dict.fromkeys((finding.id, *finding.record.aliases), finding))
        if finding.record.cause and finding.id not in self._fixed:
            self._ids[finding.record.setting][finding.id] = None
        if cause:
            self._causes[finding.id] = cause

    def _cause_of(self, name: str) -> Cause | None:
        if name not in self._causes:
            self._causes[name] = self._kept[name].cause()
        return self._causes[name]

    def _copy_variants(self, source: Path, home: Path) -> None:
        for variant in (source / VARIANTS).glob("*.swift"):
            self._folder.write(home / VARIANTS / variant.name, read_text(variant))
