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

import psutil

from fuzz.campaign.compilers import Compilers
from fuzz.campaign.crew import SECONDS_TO_STOP, Crew, Died, Event, Worker
from fuzz.campaign.messages import MemoryReading, Message
from fuzz.campaign.reports import Report
from fuzz.campaign.tasks import Task
from fuzz.tuning import ONE_THREAD

# LLVM never gives some memory back. A new worker costs about a second, which is little beside this much growth.
GROWTH_LIMIT = 100 * 2**20


class Process(Worker):
    def __init__(self, compilers: Compilers) -> None:
        self.first_held: int | None = None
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
        self._send(compilers)

    def assign(self, task: Task) -> None:
        self.task = task
        self._send(task)

    def _send(self, message: object) -> None:
        with suppress(ConnectionError):  # its death is noticed when we next listen
            self.connection.send(message)

    def stop(self) -> None:
        if self.give_up_at is None and self._process.stdin:
            self.give_up_at = time.monotonic() + SECONDS_TO_STOP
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


class Pool(Crew[Process]):
    def __init__(self, compilers: Compilers, jobs: int) -> None:
        super().__init__(jobs)
        self._compilers = compilers
        self._selector = selectors.DefaultSelector()

    def start_worker(self) -> None:
        worker = Process(self._compilers)
        self._workers.add(worker)
        self._selector.register(worker.connection, selectors.EVENT_READ, worker)

    def listen(self, timeout: float) -> Iterator[tuple[Process, Event]]:
        for key, _ in self._selector.select(timeout):
            worker: Process = key.data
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
            if worker.give_up_at and time.monotonic() > worker.give_up_at and not worker.connection.poll():
                self._reap(worker)

    def close(self) -> None:
        super().close()
        self._selector.close()

    def _weigh(self, worker: Process, reading: MemoryReading) -> None:
        self.peak_memory = max(self.peak_memory, reading.peak)
        worker.first_held = worker.first_held or reading.held
        worker.overgrown = reading.held > worker.first_held + GROWTH_LIMIT

    def _reap(self, worker: Process) -> Died:
        self._selector.unregister(worker.connection)
        self._forget(worker)
        return worker.reap()
