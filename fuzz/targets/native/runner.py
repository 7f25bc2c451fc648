"""The process that compiles LLVM IR and runs it.

It sets up LLVM and the runtime once, then forks a child that serves jobs until one kills it or it is retired.
So a crash costs a fork, and an ordinary program not even that.
"""

import mmap
import os
import re
import resource
import signal
import struct
import sys
from contextlib import suppress
from ctypes import addressof, c_char
from multiprocessing.connection import Connection

from fuzz.targets.native import protocol
from fuzz.targets.native.driver import Driver
from fuzz.targets.native.jit import Jit
from fuzz.targets.native.marshal import RUNTIME_FUNCTIONS, Marshal
from fuzz.targets.native.protocol import Died, Done, ExitCode, Job, Phase
from oracles.scenarios import plan


class Runner:
    def __init__(self, connection: Connection, mapping: mmap.mmap) -> None:
        self._connection = connection
        self._mapping = mapping
        runtime = connection.recv()
        self._jit = Jit(runtime, re.findall(r"^define \w+ @(gs_\w+)", runtime, re.MULTILINE))
        self._marshal = Marshal({name: self._jit.runtime[name] for name in RUNTIME_FUNCTIONS})

    def supervise(self) -> None:
        while True:
            child = os.fork()
            if child == 0:
                os._exit(self._serve())
            exit_code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            phase = Phase(self._mapping[protocol.PHASE_OFFSET])
            if exit_code == 0 and phase is Phase.IDLE:
                return
            self._mapping[protocol.PHASE_OFFSET] = Phase.IDLE
            self._connection.send(Died(exit_code, phase))

    def _serve(self) -> int:
        try:
            while job := self._connection.recv():
                done = self._run(job)
                self._enter(Phase.IDLE, 0)
                self._connection.send(done)
        except (EOFError, ConnectionError):
            return 0
        return ExitCode.RETIRED

    def _enter(self, phase: Phase, cpu_seconds: float) -> None:
        # Nothing handles the timer's signal, so it ends the process wherever it is.
        self._mapping[protocol.PHASE_OFFSET] = phase
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)

    def _run(self, job: Job) -> Done:
        self._enter(Phase.COMPILING, protocol.COMPILE_SECONDS)
        try:
            library = self._jit.load(job.llvm, job.llvm_level, [symbol for symbol, _ in job.exports.values()])
        except RuntimeError as error:
            return Done(llvm_error=str(error))
        runtime, driver = self._marshal.runtime, Driver(self._marshal, library, job)
        trace = addressof(c_char.from_buffer(self._mapping, protocol.TRACE_OFFSET))
        runtime["gs_start"](trace, protocol.TRACE_CAPACITY)
        written = 0
        struct.pack_into("q", self._mapping, protocol.OUTPUTS_OFFSET, written)
        for index, step in enumerate(plan(len(job.points), protocol.CONTRACT)):
            self._enter(Phase.RUNNING, protocol.STEP_SECONDS)
            numbers = driver.run(step)
            start = protocol.OUTPUTS_OFFSET + 8 * (1 + written)
            written += 1 + len(numbers)
            if start + 8 * (1 + len(numbers)) > protocol.TRACE_OFFSET:
                os._exit(ExitCode.OUT_OF_MEMORY)
            struct.pack_into(f"{1 + len(numbers)}d", self._mapping, start, len(numbers), *numbers)
            struct.pack_into("q", self._mapping, protocol.OUTPUTS_OFFSET, written)
            runtime["gs_checkpoint"](index)
        return Done()


def main() -> None:
    socket, file = map(int, sys.argv[1:])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(EOFError, ConnectionError):  # whoever started it is gone
        Runner(Connection(socket), mmap.mmap(file, protocol.MAPPING_BYTES)).supervise()
    os._exit(0)  # LLVM's clean-up is of no use here, and takes time


if __name__ == "__main__":
    main()
