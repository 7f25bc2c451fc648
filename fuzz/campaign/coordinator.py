"""Runs a campaign: hands out work until it is time to stop, and passes what comes back to the books."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any

from fuzz.campaign.backlog import OVERTIME_SECONDS
from fuzz.campaign.books import Books
from fuzz.campaign.compilers import Compilers, compilers_of
from fuzz.campaign.crew import Crew, Died, Event, Worker
from fuzz.campaign.folder import open_folder
from fuzz.campaign.inheritance import inherit
from fuzz.campaign.messages import Failed, Ready
from fuzz.campaign.pool import Pool
from fuzz.campaign.reports import Ended
from fuzz.campaign.settings import Settings
from fuzz.campaign.tasks import CheckFiles, Search, Task
from fuzz.errors import HarnessError
from fuzz.records.layout import Shelf
from fuzz.records.summary import ErrorEntry, Stop, Summary
from fuzz.report.progress import Progress
from fuzz.selftest import SelfTestError, run_self_test
from oracles.language.errors import InputError

# How often the clock, Ctrl-C and the progress display are looked after when no worker speaks.
TICK_SECONDS = 0.1
# A killed run repeats the work since its books were saved. Saving them takes at most this share of the time.
SECONDS_BETWEEN_SAVES, SAVING_SHARE = 0.5, 0.01
# One program that breaks the harness should not end a night's run, but this many breakdowns are no accident.
MAX_FAILURES = 20


def run_campaign(
    settings: Settings,
    show_progress: Callable[[Progress], None] = lambda _: None,
    announce: Callable[[str], None] = lambda _: None,
) -> Summary:
    """Call it from the main thread: Ctrl-C, SIGTERM and SIGHUP end the campaign in good order."""
    started = time.monotonic()
    compilers = compilers_of(settings)
    with open_folder(settings.out) as folder, closing(_crew(settings, compilers, announce)) as crew:
        past = inherit(settings, compilers)
        if past.resumed and past.resumed.seed is not None:
            settings = replace(settings, seed=past.resumed.seed)
            announce(f"resuming seed {settings.seed}; programs already checked: {past.bookmark.tally.programs:,}")
        try:
            run_self_test()
        except SelfTestError as error:
            raise HarnessError(f"gradsmith: the self-test failed: {error}") from error
        coordinator = _Coordinator(settings, Books(settings, compilers, folder, past, started), crew)
        with _on_interrupt(lambda: coordinator.stop(Stop.INTERRUPTED)):
            return coordinator.run(show_progress)


def _crew(settings: Settings, compilers: Compilers, announce: Callable[[str], None]) -> Crew[Any]:
    if settings.scheduler is None:
        return Pool(compilers, settings.jobs)
    try:
        from fuzz.campaign.cluster import Cluster
    except ModuleNotFoundError as error:
        raise InputError(f"--scheduler needs {error.name}; run: pip install 'gradsmith[dask]'") from None
    return Cluster(settings.scheduler, compilers, announce)


class _Coordinator:
    def __init__(self, settings: Settings, books: Books, crew: Crew[Any]) -> None:
        self._settings, self._books, self._crew = settings, books, crew
        self._schedule, self._backlog = books.schedule, books.backlog
        self._failures = 0
        self._next_save = 0.0
        self._stopped: Stop | None = None
        self._found_first = False  # with -x: the search is over, and only reduction goes on

    def stop(self, reason: Stop) -> None:
        self._stopped = self._stopped or reason

    def run(self, show_progress: Callable[[Progress], None]) -> Summary:
        books, crew = self._books, self._crew
        earlier = books.tally.programs
        while True:
            if time.monotonic() > self._schedule.deadline + OVERTIME_SECONDS:
                self.stop(Stop.TIME)
            if self._stopped:
                crew.dismiss_all()
            elif len(crew) < min(crew.capacity, self._schedule.waiting + self._backlog.waiting):
                crew.start_worker()
                continue
            if not crew:
                ran_out = (
                    Stop.FINDING if self._found_first else Stop.TIME if self._settings.seconds else Stop.PROGRAMS
                )
                return books.save(self._stopped or ran_out, crew.peak_memory)
            self._save_if_due()
            self._backlog.charge(worker.task for worker in crew.working())
            for worker, event in crew.listen(TICK_SECONDS):
                self._handle(worker, event)
            show_progress(Progress(books.tally.programs, books.ledger.count(Shelf.FINDINGS), earlier))

    def _save_if_due(self) -> None:
        if time.monotonic() >= self._next_save:
            began = time.thread_time()
            self._books.save(Stop.UNFINISHED, self._crew.peak_memory)
            self._next_save = time.monotonic() + max(
                SECONDS_BETWEEN_SAVES, (time.thread_time() - began) / SAVING_SHARE
            )

    def _handle(self, worker: Worker, event: Event) -> None:
        match event:
            case Ready(batch_size):
                worker.task = None
                task = None if self._stopped or worker.overgrown else self._next_task(batch_size)
                if task:
                    worker.assign(task)
                else:
                    self._crew.dismiss(worker)
            case Failed(message, _, bad_input=True):
                raise InputError(message)
            case Failed(message, traceback):
                self._on_breakdown(worker, message, traceback)
            case Died(how):
                self._books.workers_lost += 1
                self._on_breakdown(worker, f"a worker died ({how})", None)
            case _:
                if isinstance(event, Ended):
                    worker.task = None  # if it dies now, there is nothing to try again
                if self._books.enter(event) and self._settings.stop_at_first:
                    self._end_search()

    def _next_task(self, batch_size: int) -> Task | None:
        settings, knowledge = self._settings, self._books.knowledge
        self._backlog.unlimited |= not self._schedule.waiting  # there is no checking left to stall
        if task := self._backlog.take(knowledge.causes.values(), programs_wait=bool(self._schedule.waiting)):
            return task
        if not (indices := self._schedule.take(batch_size, self._crew.capacity)):
            return None
        if settings.files:
            return CheckFiles(indices, tuple(settings.files[index] for index in indices))
        causes = knowledge.steering_at(indices[0])
        return Search(settings.seed, settings.profile, indices, causes, by_signature=not self._books.explains)

    def _end_search(self) -> None:
        self._found_first = True
        self._schedule.close()
        self._backlog.errands.clear()
        for worker in [each for each in self._crew.working() if isinstance(each.task, Search)]:
            self._crew.dismiss(worker)

    def _on_breakdown(self, worker: Worker, message: str, traceback: str | None) -> None:
        """An exception is always a fault of ours. A death may be the machine's doing, unless it repeats."""
        task, worker.task = worker.task, None
        culprit = self._schedule.take_back(task.indices) if isinstance(task, Search | CheckFiles) else None
        if task and not isinstance(task, Search | CheckFiles) and not traceback:
            self._backlog.take_back(task)
        elif not isinstance(task, Search | CheckFiles) or culprit is not None:
            self._failures += 1
        if traceback or culprit is not None or self._failures >= MAX_FAILURES:
            error = self._books.errors.setdefault(message, ErrorEntry(message, traceback))
            if culprit is not None and error.command is None:
                error.command = self._settings.command_for_program(culprit)
        if self._failures >= MAX_FAILURES:
            self.stop(Stop.ERRORS)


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
