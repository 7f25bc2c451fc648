"""What a program executes, and how much of that reaches its result.

This is a run of its own, in which a number's node is a set of bits: the statements whose values flow into it
along differentiable paths.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from oracles.language.case import Case
from oracles.language.syntax import Statement
from oracles.numeric.arithmetic import Library
from oracles.numeric.interpreter import Interpreter
from oracles.numeric.precision import Precision
from oracles.numeric.run import Run
from oracles.numeric.scope import Watcher
from oracles.numeric.tape import Entry, Tape
from oracles.numeric.values import Array, Code, Datum, Frame

_FROM_INPUT = 1  # each statement has two bits after this one: the second is set if its value had this one


@dataclass(frozen=True, slots=True)
class ExecutionProfile:
    """A statement counts once, however often and at however many points it runs."""

    features: frozenset[str]  # of "loop", "branch", "call", "generic call" and "function value call"
    paths: tuple[int, ...]  # by point: a digest of the branches, trips and calls, equal where the paths are
    floating_statements: int  # executed statements that produced a floating-point value
    affecting_statements: int  # those whose value lies on a differentiable path to the result
    active_statements: int  # those on such a path that starts at an input: constants are left out


class _Provenance(Tape):
    def input(self, precision: Precision) -> int:
        return _FROM_INPUT

    def record(self, entry: Entry) -> int:
        return entry[1] | entry[4]

    def spill(self) -> None:
        """It holds nothing."""


class _ProfiledRun(Run):
    def no_derivative(self, operation: str) -> None:
        """Constants have nodes here, and they need no derivative."""


class _Profiler(Watcher):
    def __init__(self) -> None:
        self.features: set[str] = set()
        self.path = 0
        self.executed = 0
        self._sites = 0
        self._bits: dict[int, int] = {}  # by the statement's identity, since equal statements count apart

    def event(self, feature: str, code: Code) -> Code:
        self._sites = site = self._sites + 1

        def watched(frame: Frame) -> Any:
            self.features.add(feature)
            self.path = hash((self.path, site))
            return code(frame)

        return watched

    def product(self, statement: Statement | None, producer: Callable[..., Any]) -> Callable[..., Any]:
        bit = self._bits.setdefault(id(statement), 2 << 2 * len(self._bits))
        return lambda *arguments: self._marked(producer(*arguments), bit)

    def _marked(self, value: Datum, bit: int) -> Datum:
        if isinstance(value, tuple):
            self.executed |= bit
            return (value[0], value[1], value[2] | (3 * bit if value[2] & _FROM_INPUT else bit))
        if isinstance(value, list):
            return [self._marked(each, bit) for each in value]
        if isinstance(value, Array):
            return Array.of(self._marked(value.elements(), bit))
        return value


def profile_of(case: Case, library: Library, budget: int) -> ExecutionProfile:
    """The case has no defect."""
    # Marking copies arrays, which changes what their next `append` is charged.
    run, profiler = _ProfiledRun(2 * budget), _Profiler()
    interpreter = Interpreter(case.program, library, run, profiler)
    paths, reached = [], 0
    for point in case.points:
        run.start(_Provenance())
        profiler.path = 0
        for _, _, bits in interpreter.outputs(interpreter.arguments(point)):
            reached |= bits
        paths.append(profiler.path)
    executed = profiler.executed
    counts = (bits.bit_count() for bits in (executed, executed & reached, executed & reached >> 1))
    return ExecutionProfile(frozenset(profiler.features), tuple(paths), *counts)
