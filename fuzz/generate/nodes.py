"""Short ways to build and inspect nodes."""

from fuzz.generate.choices import Choices
from oracles.language.syntax import Expression, Literal, Operation, Variable
from oracles.language.types import BOOL, INT, ScalarType, TrackedType, Type
from oracles.language.walk import root_of

# Exact in Float. None is 0 or 1, which would hide a missing term or factor.
COEFFICIENTS = (0.5, 1.5, -0.75, 1.25, 0.25, -0.5, 0.75, -1.25, 2.0)
# What numbers are compared with. They lie between the bands of the inputs, and no sum or product of
# coefficients equals one, so a comparison is seldom a tie.
THRESHOLDS = (0.1, -0.1, 0.8, 0.7, -0.2)


def operate(primitive: str, *arguments: Expression) -> Operation:
    """An operation whose result has the type of its first operand."""
    return Operation(primitive, arguments, arguments[0].type)


def compare(primitive: str, left: Expression, right: Expression) -> Operation:
    return Operation(primitive, (left, right), BOOL)


def whole(value: int) -> Literal:
    return Literal(value, INT)


def count_of(array: Expression) -> Operation:
    return Operation("count", (array,), INT)


def is_numeric(type_: Type) -> bool:
    return isinstance(type_, TrackedType) or (isinstance(type_, ScalarType) and type_.name in ("Double", "Float"))


def number(value: float, type_: Type) -> Expression:
    """A Float, Double or Tracked."""
    if isinstance(type_, TrackedType):
        return Operation("track", (Literal(value, type_.scalar),), type_)
    return Literal(value, type_)


def coefficient(choices: Choices, type_: Type) -> Expression:
    return number(choices.pick(COEFFICIENTS), type_)


def convert(value: Expression, wanted: Type) -> Expression:
    """Among Float, Double and Tracked, and from Int."""
    if value.type == wanted:
        return value
    if isinstance(value, Operation) and value.primitive == "track":
        return convert(value.arguments[0], wanted)
    if isinstance(value.type, TrackedType):
        return convert(Operation("untrack", (value,), value.type.scalar), wanted)
    if isinstance(wanted, TrackedType):
        return Operation("track", (convert(value, wanted.scalar),), wanted)
    return Operation("convert", (value,), wanted)


def root(place: Expression) -> Variable:
    variable = root_of(place)
    assert isinstance(variable, Variable)
    return variable
