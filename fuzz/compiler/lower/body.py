"""The state of lowering one function body: the current block, and each variable's current value."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.builder import Builder
from fuzz.compiler.ir.core import Block, Function, Value

if TYPE_CHECKING:
    from fuzz.compiler.lower.module import ModuleLowering


class Path(NamedTuple):
    """A way through the function that has been left open, to be joined with others."""

    block: Block
    variables: dict[str, Value]
    values: Sequence[Value] = ()  # what it hands to the join, besides the variables


@dataclass
class Loop:
    label: str | None
    deferred: int  # how many of the body's deferred blocks lie outside it
    breaks: list[Path] = field(default_factory=list)
    continues: list[Path] = field(default_factory=list)


@dataclass
class Handler:
    """Where the errors of a `do` block, or of a `try?`, go."""

    deferred: int
    paths: list[Path] = field(default_factory=list)


class Body(Builder):
    """Variables live in SSA values, never in memory: where paths meet, those that differ become parameters."""

    def __init__(self, module: ModuleLowering, function: Function, inouts: Sequence[str]) -> None:
        super().__init__(function.blocks[0])
        self.module = module
        self.function = function
        self.inouts = inouts
        self.lower_type = module.lower_type
        self.variables: dict[str, Value] = {}
        self.reachable = True
        self.loops: list[Loop] = []
        self.returns: list[Path] = []
        self.throws = False  # then its result is an Optional, which is nil for an error
        self.handlers: list[Handler] = []
        self.deferred: list[Callable[[], None]] = []  # each lowers a `defer` block once more

    def run_deferred(self, kept: int) -> None:
        """On a way out of the blocks that hold all but the first few."""
        pending = self.deferred
        for at in reversed(range(kept, len(pending))):
            self.deferred = pending[:at]
            if self.reachable:
                pending[at]()
        self.deferred = pending

    def leave(self, *values: Value) -> list[Path]:
        """The current path, if there is one, which is then no longer current."""
        paths = [Path(self.block, self.variables, values)] if self.reachable else []
        self.reachable = False
        return paths

    def fork(self, condition: Value) -> Path:
        """Go on where the condition holds, and give the path where it does not."""
        if_true, if_false = Block(), Block()
        self.terminate(ops.BRANCH, [condition], if_true, if_false)
        self.block = if_true
        return Path(if_false, dict(self.variables))

    def join(self, paths: Sequence[Path]) -> Sequence[Value]:
        """Go on where the paths meet, and give the values that they hand over."""
        self.reachable = bool(paths)
        if not paths:
            return ()
        first, *others = paths
        if not others:
            self.block, self.variables = first.block, first.variables
            return first.values
        shared = first.variables
        for other in others:
            shared = {name: value for name, value in shared.items() if name in other.variables}
        differing = [
            name for name, value in shared.items() if any(each.variables[name] is not value for each in others)
        ]
        self.block = Block([Value(each.type) for each in (*first.values, *(shared[n] for n in differing))])
        for path in paths:
            self.jump(path, self.block, differing)
        count = len(first.values)
        self.variables = shared | dict(zip(differing, self.block.parameters[count:], strict=True))
        return self.block.parameters[:count]

    def open_loop(self, assigned: Iterable[str], hint: str) -> tuple[Block, list[str]]:
        """Go on in a loop's header, and give it with the names of the variables that it carries."""
        carried = [name for name in assigned if name in self.variables]
        header = Block([Value(self.variables[name].type) for name in carried], hint=hint)
        self.jump(Path(self.block, self.variables), header, carried)
        self.block = header
        self.variables.update(zip(carried, header.parameters, strict=True))
        return header, carried

    def jump(self, path: Path, target: Block, names: Iterable[str]) -> None:
        arguments = [*path.values, *(path.variables[name] for name in names)]
        Builder(path.block, self.line).terminate(ops.JUMP, arguments, target)

    def leave_function(self, result: Value) -> None:
        self.run_deferred(0)
        self.returns.append(Path(self.block, {}, [result, *(self.variables[name] for name in self.inouts)]))
        self.reachable = False
