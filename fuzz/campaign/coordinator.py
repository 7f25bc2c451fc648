"""Runs a campaign: hands out work, and keeps the books."""

import resource
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from fuzz.campaign.findings import Finding
from fuzz.campaign.folder import Folder, Shelf, open_folder
from fuzz.campaign.ledger import Ledger
from fuzz.campaign.messages import Failed, Ready
from fuzz.campaign.pool import Died, Event, Pool, Worker
from fuzz.campaign.schedule import Schedule
from fuzz.campaign.settings import Settings
from fuzz.campaign.tally import Tally
from fuzz.campaign.tasks import Checked, Suspected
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
        self._ledger = Ledger(folder)
        self._tally = Tally()
        self._errors: dict[str, ErrorEntry] = {}
        self._failures = self._workers_lost = 0
        self._stopped: Stop | None = None

    def stop(self, reason: Stop) -> None:
        self._stopped = self._stopped or reason

    def run(self, show_progress: Callable[[Progress], None]) -> Summary:
        while True:
            if time.monotonic() > self._schedule.deadline + OVERTIME_SECONDS:
                self.stop(Stop.TIME)
            if self._stopped:
                self._pool.dismiss_all()
            elif len(self._pool) < min(self._settings.jobs, self._schedule.waiting):
                self._pool.start_worker()
                continue
            if not self._pool:
                return self._summary()
            for worker, event in self._pool.listen(TICK_SECONDS):
                self._handle(worker, event)
            show_progress(Progress(self._tally.programs, self._ledger.count(Shelf.FINDINGS)))

    def _handle(self, worker: Worker, event: Event) -> None:
        match event:
            case Ready(batch_size):
                worker.task = None
                task = None if self._stopped or worker.overgrown else self._schedule.take(batch_size)
                if task:
                    worker.assign(task)
                else:
                    self._pool.dismiss(worker)
            case Suspected(index, finding):
                self._ledger.suspect(index, finding)
            case Checked():
                self._on_checked(event)
            case Failed(message, _, bad_input=True):
                raise InputError(message)
            case Failed(message, traceback):
                self._on_breakdown(worker, message, traceback)
            case Died(how):
                self._workers_lost += 1
                self._on_breakdown(worker, f"a worker died ({how})", None)

    def _on_checked(self, checked: Checked) -> None:
        new = [finding for finding in checked.findings if self._ledger.record(finding)]
        self._ledger.clear_suspects(checked.facts.index)
        self._schedule.finish(checked.facts.index)
        self._tally.add(checked)
        for finding in new:
            if finding.lead.is_finding:
                self._on_new_finding(finding)

    def _on_new_finding(self, finding: Finding) -> None:
        """It is on disk by now. A later stage, such as reduction, queues its task from here."""
        if self._settings.stop_at_first:
            self.stop(Stop.FINDING)

    def _on_breakdown(self, worker: Worker, message: str, traceback: str | None) -> None:
        """An exception is always a fault of ours. A death may be the machine's doing, unless it repeats."""
        task, worker.task = worker.task, None
        culprit = self._schedule.take_back(task) if task else None
        if task is None or culprit is not None:
            self._failures += 1
        if traceback or culprit is not None or self._failures >= MAX_FAILURES:
            error = self._errors.setdefault(message, ErrorEntry(message, traceback))
            if culprit is not None and error.command is None:
                error.command = self._settings.command_for_program(culprit)
        if self._failures >= MAX_FAILURES:
            self.stop(Stop.ERRORS)

    def _summary(self) -> Summary:
        settings = self._settings
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return Summary(
            figures=self._tally.figures(),
            findings=self._ledger.entries(Shelf.FINDINGS),
            unconfirmed=self._ledger.entries(Shelf.UNCONFIRMED),
            unrepeatable=self._ledger.entries(Shelf.UNREPEATABLE),
            errors=list(self._errors.values()),
            stopped=self._stopped or (Stop.TIME if settings.seconds else Stop.PROGRAMS),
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
