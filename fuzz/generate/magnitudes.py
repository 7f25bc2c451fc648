"""An upper bound on the numbers in a value, which says whether it is safe to multiply by."""

from math import inf, pi, prod

from fuzz.generate.scope import Scope
from oracles.language.syntax import (
    Element,
    Expression,
    Literal,
    MakeArray,
    MakeStruct,
    MakeTuple,
    Member,
    Operation,
    Subscript,
    Ternary,
    Variable,
)
from oracles.language.types import BOOL, INT

_RANGES = {"sin": 1.0, "cos": 1.0, "tanh": 1.0, "erf": 1.0, "erfc": 2.0, "atan": pi / 2}
# No larger than their largest operand. That holds for `div` because no divisor here is below 1.
_NOT_GROWING = frozenset(("neg", "convert", "track", "untrack", "without_derivative", "minimum", "maximum", "div"))


def is_factor(scope: Scope, value: Expression) -> bool:
    return magnitude(scope, value) <= scope.bounds.largest_factor


def magnitude(scope: Scope, value: Expression) -> float:
    match value:
        case Variable():
            return scope.bindings[value.name].magnitude if value.name in scope.bindings else inf
        case Literal():
            return abs(value.value)
        case Member() | Element() | Subscript():
            return magnitude(scope, value.base)
        case Operation():
            return _of_operation(scope, value)
        case Ternary():
            return max(magnitude(scope, value.if_true), magnitude(scope, value.if_false))
        case MakeArray() | MakeTuple():
            return _largest(scope, value.elements)
        case MakeStruct():
            return _largest(scope, value.arguments)
    return inf


def _largest(scope: Scope, parts: tuple[Expression, ...]) -> float:
    return max((magnitude(scope, part) for part in parts if part.type not in (INT, BOOL)), default=0.0)


def _of_operation(scope: Scope, operation: Operation) -> float:
    primitive, operands = operation.primitive, operation.arguments
    if primitive in _RANGES:
        return _RANGES[primitive]
    if operands[0].type is INT:
        return scope.bounds.largest_int
    if primitive in ("add", "sub"):
        return sum(magnitude(scope, operand) for operand in operands)
    if primitive == "mul":
        return prod(magnitude(scope, operand) for operand in operands)
    if primitive in _NOT_GROWING:
        return _largest(scope, operands[:1] if primitive == "div" else operands)
    return inf
