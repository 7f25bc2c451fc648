"""What the translation of one function into Python closures has to hand."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from oracles.language.program import Program
from oracles.language.syntax import Block, Statement
from oracles.language.types import Type, substitute
from oracles.numeric.rules import Rules
from oracles.numeric.run import Run
from oracles.numeric.values import Code


class Watcher:
    """Wraps code as it is made, to see it run. This one wraps nothing, so it costs nothing at run time."""

    def event(self, feature: str, code: Code) -> Code:
        """Code whose running is a step on the program's path."""
        return code

    def product(self, statement: Statement | None, producer: Callable[..., Any]) -> Callable[..., Any]:
        """A function that returns a value which the statement produces."""
        return producer


class Linker(Protocol):
    program: Program
    rules: Rules
    run: Run
    watcher: Watcher

    def function(self, key: str, type_arguments: tuple[Type, ...]) -> Code:
        """Code that takes a frame with the arguments in it, and returns the result."""

    def closure(self, body: Block, bindings: Mapping[str, Type]) -> Code:
        """The same for a closure's body."""


@dataclass(frozen=True, slots=True, eq=False)
class Loop:
    """A statement's code returns None to go on, or a signal. These two are the loop's own."""

    label: str | None
    breaks: object = field(default_factory=object)
    continues: object = field(default_factory=object)


@dataclass(slots=True)
class Scope:
    linker: Linker
    bindings: Mapping[str, Type]
    loops: list[Loop] = field(default_factory=list)
    statement: Statement | None = None  # the one being translated
    operations: int = 0  # so far in the block being translated

    def resolve(self, type_: Type) -> Type:
        return substitute(type_, self.bindings)

    def product(self, producer: Callable[..., Any]) -> Callable[..., Any]:
        return self.linker.watcher.product(self.statement, producer)
