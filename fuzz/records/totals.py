"""What a whole folder comes to: the sum of its runs, with each finding once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from fuzz.records.findings import SavedFinding, read_findings
from fuzz.records.layout import Shelf, check_format
from fuzz.records.runs import SavedRun, fixed_ids, read_runs
from fuzz.records.summary import Exploration, FindingEntry, Stop, Summary, in_order
from fuzz.records.tally import Tally

# Runs that ended this long before the folder's last one did, or less, are last night's.
_LAST_NIGHT = timedelta(hours=12)
# The sum of several runs stopped for the worst of their reasons.
_WORST_FIRST = (Stop.ERRORS, Stop.UNFINISHED, Stop.INTERRUPTED, Stop.FINDING, Stop.TIME, Stop.PROGRAMS)


@dataclass(frozen=True, slots=True)
class Totals:
    summary: Summary
    runs: list[SavedRun]
    saved: dict[str, SavedFinding]  # by id
    is_idle: bool  # last night's runs checked nothing


def read_totals(folder: Path, command: str = "") -> Totals:
    check_format(folder)
    runs = read_runs(folder)
    saved = {each.id: each for each in read_findings(folder, *Shelf)}
    homes = {alias: each.id for each in saved.values() for alias in each.record.aliases}
    renamed = [_renamed(run, homes) for run in runs]
    summaries = [run.summary for run in renamed]
    updated = max((each.updated for each in summaries), default="")
    last_night = [run for run in renamed if _between(run.summary.updated, updated) < _LAST_NIGHT]
    recent = [run.summary for run in last_night]
    fixed, entries = fixed_ids(renamed), _entries(summaries, recent, saved)
    shelves = {
        shelf: in_order(
            entry
            for entry in entries.values()
            if entry.id not in fixed and shelf is (saved[entry.id].shelf if entry.id in saved else Shelf.FINDINGS)
        )
        for shelf in Shelf
    }
    seeds = {each.seed for each in summaries}
    spent = _added([each.cpu_seconds_by_activity for each in summaries])
    compilers = {name: version for each in summaries for name, version in each.compilers.items()}
    summary = Summary(
        figures=Tally.total(run.bookmark.tally for run in runs).figures(),
        findings=shelves[Shelf.FINDINGS],
        unconfirmed=shelves[Shelf.UNCONFIRMED],
        unrepeatable=shelves[Shelf.UNREPEATABLE],
        fixed=list({entry.id: entry for each in summaries for entry in each.fixed if entry.id in fixed}.values()),
        profiles=[],
        explored=_explored(summaries, homes),
        refused=[],
        errors=list({error.message: error for each in recent for error in each.errors}.values()),
        stopped=min((each.stopped for each in recent), key=_WORST_FIRST.index, default=Stop.UNFINISHED),
        seconds=sum(each.seconds for each in summaries),
        cpu_seconds=sum(spent.values()),
        cpu_seconds_by_activity=spent,
        updated=updated,
        peak_worker_memory_mb=max((each.peak_worker_memory_mb or 0 for each in summaries), default=0) or None,
        workers_lost=sum(each.workers_lost for each in summaries),
        seed=seeds.pop() if len(seeds) == 1 else None,
        targets=tuple(compilers),
        compilers=compilers,
        out=str(folder),
        command=command,
    )
    return Totals(
        summary, runs, saved, Tally.total(run.bookmark.tally for run in last_night).figures().checked_nothing
    )


def _between(earlier: str, later: str) -> timedelta:
    return datetime.fromisoformat(later) - datetime.fromisoformat(earlier)


def _renamed(run: SavedRun, homes: dict[str, str]) -> SavedRun:
    """A run names its findings as they were before any merge, and counts one that no program met as 1."""
    programs = run.bookmark.programs_by_finding
    findings = [
        replace(each, id=homes.get(each.id, each.id), count=programs.get(each.id, 0))
        for each in run.summary.findings
    ]
    return replace(run, summary=replace(run.summary, findings=findings))


def _entries(
    summaries: Sequence[Summary], recent: Sequence[Summary], saved: dict[str, SavedFinding]
) -> dict[str, FindingEntry]:
    """The latest run to meet a finding says whether it is known. One that has left the folder was explained."""
    entries = {name: replace(each.entry(), count=0) for name, each in saved.items()}
    for summary in sorted(summaries, key=lambda each: each.updated):
        is_recent = any(summary is each for each in recent)
        for met in (*summary.findings, *summary.unconfirmed, *summary.unrepeatable):
            if met.id in entries or met.returned or (met.known and met.triggers):
                entry = entries.setdefault(met.id, replace(met, count=0, returned=False))
                entry.count += met.count
                if met.returned:
                    # It is news until someone writes in its case again. A corpus is out of sight from here.
                    entry.returned = met.note == entry.note if met.id in saved else is_recent
                entry.known = met.known or (met.returned and not entry.returned)
                entry.members = list(dict.fromkeys((*entry.members, *met.members)))
    return {name: replace(entry, count=max(1, entry.count)) for name, entry in entries.items()}


def _explored(summaries: Sequence[Summary], homes: dict[str, str]) -> dict[str, Exploration]:
    explored: dict[str, Exploration] = {}
    for name, part in (item for each in summaries for item in each.explored.items()):
        total = explored.setdefault(homes.get(name, name), Exploration())
        total.programs += part.programs
        total.failed += part.failed
    return explored


def _added(parts: Sequence[dict[str, float]]) -> dict[str, float]:
    return {
        key: sum(part.get(key, 0.0) for part in parts) for key in Counter(key for part in parts for key in part)
    }
