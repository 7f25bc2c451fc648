"""The state of one function body while it is being generated."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from math import inf

from fuzz.generate.draft import Draft
from fuzz.generate.nodes import root
from oracles.language.program import Generic
from oracles.language.syntax import Expression, Statement, Variable
from oracles.language.types import Type, TypeParameter

T = TypeParameter("T")  # the type parameter of every generic function and struct
TYPICAL_TRIPS = 3  # for estimates of cost


@dataclass(slots=True)
class Binding:
    variable: Variable
    magnitude: float = inf  # no number in it is larger
    writable: bool = False
    constant: bool = False  # it never changes and depends on no differentiable parameter: a closure may capture it
    immutable: bool = False  # it is known to be a `let` or a plain parameter


@dataclass(slots=True)
class Loop:
    label: str | None = None  # given when a jump first needs it


class Scope:
    """`unread` holds the places whose values have yet to be read. Reading those first keeps statements live."""

    def __init__(
        self, draft: Draft, result: Type, generic: Generic | None, room: int, caller: Scope | None
    ) -> None:
        self.draft = draft
        self.choices = draft.choices
        self.bounds = draft.bounds
        self.result = result
        self.generic = generic
        self.number: Type = T if generic else draft.real  # what this function mostly computes with
        self.limit = draft.statements + room
        self.bindings: dict[str, Binding] = {}
        self.outputs: list[Variable] = []  # the inout parameters
        self.uncalled: list[Variable] = []  # the function parameters that have yet to be called
        self.unread: list[Expression] = []
        self.block: list[Statement] = []
        self.block_depth = 0
        self.may_throw = False  # whether an error here would be caught, or passed on
        self.loops: list[Loop] = []
        self.outer_loops: int = caller.loop_depth if caller else 0
        self.call_depth: int = caller.call_depth + 1 if caller else 0
        self.open_calls = 0  # how many argument lists the current expression is in
        self.writes = 0  # how many statements have left a result in an existing variable
        self.cost = 0
        self.numbers = count(1)

    @property
    def room(self) -> int:
        return self.limit - self.draft.statements

    @property
    def loop_depth(self) -> int:
        return self.outer_loops + len(self.loops)

    def has(self, feature: str) -> bool:
        return feature in self.draft.features

    def maybe(self, odds: str) -> bool:
        return self.choices.chance(self.draft.weights[odds])

    def flip(self) -> bool:
        return self.choices.below(2) == 1

    def choose(self, names: Sequence[str]) -> str:
        """One of these, by weight; the first if none has any."""
        weights = [self.draft.weights[name] for name in names]
        return names[self.choices.weighted(weights)] if any(weights) else names[0]

    def fresh(self, prefix: str, type_: Type) -> Variable:
        return Variable(f"{prefix}{next(self.numbers)}", type_)

    def bind(self, binding: Binding) -> None:
        self.bindings[binding.variable.name] = binding

    def emit(self, statement: Statement) -> None:
        self.block.append(statement)
        self.draft.statements += 1
        self.spend(1)

    def spend(self, statements: int) -> None:
        self.cost += statements * TYPICAL_TRIPS ** len(self.loops)

    def mark_unread(self, place: Expression) -> None:
        if place not in self.unread:
            self.unread.append(place)

    def mark_written(self, place: Expression) -> None:
        self.writes += 1
        self.mark_unread(place)

    def mark_read(self, variable: Variable) -> None:
        self.unread = [place for place in self.unread if root(place).name != variable.name]

    @contextmanager
    def peeking(self) -> Iterator[None]:
        """What is read in here does not reach the result, so it stays unread."""
        unread = self.unread.copy()
        yield
        self.unread = unread

    @contextmanager
    def nested(self, room: int) -> Iterator[list[Statement]]:
        """Statements go to a new block, and what they declare ends with it."""
        block, bindings, limit = self.block, self.bindings, self.limit
        self.block, self.bindings, self.limit = [], bindings.copy(), min(limit, self.draft.statements + room)
        self.block_depth += 1
        yield self.block
        self.block_depth -= 1
        self.block, self.bindings, self.limit = block, bindings, limit
        self.unread = [place for place in self.unread if root(place).name in bindings]
