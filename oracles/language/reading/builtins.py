"""The spellings of the builtins. Each function gives None for a use that is not one."""

from __future__ import annotations

from collections.abc import Sequence

from oracles.language import syntax as s
from oracles.language.builtins import BUILTINS, LANEWISE
from oracles.language.reading.operands import UNKNOWN, Operand, settle
from oracles.language.reading.overloads import Argument
from oracles.language.reading.refusal import RefusalError, Where
from oracles.language.types import DOUBLE, INT, ArrayType, FunctionType, Type, VectorType


def operator(sign: str, operands: Sequence[Operand], where: Where) -> s.Expression | None:
    vector = next((each.type for each in operands if isinstance(each.type, VectorType)), None)
    name = next((each for each in LANEWISE if BUILTINS[each].spelling == sign), None)
    if vector is None or name is None:
        return None
    values = [settle(each, vector if each.type == vector else vector.element, where) for each in operands]
    return _use(name, values, vector, where)


def method(base: Operand, name: str, arguments: Sequence[Argument], where: Where) -> s.Expression | None:
    if any(each.label or each.inout for each in arguments):
        return None
    match base.type, name, [each.operand for each in arguments]:
        case VectorType(), "sum", []:
            return _use("sum", [settle(base, None, where)], UNKNOWN, where)
        case ArrayType(element), "differentiableMap", [function]:
            body = settle(function, _own_type(function) or FunctionType((element,), UNKNOWN), where)
            return _use("map", [settle(base, None, where), body], UNKNOWN, where)
        case ArrayType(element), "differentiableReduce", [start, function]:
            own = _own_type(function)
            first = settle(start, own.result if own else element if start.type == INT else None, where)
            body = settle(function, FunctionType((first.type, element), first.type), where)
            return _use("reduce", [settle(base, None, where), first, body], UNKNOWN, where)
    return None


def initializer(type_: Type, arguments: Sequence[Argument], where: Where) -> s.Expression | None:
    match type_, [each.label for each in arguments], [each.operand for each in arguments]:
        case VectorType(element), ["repeating"], [value]:
            return _use("splat", [settle(value, element, where)], type_, where)
        case ArrayType(element), ["repeating", "count"], [value, count]:
            repeated = settle(value, None if element == UNKNOWN else element, where)
            return _use("repeating", [repeated, settle(count, INT, where)], type_, where)
    return None


def on_existential(maker: Sequence[Argument], arguments: Sequence[Argument], where: Where) -> s.Expression:
    """`anyScale(n).times(x)`."""
    if len(maker) != 1 or len(arguments) != 1:
        raise RefusalError(where, "expected `anyScale(n).times(x)`")
    operands = [settle(maker[0].operand, INT, where), settle(arguments[0].operand, DOUBLE, where)]
    return _use("any_scale", operands, DOUBLE, where)


def _own_type(function: Operand) -> FunctionType | None:
    return function.type if isinstance(function.type, FunctionType) and function.type.result != UNKNOWN else None


def _use(name: str, values: Sequence[s.Expression], stated: Type, where: Where) -> s.Expression:
    result = BUILTINS[name].result([each.type for each in values], stated)
    if result is None:
        raise RefusalError(where, f"{BUILTINS[name].noun} is not supported on these types")
    return s.Builtin(name, tuple(values), result)
