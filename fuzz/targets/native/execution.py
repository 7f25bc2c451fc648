"""Running compiled programs in the runner, and reading back what happened."""

import mmap
import os
import signal
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from string import Template
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzz.compiler.codegen.module import runtime_source
from fuzz.compiler.ir import layout, ops
from fuzz.targets.children import start_child
from fuzz.targets.native import protocol
from fuzz.targets.native.protocol import CONTRACT, Died, Done, ExitCode, Job, Phase
from fuzz.targets.shared_memory import are_events, split_outputs, wild_write
from oracles.observation import EVENT, BlockState, Category, Ending, EventKind, Observation, Trace

# llvmlite keeps some memory of each module and pass pipeline. A new child costs about as much as one program.
JOBS_PER_CHILD = 200
_MAGIC = 0x6A5D17B3
_RUNTIME_CONSTANTS = {
    **{kind.name: int(kind) for kind in EventKind},
    **{category.name: category << 16 for category in Category},
    **{f"{state.name}_STATE": state << 8 for state in BlockState},
    **{code.name: int(code) for code in ExitCode},
    **{
        f"CODE_{name}": ord(getattr(layout, name))
        for name in ("DOUBLE", "FLOAT", "ARRAY", "TRACKED_DOUBLE", "TRACKED_FLOAT", "PAYLOAD_LAYOUT")
    },
    "DEVICE": ops.DEVICE_SPACE << 24,
    "MAGIC": _MAGIC,
    "LIVE_STATUS": _MAGIC << 32,
    "GUARD": 0x5AFE5AFE5AFE5AFE,
    # As numbers these are huge, and as pointers invalid. Neither is the count of an immortal object.
    "FRESH_POISON": 0x7B,
    "FREED_POISON": 0x7D,
    "MEMORY_LIMIT": 4 << 30,  # a loop of a million trips needs under 1 GiB for two pullbacks
    "QUARANTINE_LIMIT": 64 << 20,  # an everyday run frees a hundredth of this
}


class Executor:
    """A process's targets share one, since a runner costs as much to start as five programs to check."""

    def __init__(self) -> None:
        self._runner: _Runner | None = None
        self._lock = threading.RLock()

    def start(self) -> "_Runner":
        with self._lock:
            if self._runner and self._runner.busy:  # its caller was interrupted, and a reply is still to come
                self.stop()
            self._runner = self._runner or _Runner()
            return self._runner

    def run(self, job: Job, sites: Sequence[str], fresh: bool) -> Observation:
        with self._lock:
            for _ in range(2):
                if observation := self.start().run(job, sites, fresh):
                    return observation
                self.stop()
        raise RuntimeError("the process that runs native code was killed twice in a row")

    def stop(self) -> None:
        """The next job starts it again."""
        with self._lock:
            runner, self._runner = self._runner, None
            if runner:
                runner.close()


_EXECUTORS: dict[int, Executor] = {}  # by process, since a fork must not use its parent's


def own_executor() -> Executor:
    return _EXECUTORS.setdefault(os.getpid(), Executor())


class _Runner:
    """Its process starts at once, and gets ready while the caller compiles its first program."""

    def __init__(self) -> None:
        with tempfile.TemporaryFile() as file:
            file.truncate(protocol.MAPPING_BYTES)
            self._mapping = mmap.mmap(file.fileno(), protocol.MAPPING_BYTES)
            self._process, self._connection = start_child("fuzz.targets.native.runner", file.fileno())
        self._connection.send(Template(runtime_source()).substitute(_RUNTIME_CONSTANTS))
        self._jobs_served = 0
        self.busy = False

    def run(self, job: Job, sites: Sequence[str], fresh: bool) -> Observation | None:
        """None if something else killed the runner, which is then of no more use."""
        if self._jobs_served >= (1 if fresh else JOBS_PER_CHILD):
            self._exchange(None)
        reply = self._exchange(job)
        if isinstance(reply, Done):
            if fresh:  # it may have damaged the process
                self._jobs_served = JOBS_PER_CHILD
            if reply.llvm_error:
                return _compiler_failure(Ending.COMPILER_CRASHED, reply.llvm_error)
            return self._observation(Ending.FINISHED, sites)
        if reply is None or reply.phase is Phase.IDLE or reply.exit_code in (-signal.SIGKILL, -signal.SIGTERM):
            return None
        timed_out = reply.exit_code in (-signal.SIGPROF, ExitCode.OUT_OF_MEMORY)
        cause = _describe(reply.exit_code)
        if reply.phase is Phase.COMPILING:
            ending = Ending.COMPILER_TIMED_OUT if timed_out else Ending.COMPILER_CRASHED
            return _compiler_failure(ending, f"LLVM: {cause}")
        ending = Ending.TIMED_OUT if timed_out else Ending.CRASHED
        return self._observation(ending, sites, cause)

    def _exchange(self, job: Job | None) -> Done | Died | None:
        self.busy = True
        try:
            self._connection.send(job)
            reply: Done | Died = self._connection.recv()
        except (EOFError, ConnectionError):
            return None
        self.busy = False
        self._jobs_served = self._jobs_served + 1 if isinstance(reply, Done) else 0
        return reply

    def _observation(self, ending: Ending, sites: Sequence[str], message: str = "") -> Observation:
        outputs, is_whole = split_outputs(self._read(protocol.OUTPUTS_OFFSET, 8, np.dtype(np.float64)).tolist())
        events = self._read(protocol.TRACE_OFFSET, protocol.TRACE_HEADER, EVENT)
        if not (is_whole and are_events(events)):
            return replace(wild_write(outputs), contract=CONTRACT)
        overflowed = bool(np.frombuffer(self._mapping, np.int64, 2, protocol.TRACE_OFFSET)[1])
        return Observation(ending, outputs, Trace(events, overflowed, sites), message, contract=CONTRACT)

    def _read(self, offset: int, header_bytes: int, item: np.dtype[Any]) -> NDArray[Any]:
        """A copy of the items after a header that starts with their count."""
        (count,) = np.frombuffer(self._mapping, np.uint64, 1, offset).tolist()
        start = offset + header_bytes
        count = min(count, (len(self._mapping) - start) // item.itemsize)
        return np.frombuffer(self._mapping[start : start + count * item.itemsize], item)

    def close(self) -> None:
        if self.busy:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._connection.close()
        self._process.wait()
        self._mapping.close()


def _compiler_failure(ending: Ending, message: str) -> Observation:
    return Observation(ending, message=message, signature=message.partition("\n")[0])


def _describe(exit_code: int) -> str:
    if exit_code == ExitCode.STOPPED:
        return "the runtime stopped the program at a misuse of memory"
    if exit_code == ExitCode.OUT_OF_MEMORY:
        return "it went past the limit on memory"
    if exit_code == -signal.SIGPROF:
        return "it went past the limit on CPU time"
    return f"signal {signal.Signals(-exit_code).name}" if exit_code < 0 else f"exit status {exit_code}"
