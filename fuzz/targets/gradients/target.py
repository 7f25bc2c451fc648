"""Carries out the scenarios for a subclass, in a child process, so that a crash or a hang there is a verdict."""

import os
import pickle
import signal
import subprocess
from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection

import psutil

from fuzz.errors import HarnessError
from fuzz.processes import cpu_seconds_of_tree
from fuzz.targets.base import Target
from fuzz.targets.children import start_child
from fuzz.targets.watching.workspace import check_not_killed
from oracles.language.case import Case, Point
from oracles.language.program import Program
from oracles.observation import Ending, MemoryModel, Observation
from oracles.scenarios import Contract

Pullback = Callable[[Sequence[float]], Sequence[float]]

_CONTRACT = Contract(translated=True)
_PATIENCE = 2  # steps' worth of waiting between two looks at a silent child


class GradientTarget(Target):
    """All numbers are flat: the differentiable ones, in the order of parameters, fields and elements."""

    memory_model = MemoryModel(False, False, 0, 0)
    step_seconds = 10.0  # of CPU time, for one call of the methods below or of a pullback
    _child: tuple[subprocess.Popen[bytes], Connection] | None = None

    @abstractmethod
    def evaluate(self, program: Program, point: Point) -> Sequence[float]:
        """The entry's result and then its `inout` parameters, with nothing differentiated."""

    @abstractmethod
    def differentiate(self, program: Program, point: Point) -> tuple[Sequence[float], Pullback]:
        """The same, and a function from one seed for each of them to the gradient. It is called several times."""

    def observe(self, cases: Sequence[Case]) -> list[Observation]:
        return [replace(self._observe(case), contract=_CONTRACT) for case in cases]

    def observe_alone(self, case: Case) -> Observation:
        self._end_child()
        return self.observe([case])[0]

    def close(self) -> None:
        self._end_child()

    def _observe(self, case: Case) -> Observation:
        self._child = self._child or self._start_child()
        process, connection = self._child
        outputs: list[Sequence[float]] = []
        try:
            connection.send((case.program, case.points))
            while self._answers(process, connection):
                if isinstance(reply := connection.recv(), Observation):
                    return replace(reply, outputs=outputs)
                outputs.append(reply)
            self._end_child()
            return Observation(Ending.TIMED_OUT, outputs, signature="it waits for something that does not come")
        except (EOFError, ConnectionError):
            status = process.wait()
        self._end_child()
        check_not_killed(status, self.name)
        if status == -signal.SIGPROF:
            return Observation(Ending.TIMED_OUT, outputs, signature="one step went past the limit on CPU time")
        how = signal.Signals(-status).name if status < 0 else f"exit status {status}"
        return Observation(Ending.CRASHED, outputs, message=how, signature=how)

    def _answers(self, process: subprocess.Popen[bytes], connection: Connection) -> bool:
        """False once it sits idle, or its children have worked too long. A busy machine causes neither."""
        readings: list[float] = []
        while not connection.poll(_PATIENCE * self.step_seconds):
            readings.append(cpu_seconds_of_tree(psutil.Process(process.pid)))
            if readings[-2:-1] == readings[-1:] or readings[-1] - readings[0] > self.step_seconds:
                return False
        return True

    def _start_child(self) -> tuple[subprocess.Popen[bytes], Connection]:
        recipe = pickle.dumps((type(self), self.configuration, self.options))
        process, connection = start_child("fuzz.targets.gradients.runner")
        try:
            connection.send_bytes(recipe)
            connection.recv()
        except (EOFError, ConnectionError):
            raise HarnessError(f"{self.name}: its process ended at once, with status {process.wait()}") from None
        return process, connection

    def _end_child(self) -> None:
        if self._child:
            (process, connection), self._child = self._child, None
            connection.close()
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
