"""Worker processes on this machine: starting, hearing, replacing and stopping them.

The standard library's pools do not fit: one death breaks the whole pool, a task cannot report while it runs,
and a running task cannot be stopped.
"""

import multiprocessing
import os
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import psutil

from fuzz.campaign.messages import Failed, MemoryReading, Message, Ready
from fuzz.campaign.tasks import Report, Task
from fuzz.targets.base import TargetOptions
from fuzz.threads import ONE_THREAD

# LLVM never gives some memory back. A new worker costs about a second, which is little beside this much growth.
GROWTH_LIMIT = 100 * 2**20
# How long a worker gets to close its targets before it is killed.
SECONDS_TO_STOP = 3.0


@dataclass(frozen=True, slots=True)
class Died:
    how: str


class Worker:
    def __init__(self, targets: tuple[str, ...], options: TargetOptions) -> None:
        self.task: Task | None = None
        self.first_held: int | None = None
        self.overgrown = False
        self.kill_at: float | None = None  # set once it has been told to stop
        self._scratch = tempfile.mkdtemp(prefix="gradsmith-")
        self.connection, far_end = multiprocessing.Pipe()
        with far_end:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "fuzz.campaign.worker", str(far_end.fileno()), self._scratch],
                stdin=subprocess.PIPE,
                stdout=2,  # our standard output is for the summary alone
                pass_fds=[far_end.fileno()],
                env={**ONE_THREAD, **os.environ, "TMPDIR": self._scratch, "PYTHONPATH": os.pathsep.join(sys.path)},
                # Ctrl-C must not reach a program under test, where it would look like a crash.
                start_new_session=True,
            )
        self._send((targets, options))

    def assign(self, task: Task) -> None:
        self.task = task
        self._send(task)

    def _send(self, message: object) -> None:
        with suppress(ConnectionError):  # its death is noticed when we next listen
            self.connection.send(message)

    def stop(self) -> None:
        if self.kill_at is None and self._process.stdin:
            self.kill_at = time.monotonic() + SECONDS_TO_STOP
            self._process.stdin.close()

    def reap(self) -> Died:
        """Kill what is left of its session, wait for it so that its CPU time counts, and delete its files."""
        self.stop()
        for pid in psutil.pids():
            with suppress(ProcessLookupError, PermissionError):
                if os.getsid(pid) == self._process.pid:
                    os.kill(pid, signal.SIGKILL)
        status = self._process.wait()
        self.connection.close()
        shutil.rmtree(self._scratch, ignore_errors=True)
        return Died(f"signal {-status}, {signal.strsignal(-status)}" if status < 0 else f"exit status {status}")


Event = Report | Ready | Failed | Died


class Pool:
    def __init__(self, targets: tuple[str, ...], options: TargetOptions) -> None:
        self.peak_memory = 0
        self._targets, self._options = targets, options
        self._workers: set[Worker] = set()
        self._stopping: set[Worker] = set()
        self._selector = selectors.DefaultSelector()

    def __len__(self) -> int:
        return len(self._workers) + len(self._stopping)

    def working(self) -> Iterator[Worker]:
        return (worker for worker in self._workers if worker.task)

    def start_worker(self) -> None:
        worker = Worker(self._targets, self._options)
        self._workers.add(worker)
        self._selector.register(worker.connection, selectors.EVENT_READ, worker)

    def dismiss(self, worker: Worker) -> None:
        worker.stop()
        self._workers.discard(worker)
        self._stopping.add(worker)

    def dismiss_all(self) -> None:
        for worker in list(self._workers):
            self.dismiss(worker)

    def listen(self, timeout: float) -> Iterator[tuple[Worker, Event]]:
        """What has happened. A dismissed worker's reports still arrive, but nothing about the worker itself."""
        for key, _ in self._selector.select(timeout):
            worker: Worker = key.data
            dismissed = worker in self._stopping
            try:
                message: Message | Died = worker.connection.recv()
            except (EOFError, OSError):
                message = self._reap(worker)
            if isinstance(message, MemoryReading):
                self._weigh(worker, message)
            elif not dismissed or isinstance(message, Report):
                yield worker, message
        for worker in list(self._stopping):
            if worker.kill_at and time.monotonic() > worker.kill_at and not worker.connection.poll():
                self._reap(worker)

    def close(self) -> None:
        self.dismiss_all()
        while self._stopping:
            for _ in self.listen(SECONDS_TO_STOP):
                pass
        self._selector.close()

    def _weigh(self, worker: Worker, reading: MemoryReading) -> None:
        self.peak_memory = max(self.peak_memory, reading.peak)
        worker.first_held = worker.first_held or reading.held
        worker.overgrown = reading.held > worker.first_held + GROWTH_LIMIT

    def _reap(self, worker: Worker) -> Died:
        self._selector.unregister(worker.connection)
        self._workers.discard(worker)
        self._stopping.discard(worker)
        return worker.reap()
