"""The library's operations whose operands differ in type. Those whose operands share one are `primitives`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from oracles.language.primitives import ARITHMETIC
from oracles.language.types import DOUBLE, INT, ArrayType, FunctionType, Type, VectorType

# From the operands' types and the type that the node states, to the result's. None if there is no such operation.
Typing = Callable[[Sequence[Type], Type], Type | None]


@dataclass(frozen=True, slots=True)
class Builtin:
    name: str
    feature: str
    noun: str  # as triggers have it
    spelling: str  # an operator's sign, or a template of the operands and the result's `type`
    result: Typing


def _map(operands: Sequence[Type], _: Type) -> Type | None:
    match operands:
        case ArrayType(element), FunctionType((taken,), result, False) if taken == element:
            return ArrayType(result)
    return None


def _reduce(operands: Sequence[Type], _: Type) -> Type | None:
    match operands:
        case ArrayType(element), start, function if function == FunctionType((start, element), start):
            return start
    return None


def _repeating(operands: Sequence[Type], _: Type) -> Type | None:
    return ArrayType(operands[0]) if list(operands[1:]) == [INT] else None


def _splat(operands: Sequence[Type], stated: Type) -> Type | None:
    return stated if isinstance(stated, VectorType) and list(operands) == [stated.element] else None


def _sum(operands: Sequence[Type], _: Type) -> Type | None:
    return operands[0].element if len(operands) == 1 and isinstance(operands[0], VectorType) else None


def _lanewise(operands: Sequence[Type], _: Type) -> Type | None:
    """One of the two may be a scalar, which stands for itself in each lane."""
    vector = next((each for each in operands if isinstance(each, VectorType)), None)
    return vector if vector and len(operands) == 2 and {*operands} <= {vector, vector.element} else None


def _any_scale(operands: Sequence[Type], _: Type) -> Type | None:
    return DOUBLE if list(operands) == [INT, DOUBLE] else None


LANEWISE = {f"lanewise_{name}": name for name in ARITHMETIC}

BUILTINS = {
    each.name: each
    for each in (
        Builtin("map", "array-function", "a `differentiableMap`", "{0}.differentiableMap({1})", _map),
        Builtin(
            "reduce", "array-function", "a `differentiableReduce`", "{0}.differentiableReduce({1}, {2})", _reduce
        ),
        Builtin(
            "repeating", "array-function", "an array of repeats", "{type}(repeating: {0}, count: {1})", _repeating
        ),
        Builtin("any_scale", "existential", "a call on an existential", "anyScale({0}).times({1})", _any_scale),
        Builtin("splat", "simd", "a vector of repeats", "{type}(repeating: {0})", _splat),
        Builtin("sum", "simd", "a vector's sum", "{0}.sum()", _sum),
        *(
            Builtin(name, "simd", f"a use of `{ARITHMETIC[each]}` on a vector", ARITHMETIC[each], _lanewise)
            for name, each in LANEWISE.items()
        ),
    )
}
