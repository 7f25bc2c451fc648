"""The program while it is being generated."""

from __future__ import annotations

from dataclasses import dataclass, field

from fuzz.generate.choices import Choices
from fuzz.generate.profile import Bounds
from fuzz.generate.rules import Sort, StatementRule, ValueRule
from oracles.language.program import Function, Generic, Struct, Witness
from oracles.language.types import ScalarType, Throws, Type


@dataclass(frozen=True, slots=True)
class Callee:
    """A finished function, and what its callers must know."""

    function: Function
    factors: frozenset[str]  # the parameters whose arguments must be small enough to multiply by
    ignored: frozenset[str]  # the parameters that steer it at most
    cost: int  # the estimated number of statements that one call executes


@dataclass(slots=True)
class Draft:
    choices: Choices
    bounds: Bounds
    weights: dict[str, int]
    features: frozenset[str]
    statement_rules: list[StatementRule]
    value_rules: dict[Sort, list[ValueRule]]
    real: ScalarType  # the type of most numbers, and of what a Tracked holds
    shortest_array: int  # no array in scope is shorter, so an index below this is always in range

    throws: Throws = Throws.ANY  # of all its throwing functions, so that each can call the others

    in_signature: bool = True  # the entry's types are being chosen, and a driver must be able to build those
    statements: int = 0
    used_rules: set[str] = field(default_factory=set)
    functions: list[Function] = field(default_factory=list)
    callees: list[Callee] = field(default_factory=list)
    function_names: int = 0

    structs: dict[str, Struct] = field(default_factory=dict)
    # Of each struct, the fields that are always read in the end. Only they are given values that must count.
    lead_fields: dict[str, tuple[str, ...]] = field(default_factory=dict)
    subscripted: set[str] = field(default_factory=set)  # a struct has one subscript, so that no use is ambiguous
    generic_struct: Generic | None = None  # its type parameter, once it is declared

    offered_requirements: tuple[str, ...] = ()  # what generic code may use; the first one adds two values
    requirements: list[str] = field(default_factory=list)  # what it has used
    witnesses: dict[Type, dict[str, Witness]] = field(default_factory=dict)  # by conformer and requirement

    def function_name(self, prefix: str) -> str:
        self.function_names += 1
        return f"{prefix}{self.function_names}"
