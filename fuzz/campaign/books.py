"""All that a run has learned and counted: kept up to date from the workers' reports, and saved as it goes."""

import time
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime

from fuzz.campaign.backlog import Backlog
from fuzz.campaign.compilers import Compilers
from fuzz.campaign.filing import shelf_of
from fuzz.campaign.findings import Finding
from fuzz.campaign.folder import Folder
from fuzz.campaign.inheritance import Inheritance
from fuzz.campaign.knowledge import Knowledge
from fuzz.campaign.ledger import Ledger
from fuzz.campaign.reports import (
    Checked,
    Credited,
    Discovered,
    Ended,
    Rechecked,
    Refused,
    Report,
    Revisited,
    Shrunk,
    Spent,
    Strayed,
    Suspected,
)
from fuzz.campaign.schedule import Schedule
from fuzz.campaign.settings import Settings
from fuzz.campaign.spending import Spending
from fuzz.digests import digest
from fuzz.records.layout import Shelf
from fuzz.records.runs import SavedRun
from fuzz.records.summary import ErrorEntry, FindingEntry, FixedEntry, Stop, Summary
from fuzz.records.tally import Tally
from fuzz.triage.investigation import Audited


class Books:
    def __init__(
        self, settings: Settings, compilers: Compilers, folder: Folder, past: Inheritance, started: float
    ) -> None:
        self._settings, self._folder, self._past, self._started = settings, folder, past, started
        self._versions = compilers.versions
        self.schedule = Schedule(settings, started, past.bookmark)
        self.backlog = Backlog(self.schedule.deadline, reduce=settings.reduce, unlimited=bool(settings.files))
        self.knowledge = Knowledge(past.causes, past.resumed)
        self.ledger = Ledger(folder, past)
        self.tally = past.bookmark.tally
        self.explains = settings.reduce or bool(past.causes)
        self.errors: dict[str, ErrorEntry] = {}
        self.workers_lost = 0
        self._refused: list[str] = []
        self._fixed = {each.id: each for each in past.resumed.fixed} if past.resumed else {}
        self._spending = Spending(past.resumed.cpu_seconds_by_activity if past.resumed else {})
        if not settings.files:
            self.backlog.errands.extend(past.errands(explains=self.explains))

    def enter(self, report: Report) -> bool:
        """Returns whether it brought a failure that no known fault can account for."""
        match report:
            case Suspected(index, finding):
                self.ledger.suspect(index, finding)
            case Checked():
                return self._on_checked(report)
            case Spent(seconds):
                self._spending.add(seconds)
            case Shrunk(finding_id, text):
                self.ledger.note_smaller(finding_id, text)
            case Refused(index, message):
                self._refused.append(message)
                self.schedule.finish(index)
            case Strayed(finding):
                self.backlog.note_stray(finding)
                return self._record(finding, programs=0)
            case Audited(cause_id):
                self.backlog.note_audit(cause_id)
            case Credited(finding_id, cause_id):
                return self._is_news(self.ledger.credit(finding_id, self.knowledge.home_of(cause_id)))
            case Discovered():
                return self._on_discovered(report)
            case Ended(finding_id, is_explained):
                if not is_explained:
                    return finding_id not in self._past.known_ids
                self.ledger.drop_explained(finding_id)
            case Rechecked():
                return self._on_rechecked(report)
            case Revisited():
                return self._on_revisited(report)
        return False

    def save(self, stopped: Stop, peak_memory: int) -> Summary:
        """One file holds the counts and the programs that they cover, so a resumed run counts each once."""
        summary, bookmark = self._summary(stopped, peak_memory), self._past.bookmark
        self.schedule.mark(bookmark)
        self.ledger.mark(bookmark)
        self._folder.save_run(SavedRun(summary, bookmark))
        self.ledger.sweep()
        return summary

    def _on_checked(self, checked: Checked) -> bool:
        news = [self._record(finding, programs=1) for finding in checked.findings]
        self.ledger.clear_suspects(checked.facts.index)
        for message, text in checked.rejected.items():
            self._folder.keep_rejected(f"{digest(message)}.swift", text)
        self.schedule.finish(checked.facts.index)
        _count(checked, self.tally)
        self.knowledge.count(checked)
        return any(news)

    def _record(self, finding: Finding, programs: int) -> bool:
        is_new = self.ledger.record(finding, programs=programs) and finding.lead.is_finding
        if is_new and self.explains:
            self.backlog.add(finding)
        return is_new and not self._past.known_ids

    def _on_discovered(self, event: Discovered) -> bool:
        home, discovery = None, event.reduced.discovery
        if discovery:
            home = self.knowledge.learn(discovery.cause, event.twin_id, event.compared_with)
            self.knowledge.steer_from(self.schedule.next_index, self._seconds, home)
        return self._is_news(self.ledger.discovered(event.finding_id, event.reduced, home))

    def _is_news(self, met: FindingEntry) -> bool:
        """A fault that shows after its case has passed is not fixed after all."""
        if self._fixed.pop(met.id, None):
            met.known, met.returned = False, True
        return not met.known

    def _on_rechecked(self, event: Rechecked) -> bool:
        cause = self.knowledge.causes[event.cause_id]
        if event.failure is None:
            title = next(iter(cause.case.header.description), None)
            self._fixed[cause.id] = FixedEntry(cause.id, cause.case.path or "", title)
            if self._settings.reduce:
                self.knowledge.stop_steering(self.schedule.next_index, self._seconds, cause)
            return False
        is_news = cause.id not in self._past.known_ids or cause.id in self._past.once_fixed
        if is_news:
            self.ledger.meet(cause, event.failure)
        return is_news

    def _on_revisited(self, event: Revisited) -> bool:
        saved = self._past.saved[event.finding_id]
        if saved.shelf is Shelf.UNCONFIRMED:
            news = [self._record(finding, programs=0) for finding in event.findings]
            if event.findings:
                self.ledger.drop_unconfirmed(saved.id)
            elif event.is_fixed:
                self.ledger.dismiss(saved)
            return any(news)
        if event.is_fixed:
            self._fixed[saved.id] = FixedEntry(saved.id, str(saved.file), None)
        for finding in event.findings:
            if shelf_of(finding) is Shelf.FINDINGS and self.backlog.add(replace(finding, id=saved.id)):
                self.ledger.adopt(saved)
        return False

    @property
    def _seconds(self) -> float:
        earlier = self._past.resumed
        return time.monotonic() - self._started + (earlier.seconds if earlier else 0)

    def _summary(self, stopped: Stop, peak_memory: int) -> Summary:
        settings, earlier, spent = self._settings, self._past.resumed, self._spending.by_activity()
        return Summary(
            figures=self.tally.figures(),
            findings=self.ledger.entries(Shelf.FINDINGS),
            unconfirmed=self.ledger.entries(Shelf.UNCONFIRMED),
            unrepeatable=self.ledger.entries(Shelf.UNREPEATABLE),
            fixed=list(self._fixed.values()),
            profiles=self.knowledge.profiles,
            explored=self.knowledge.explored,
            refused=self._refused,
            errors=list(self.errors.values()),
            stopped=stopped,
            seconds=self._seconds,
            cpu_seconds=sum(spent.values()),
            cpu_seconds_by_activity=spent,
            updated=datetime.now(UTC).isoformat(),
            peak_worker_memory_mb=max(peak_memory / 1e6, (earlier and earlier.peak_worker_memory_mb) or 0) or None,
            workers_lost=self.workers_lost + (earlier.workers_lost if earlier else 0),
            seed=settings.seed,
            targets=settings.targets,
            compilers=self._versions,
            out=str(settings.out),
            command=settings.command(self.schedule.next_index or settings.shard.number),
        )


def _count(checked: Checked, tally: Tally) -> None:
    facts = checked.facts
    tally.programs += 1
    if facts.statements is not None:
        tally.sizes[facts.statements] += 1
    tally.features.update(facts.features)
    tally.discarded.update(facts.discarded)
    if execution := facts.execution:
        tally.profiled += 1
        tally.executed.update(execution.features)
        tally.floating_statements += execution.floating_statements
        tally.affecting_statements += execution.affecting_statements
    for outcome in checked.outcomes:
        tally.verdicts.setdefault(outcome.target, Counter())[outcome.verdict] += 1
        tally.memory_unjudged += outcome.memory_unjudged
        if outcome.fired:
            tally.fired.setdefault(outcome.target, Counter()).update(set(outcome.fired))
        if outcome.rejection is not None:
            tally.rejected[outcome.rejection] += 1
