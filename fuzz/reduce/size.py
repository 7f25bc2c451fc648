"""The order in which one case is simpler than another. Each step goes down it, so reduction ends."""

from typing import Any

from fuzz.reduce.editing import transform
from oracles.language import syntax as s
from oracles.language.case import Case, Value
from oracles.language.casefile import format_case
from oracles.language.features import STORAGES
from oracles.language.program import (
    Access,
    Conformance,
    Field,
    Function,
    FunctionKind,
    Generic,
    Parameter,
    Program,
    Protocol,
    Struct,
)
from oracles.language.types import FLOAT, FunctionType, ScalarType, Throws, Type

# What each pass needs of these: a function outweighs the variables that inlining it makes; a loop outweighs one
# more copy of a short body; an assignment outweighs the declaration that can replace it; and so on.
_WEIGHTS: dict[type, int] = {
    Function: 120,
    Struct: 60,
    Protocol: 60,
    Conformance: 30,
    Field: 12,
    Parameter: 8,
    s.Repeat: 110,
    s.While: 105,
    s.For: 80,
    s.Do: 70,
    s.Guard: 60,
    s.Defer: 50,
    s.If: 50,
    s.Destructure: 70,
    s.Append: 45,
    s.Assign: 45,
    s.Throw: 35,
    s.Continue: 32,
    s.Break: 31,
    s.Declare: 30,
    s.Evaluate: 25,
    s.Return: 25,
    s.Closure: 20,
    s.Builtin: 15,
    s.Coalesce: 15,
    s.Attempt: 12,
    s.Chain: 12,
    s.RequirementCall: 12,
    s.ValueCall: 12,
    s.Call: 10,
    s.Variable: 4,
    s.Literal: 3,
}
_USUAL_WEIGHT = 5
_PLAIN_PRIMITIVES = ("add", "mul", "sin", "lt")  # simplest first; all others come after these
_PLAIN_NUMBERS = (1, 2, 0, 3)

Size = tuple[int, int, int, str]


def size_of(case: Case) -> Size:
    """The program's weight, the points' weight, and then the text, which settles the order of equals."""
    total = 0

    def add(part: Any, _: object) -> object:
        nonlocal total
        total += _weight(part)
        return part

    transform(case.program, add)
    text = format_case(case)
    return total, _value_weight(case.points), len(text), text


def _weight(part: Any) -> int:
    if isinstance(part, FunctionType):
        return 1 + part.plain + part.throws + (part.error is not Throws.ANY)
    if isinstance(part, Type):
        return int(part == FLOAT or not isinstance(part, ScalarType))
    return _WEIGHTS.get(type(part), _USUAL_WEIGHT) + _extra_weight(part)


def _extra_weight(part: object) -> int:
    match part:
        case s.Literal(value):
            return value not in _PLAIN_NUMBERS
        case s.Operation(primitive) | s.Assign(primitive=str(primitive)):
            return _rank(primitive, _PLAIN_PRIMITIVES)
        case s.Declare(mutable=flag) | s.Destructure(mutable=flag) | s.Ternary(as_if=flag):
            return 2 * flag
        case Parameter(inout=inout, outside_wrt=outside_wrt):
            return 2 * inout + outside_wrt
        case s.If(switch=switch):
            return switch.value if switch else 0
        case s.Builtin(name):
            return _rank(name, ("lanewise_add",))
        case Struct(is_class=is_class, own_initializer=own_initializer):
            return 20 * is_class + 10 * own_initializer
        case s.For(variable, closed=closed, step=step):
            return bool(variable) + closed + 4 * (step is not None)
        case Function(kind=kind, differentiable=differentiable):
            effects = part.throws.value if part.throws else 0
            attributes = differentiable + 2 * bool(part.inlining) + 40 * part.custom_derivative
            attributes += part.conditional + 2 * bool(part.accessor)
            return 4 * (kind is not FunctionKind.FREE) + effects + attributes
        case Program(storage=str(storage)):
            return 20 * list(STORAGES).index(storage)
        case Field(mutable=mutable, no_derivative=no_derivative):
            return (not mutable) + no_derivative + 10 * (part.access is not Access.STORED)
        case Generic(_, bounds, own_tangent):
            clauses = own_tangent + bool(part.tangent)
            return 20 + 2 * len(bounds) + sum(each != "Differentiable" for each in bounds) + clauses
    return 0


def _value_weight(value: Value) -> int:
    if isinstance(value, tuple):
        return 1 + sum(map(_value_weight, value))
    return 1 + _rank(value, _PLAIN_NUMBERS)


def _rank(item: object, order: tuple[object, ...]) -> int:
    return order.index(item) if item in order else len(order)
