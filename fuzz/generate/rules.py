"""What a rule is. A rule that cannot apply says so before it changes anything, and another is tried."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

from oracles.language.syntax import Expression
from oracles.language.types import (
    BOOL,
    INT,
    ArrayType,
    FunctionType,
    ScalarType,
    StructType,
    TrackedType,
    TupleType,
    Type,
    TypeParameter,
)

if TYPE_CHECKING:
    from fuzz.generate.scope import Scope


class Sort(Enum):
    """What a value rule makes."""

    REAL = auto()
    TRACKED = auto()
    PARAMETER = auto()  # a value of a generic function's type parameter
    ARRAY = auto()
    RECORD = auto()  # a struct or a tuple
    INT = auto()
    BOOL = auto()  # one that may be stored or passed
    CONDITION = auto()  # a Bool that may be made from active values, and so may only be branched on
    FUNCTION = auto()


_SORTS: dict[type, Sort] = {
    ScalarType: Sort.REAL,
    TrackedType: Sort.TRACKED,
    TypeParameter: Sort.PARAMETER,
    ArrayType: Sort.ARRAY,
    StructType: Sort.RECORD,
    TupleType: Sort.RECORD,
    FunctionType: Sort.FUNCTION,
}


def sort_of(type_: Type) -> Sort:
    return Sort.INT if type_ is INT else Sort.BOOL if type_ is BOOL else _SORTS[type(type_)]


EmitStatements = Callable[["Scope"], bool]
MakeValue = Callable[["Scope", Type, int], Expression | None]  # the Int is the depth left for operands


@dataclass(frozen=True, slots=True)
class StatementRule:
    name: str
    needs: frozenset[str]
    room: int  # about the fewest statements that it adds
    nests: bool
    emit: EmitStatements


@dataclass(frozen=True, slots=True)
class ValueRule:
    name: str
    needs: frozenset[str]
    sorts: tuple[Sort, ...]
    make: MakeValue


def statement_rule(*needs: str, room: int = 1, nests: bool = False) -> Callable[[EmitStatements], StatementRule]:
    """The rule applies if the program has the features that it `needs`. Its weight goes by its name."""
    return lambda emit: StatementRule(emit.__name__, frozenset(needs), room, nests, emit)


def value_rule(*sorts: Sort, needs: tuple[str, ...] = ()) -> Callable[[MakeValue], ValueRule]:
    return lambda make: ValueRule(make.__name__, frozenset(needs), sorts, make)
