"""Runs a campaign: hands out work, and keeps the books."""

import resource
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from fuzz.campaign.backlog import Backlog
from fuzz.campaign.explaining import Credited, Discovered, Ended, Explain, Shrunk, Strayed
from fuzz.campaign.findings import Finding
from fuzz.campaign.folder import Folder, Shelf, open_folder
from fuzz.campaign.knowledge import Knowledge
from fuzz.campaign.ledger import Ledger
from fuzz.campaign.messages import Failed, Ready
from fuzz.campaign.pool import Died, Event, Pool, Worker
from fuzz.campaign.schedule import Schedule
from fuzz.campaign.settings import Settings
from fuzz.campaign.tally import Tally
from fuzz.campaign.tasks import Checked, CheckFiles, Refused, Search, Suspected, Task
from fuzz.errors import HarnessError
from fuzz.report.progress import Progress
from fuzz.report.summary import ErrorEntry, Stop, Summary
from fuzz.selftest import SelfTestError, run_self_test
from oracles.language.errors import InputError

# How often the clock, Ctrl-C and the progress display are looked after when no worker speaks.
TICK_SECONDS = 0.1
# Work under way at the deadline gets this long. With the time to stop workers, a run ends within 10 s of it.
OVERTIME_SECONDS = 5.0
# One program that breaks the harness should not end a night's run, but this many breakdowns are no accident.
MAX_FAILURES = 20


def run_campaign(settings: Settings, show_progress: Callable[[Progress], None] = lambda _: None) -> Summary:
    """Call it from the main thread: Ctrl-C, SIGTERM and SIGHUP end the campaign in good order."""
    started = time.monotonic()
    with open_folder(settings.out) as folder, closing(Pool(settings.targets, settings.options)) as pool:
        try:
            run_self_test()
        except SelfTestError as error:
            raise HarnessError(f"gradsmith: the self-test failed: {error}") from error
        coordinator = _Coordinator(settings, folder, pool, started)
        with _on_interrupt(lambda: coordinator.stop(Stop.INTERRUPTED)):
            summary = coordinator.run(show_progress)
            folder.save_run(summary.document())
    return summary


class _Coordinator:
    def __init__(self, settings: Settings, folder: Folder, pool: Pool, started: float) -> None:
        self._settings, self._pool, self._started = settings, pool, started
        self._schedule = Schedule(settings, started)
        # A reduction must leave time to confirm its result.
        deadline = self._schedule.deadline
        self._backlog = Backlog(
            deadline, deadline + OVERTIME_SECONDS / 2, reduce=settings.reduce, unlimited=bool(settings.files)
        )
        self._knowledge = Knowledge(settings.known.causes)
        self._explains = settings.reduce or bool(settings.known.causes)
        self._refused: list[str] = []
        self._ledger = Ledger(folder)
        self._tally = Tally()
        self._errors: dict[str, ErrorEntry] = {}
        self._failures = self._workers_lost = 0
        self._stopped: Stop | None = None
        self._found_first = False  # with -x: the search is over, and only reduction goes on

    def stop(self, reason: Stop) -> None:
        self._stopped = self._stopped or reason

    def run(self, show_progress: Callable[[Progress], None]) -> Summary:
        while True:
            if time.monotonic() > self._schedule.deadline + OVERTIME_SECONDS:
                self.stop(Stop.TIME)
            if self._stopped:
                self._pool.dismiss_all()
            elif len(self._pool) < min(self._settings.jobs, self._schedule.waiting + self._backlog.waiting):
                self._pool.start_worker()
                continue
            if not self._pool:
                return self._summary()
            self._backlog.charge(worker.task for worker in self._pool.working())
            for worker, event in self._pool.listen(TICK_SECONDS):
                self._handle(worker, event)
            show_progress(Progress(self._tally.programs, self._ledger.count(Shelf.FINDINGS)))

    def _handle(self, worker: Worker, event: Event) -> None:
        match event:
            case Ready(batch_size):
                worker.task = None
                task = None if self._stopped or worker.overgrown else self._next_task(batch_size)
                if task:
                    worker.assign(task)
                else:
                    self._pool.dismiss(worker)
            case Suspected(index, finding):
                self._ledger.suspect(index, finding)
            case Checked():
                self._on_checked(event)
            case Shrunk(finding_id, text):
                self._ledger.note_smaller(finding_id, text)
            case Refused(index, message):
                self._refused.append(message)
                self._schedule.finish(index)
            case Strayed(finding):
                self._backlog.note_stray(finding)
                self._record(finding, programs=0)
            case Credited(finding_id, cause_id):
                self._ledger.credit(finding_id, self._knowledge.home_of(cause_id))
            case Discovered():
                self._on_discovered(event)
            case Ended(finding_id, is_explained):
                worker.task = None  # if it dies now, there is nothing to try again
                if is_explained:
                    self._ledger.drop_explained(finding_id)
                else:
                    self._on_news()
            case Failed(message, _, bad_input=True):
                raise InputError(message)
            case Failed(message, traceback):
                self._on_breakdown(worker, message, traceback)
            case Died(how):
                self._workers_lost += 1
                self._on_breakdown(worker, f"a worker died ({how})", None)

    def _next_task(self, batch_size: int) -> Task | None:
        settings = self._settings
        if self._backlog.waiting:
            return self._backlog.take(self._knowledge.causes.values())
        if not (indices := self._schedule.take(batch_size)):
            return None
        if settings.files:
            return CheckFiles(indices, tuple(settings.files[index] for index in indices))
        causes = self._knowledge.steering_at(indices[0])
        return Search(settings.seed, settings.profile, indices, causes, by_signature=not self._explains)

    def _on_checked(self, checked: Checked) -> None:
        for finding in checked.findings:
            self._record(finding, programs=1)
        self._ledger.clear_suspects(checked.facts.index)
        self._schedule.finish(checked.facts.index)
        self._tally.add(checked)
        self._knowledge.count(checked)

    def _record(self, finding: Finding, programs: int) -> None:
        if self._ledger.record(finding, programs=programs) and finding.lead.is_finding:
            if self._explains:
                self._backlog.add(finding)
            if not self._settings.known.causes:
                self._on_news()

    def _on_discovered(self, event: Discovered) -> None:
        home, discovery = None, event.reduced.discovery
        if discovery:
            home = self._knowledge.learn(discovery.cause, event.twin_id, event.compared_with)
            self._knowledge.steer_from(self._schedule.next_index, time.monotonic() - self._started, home)
        self._ledger.discovered(event.finding_id, event.reduced, home)
        if not (home and home.case.path):
            self._on_news()

    def _on_news(self) -> None:
        if self._settings.stop_at_first:
            self._found_first = True
            self._schedule.close()
            for worker in [each for each in self._pool.working() if isinstance(each.task, Search)]:
                self._pool.dismiss(worker)

    def _on_breakdown(self, worker: Worker, message: str, traceback: str | None) -> None:
        """An exception is always a fault of ours. A death may be the machine's doing, unless it repeats."""
        task, worker.task = worker.task, None
        culprit = self._schedule.take_back(task.indices) if isinstance(task, Search | CheckFiles) else None
        if isinstance(task, Explain) and not traceback:
            self._backlog.take_back(task)
        elif not isinstance(task, Search | CheckFiles) or culprit is not None:
            self._failures += 1
        if traceback or culprit is not None or self._failures >= MAX_FAILURES:
            error = self._errors.setdefault(message, ErrorEntry(message, traceback))
            if culprit is not None and error.command is None:
                error.command = self._settings.command_for_program(culprit)
        if self._failures >= MAX_FAILURES:
            self.stop(Stop.ERRORS)

    def _summary(self) -> Summary:
        settings = self._settings
        ran_out = Stop.FINDING if self._found_first else Stop.TIME if settings.seconds else Stop.PROGRAMS
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return Summary(
            figures=self._tally.figures(),
            findings=self._ledger.entries(Shelf.FINDINGS),
            unconfirmed=self._ledger.entries(Shelf.UNCONFIRMED),
            unrepeatable=self._ledger.entries(Shelf.UNREPEATABLE),
            profiles=self._knowledge.profiles,
            explored=self._knowledge.explored,
            refused=self._refused,
            errors=list(self._errors.values()),
            stopped=self._stopped or ran_out,
            seconds=time.monotonic() - self._started,
            cpu_seconds=sum(usage.ru_utime + usage.ru_stime for usage in usages),
            peak_worker_memory_mb=self._pool.peak_memory / 1e6 or None,
            workers_lost=self._workers_lost,
            seed=settings.seed,
            targets=settings.targets,
            out=str(settings.out),
            command=settings.command(self._tally.end or settings.shard.number),
        )


@contextmanager
def _on_interrupt(action: Callable[[], None]) -> Iterator[None]:
    """Under nohup, SIGHUP stays ignored."""
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    previous = {
        number: signal.signal(number, lambda *_: action())
        for number in numbers
        if (number, signal.getsignal(number)) != (signal.SIGHUP, signal.SIG_IGN)
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
