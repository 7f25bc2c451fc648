"""Workers on a Dask cluster. Dask places each task, and runs it again if its worker dies.

A task's reports come back together when it ends, so none arrives twice.
"""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from queue import Empty, SimpleQueue
from typing import Any

from distributed import Client, KilledWorker, get_worker

from fuzz.campaign import outpost
from fuzz.campaign.compilers import Compilers
from fuzz.campaign.crew import SECONDS_TO_STOP, Crew, Died, Event, Worker
from fuzz.campaign.messages import Failed, Ready
from fuzz.campaign.outpost import TaskResult
from fuzz.campaign.reports import Report
from fuzz.campaign.tasks import Task
from fuzz.errors import HarnessError
from oracles.language.errors import InputError

SECONDS_TO_CONNECT = 10
SECONDS_BETWEEN_ROLL_CALLS = 1.0


class Slot(Worker):
    """Room for one task, somewhere on the cluster."""

    def __init__(self, submit: Callable[["Slot", Task], Any]) -> None:
        self.future: Any = None
        self._submit = submit

    def assign(self, task: Task) -> None:
        self.task, self.future = task, self._submit(self, task)

    def stop(self) -> None:
        self.give_up_at = self.give_up_at or time.monotonic() + (SECONDS_TO_STOP if self.future else 0)


class Cluster(Crew[Slot]):
    def __init__(self, address: str, compilers: Compilers, announce: Callable[[str], None]) -> None:
        super().__init__(1)
        self._address, self._compilers, self._announce = address, compilers, announce
        self._campaign = uuid.uuid4().hex
        self._finished: SimpleQueue[Slot] = SimpleQueue()
        self._told_to_stop: set[str] = set()
        self._members: set[str] | None = None
        self._next_roll_call = 0.0
        self._batch_size = 1
        try:
            self._client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False, name="gradsmith")
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"--scheduler {address}: no Dask scheduler answers there ({error}); start one with `dask scheduler`"
            ) from None

    def start_worker(self) -> None:
        self._workers.add(slot := Slot(self._submit))
        self._finished.put(slot)

    def listen(self, timeout: float) -> Iterator[tuple[Slot, Event]]:
        self._stop_dismissed()
        if self._workers and time.monotonic() >= self._next_roll_call:
            self._call_roll()
        try:
            slot = self._finished.get(timeout=timeout if self else 0)
        except Empty:
            return
        is_dismissed = slot not in self._workers
        events = self._events_of(slot) if slot in self._workers or slot in self._stopping else []
        if is_dismissed or not (events and isinstance(events[-1], Ready)):
            self._forget(slot)
        elif isinstance(ready := events[-1], Ready):
            self._batch_size = ready.batch_size
        yield from ((slot, event) for event in events if not is_dismissed or isinstance(event, Report))

    def close(self) -> None:
        super().close()
        self._broadcast(outpost.end_campaign, self._campaign).join(1)
        with suppress(OSError):  # a slow scheduler must not cost the summary
            self._client.close(timeout=1)

    def _submit(self, slot: Slot, task: Task) -> Any:
        key = f"gradsmith-{uuid.uuid4().hex}"
        future = self._client.submit(_run_here, f"task {key}", self._campaign, self._compilers, task, key=key)
        future.add_done_callback(lambda _: self._finished.put(slot))
        return future

    def _events_of(self, slot: Slot) -> list[Event]:
        future, slot.future = slot.future, None
        if future is None:
            return [Ready(self._batch_size)]
        try:
            outcome: TaskResult = future.result(SECONDS_TO_STOP)
        except KilledWorker as error:
            return [Died(f"on the cluster, last at {error.last_worker.address}")]
        except (TimeoutError, CancelledError):
            return [Died("on the cluster, with a task's result")]
        except Exception as error:
            self._call_roll()  # a worker that lacks gradsmith is the usual cause
            raise HarnessError(f"{self._address}: a task failed: {type(error).__name__}: {error}") from error
        self.peak_memory = max(self.peak_memory, outcome.peak_memory)
        return outcome.events

    def _call_roll(self) -> None:
        """Notice who has joined or left. Of a newcomer, ask only what the standard library can answer."""
        self._next_roll_call = time.monotonic() + SECONDS_BETWEEN_ROLL_CALLS
        try:
            threads: dict[str, int] = self._client.nthreads(callback_timeout=SECONDS_TO_CONNECT)
            joined = list(threads.keys() - (self._members or set()))
            answers = self._versions_on(joined)
        except Exception as error:
            raise HarnessError(f"{self._address}: the scheduler is lost ({error}); run again to resume") from error
        ours = version("gradsmith")
        for worker, theirs in answers.items():
            if theirs != ours and not isinstance(theirs, OSError):
                has = f"gradsmith {theirs}" if isinstance(theirs, str) else "no gradsmith"
                raise InputError(f"Dask worker {worker}: it has {has}; install gradsmith {ours} there")
        if not threads and self._members != set():
            self._announce("waiting for a Dask worker; start one with `dask worker ADDRESS`")
        self._members, self.capacity = set(threads), max(1, sum(threads.values()))

    def _versions_on(self, workers: list[str]) -> dict[str, object]:
        """A worker that hangs must not stall the others. Its tasks check the compilers' versions anyway."""
        with suppress(TimeoutError):
            if workers:
                options = {"workers": workers, "on_error": "return", "callback_timeout": SECONDS_TO_CONNECT}
                return dict(self._client.run(version, "gradsmith", **options))
        return {}

    def _stop_dismissed(self) -> None:
        if keys := {f"task {each.future.key}" for each in self._stopping if each.future} - self._told_to_stop:
            self._told_to_stop |= keys
            self._broadcast(outpost.stop_tasks, keys)
        for slot in [each for each in self._stopping if time.monotonic() >= (each.give_up_at or 0)]:
            self._forget(slot)

    def _broadcast(self, function: Callable[[Any], None], argument: object) -> threading.Thread:
        """In the background, since a worker that has just died keeps the caller waiting."""

        def send() -> None:
            with suppress(Exception):  # without it, tasks and idle processes still end by themselves
                self._client.run(function, argument, on_error="ignore")

        thread = threading.Thread(target=send, daemon=True)
        thread.start()
        return thread


def _run_here(key: str, campaign: str, compilers: Compilers, task: Task) -> TaskResult:
    outcome, worker = outpost.run_task(key, campaign, compilers, task), get_worker()
    if outcome.events and isinstance(failure := outcome.events[-1], Failed) and failure.bad_input:
        name = worker.address if worker.name == worker.address else f"{worker.name} ({worker.address})"
        outcome.events[-1] = replace(failure, message=f"Dask worker {name}: {failure.message}")
    return outcome
