"""A worker process: it keeps its targets open, and runs the tasks that arrive on its connection.

It stops when its standard input closes, which the coordinator's wish and the coordinator's death both cause.
"""

import fcntl
import os
import resource
import select
import shutil
import signal
import sys
import time
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import NoReturn

import psutil

from fuzz.campaign.compilers import Compilers
from fuzz.campaign.messages import Failed, MemoryReading, Message, Ready
from fuzz.campaign.reports import Checked, Ended, Spent
from fuzz.campaign.spending import IN_COMPILERS, IN_PYTHON
from fuzz.campaign.tasks import Task, activity_of, batch_size
from fuzz.processes import cpu_seconds_of_tree, peak_bytes
from fuzz.targets.base import Target
from fuzz.targets.registry import open_targets
from fuzz.tuning import collect_seldom
from oracles.language.errors import InputError, SourceError
from oracles.language.limits import allow_deep_trees

STOP_SIGNALS = (signal.SIGIO, signal.SIGTERM)
# A reading walks the process and page tables, which takes over ten milliseconds. Memory soon settles, so the
# pause between two grows with the worker's age.
FEWEST_SECONDS_BETWEEN_READINGS, MOST_SECONDS_BETWEEN_READINGS = 1.0, 10.0


class _Stopped(BaseException):
    """Not an Exception, so that no target mistakes it for a crash of its compiler."""


class _Outbox:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._next_reading, self._pause = 0.0, FEWEST_SECONDS_BETWEEN_READINGS
        self._cpu_seconds = (0.0, 0.0)

    def send_spent(self, activity: str) -> None:
        """All the CPU time since the last call."""
        before, self._cpu_seconds = self._cpu_seconds, _read_cpu_seconds()
        own, others = (now - then for now, then in zip(self._cpu_seconds, before, strict=True))
        self.send(Spent({f"{activity}, {IN_PYTHON}": own, f"{activity}, {IN_COMPILERS}": others}))

    def send(self, message: Message) -> None:
        # A stop in the middle of a message could lose a finding.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            # Only after a whole program has every target started its processes.
            if isinstance(message, Checked | Ended) and time.monotonic() >= self._next_reading:
                self._connection.send(_read_memory())
                self._next_reading = time.monotonic() + self._pause
                self._pause = min(2 * self._pause, MOST_SECONDS_BETWEEN_READINGS)
            self._connection.send(message)
        except ConnectionError:
            _stop()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def main(descriptor: int, scratch: str) -> None:
    connection = Connection(descriptor)
    # The coordinator learns of our death when the connection closes, so no child may hold it open.
    os.set_inheritable(descriptor, False)
    os.register_at_fork(after_in_child=connection.close)
    outbox = _Outbox(connection)
    allow_deep_trees()
    collect_seldom()
    with suppress(_Stopped):
        _stop_when_input_closes()
        compilers: Compilers = connection.recv()
        while True:
            # After a failure the targets are opened afresh, since it may have left them in any state.
            try:
                with open_targets(compilers.versions, compilers.options) as targets:
                    _require_versions(targets, compilers)
                    _serve(targets, connection, outbox)
            except Exception as error:
                bad_input = isinstance(error, InputError) and not isinstance(error, SourceError)
                message = str(error) if bad_input else f"{type(error).__name__}: {error}"
                outbox.send(Failed(message, traceback.format_exc(), bad_input))
    shutil.rmtree(scratch, ignore_errors=True)


def _serve(targets: list[Target], connection: Connection, outbox: _Outbox) -> NoReturn:
    while True:
        outbox.send(Ready(batch_size(targets)))
        try:
            task: Task = connection.recv()
        except (EOFError, ConnectionError):
            _stop()
        task.run(targets, outbox.send)
        outbox.send_spent(activity_of(task))


def _require_versions(targets: list[Target], compilers: Compilers) -> None:
    for target in targets:
        if target.version != (wanted := compilers.versions[target.name]):
            raise InputError(
                f"{target.name} is {target.version!r}, and the campaign is of {wanted!r}; install that"
            )


def _stop(*_: object) -> NoReturn:
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: None)  # so that nothing interrupts the cleaning up
    raise _Stopped


def _stop_when_input_closes() -> None:
    """A signal does this without a thread, which would make it unsafe for targets to fork."""
    for number in STOP_SIGNALS:
        signal.signal(number, _stop)
    fcntl.fcntl(sys.stdin, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(sys.stdin, fcntl.F_SETFL, os.O_ASYNC)
    already_closed, _, _ = select.select([sys.stdin], [], [], 0)
    if already_closed:
        _stop()


def _read_cpu_seconds() -> tuple[float, float]:
    """Of this process, and of its descendants, ended or not."""
    own = sum(os.times()[:2])
    return own, max(0.0, cpu_seconds_of_tree(psutil.Process()) - own)


def _read_memory() -> MemoryReading:
    worker = psutil.Process()
    held = 0
    for process in (worker, *worker.children(recursive=True)):
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            held += getattr(memory, "pss", memory.rss)  # only Linux splits a shared page among its users
    return MemoryReading(held, held + peak_bytes(resource.getrusage(resource.RUSAGE_CHILDREN)))


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
