"""The library's differentiable functions on whole arrays."""

from fuzz.generate.families.function_values import new_function_value
from fuzz.generate.functions import can_define
from fuzz.generate.nodes import whole
from fuzz.generate.reads import read
from fuzz.generate.rules import Sort, value_rule
from fuzz.generate.scope import Scope
from fuzz.generate.values import leaf, operand
from oracles.language.syntax import Builtin, Expression
from oracles.language.types import ArrayType, FunctionType, Type

_NEEDS = ("array-function",)


def _has_room(scope: Scope) -> bool:
    return can_define(scope) and scope.room > 2 and not scope.open_calls


@value_rule(Sort.ARRAY, needs=_NEEDS)
def mapped(scope: Scope, type_: Type, depth: int) -> Expression | None:
    assert isinstance(type_, ArrayType)
    if not _has_room(scope):
        return None
    source = type_.element if scope.flip() else scope.number
    if scope.generic and source != type_.element:
        return None
    array = leaf(scope, ArrayType(source))
    return Builtin("map", (array, new_function_value(scope, FunctionType((source,), type_.element))), type_)


@value_rule(Sort.REAL, Sort.TRACKED, Sort.PARAMETER, needs=_NEEDS)
def reduced(scope: Scope, type_: Type, depth: int) -> Expression | None:
    if not _has_room(scope) or (array := read(scope, ArrayType(type_))) is None:
        return None
    start = operand(scope, type_)
    return Builtin("reduce", (array, start, new_function_value(scope, FunctionType((type_, type_), type_))), type_)


@value_rule(Sort.ARRAY, needs=_NEEDS)
def repeated(scope: Scope, type_: Type, depth: int) -> Expression:
    assert isinstance(type_, ArrayType)
    count = scope.choices.between(scope.draft.shortest_array, scope.bounds.array_elements)
    return Builtin("repeating", (leaf(scope, type_.element), whole(count)), type_)
