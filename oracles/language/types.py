"""The types of the language."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto


class Throws(Enum):
    ANY = auto()
    TYPED = auto()  # `throws(Oops)`
    GENERIC = auto()  # `throws(Failure)`: whatever a function value among the parameters throws


@dataclass(frozen=True, slots=True)
class ScalarType:
    name: str


@dataclass(frozen=True, slots=True)
class TrackedType:
    """`Tracked<Float>` or `Tracked<Double>`: a number boxed in a counted object. It is its own tangent."""

    scalar: ScalarType


@dataclass(frozen=True, slots=True)
class ArrayType:
    element: Type


@dataclass(frozen=True, slots=True)
class VectorType:
    """`SIMD2<Double>` and its kin."""

    element: ScalarType
    width: int


@dataclass(frozen=True, slots=True)
class OptionalType:
    wrapped: Type


@dataclass(frozen=True, slots=True)
class TupleType:
    """Labels, if any, are one per element. They only affect spelling, so they do not count in equality."""

    elements: tuple[Type, ...]
    labels: tuple[str | None, ...] = field(default=(), compare=False)


@dataclass(frozen=True, slots=True)
class StructType:
    name: str
    arguments: tuple[Type, ...] = ()


@dataclass(frozen=True, slots=True)
class FunctionType:
    """`@differentiable(reverse) (Parameters) -> Result`. The function value itself has no derivative.

    `error` and `plain` only affect spelling. A plain type lacks the attribute, so Swift calls it on constants only.
    """

    parameters: tuple[Type, ...]
    result: Type
    throws: bool = False
    error: Throws = field(default=Throws.ANY, compare=False)
    plain: bool = field(default=False, compare=False)


@dataclass(frozen=True, slots=True)
class TypeParameter:
    name: str


Type = (
    ScalarType
    | TrackedType
    | ArrayType
    | VectorType
    | OptionalType
    | TupleType
    | StructType
    | FunctionType
    | TypeParameter
)

FLOAT = ScalarType("Float")
DOUBLE = ScalarType("Double")
INT = ScalarType("Int")
BOOL = ScalarType("Bool")
VOID = TupleType(())
SELF = TypeParameter("Self")  # the conforming type, in a protocol's requirements
REALS = (FLOAT, DOUBLE)
VECTOR_WIDTHS = (2, 4)
ERROR_NAME, GENERIC_ERROR_NAME = "Oops", "Failure"


def substitute(type_: Type, bindings: Mapping[str, Type]) -> Type:
    """Replace type parameters, by name."""
    if not bindings:
        return type_
    match type_:
        case ScalarType() | TrackedType() | VectorType():
            return type_
        case TypeParameter(name):
            return bindings.get(name, type_)
        case ArrayType(element):
            return ArrayType(substitute(element, bindings))
        case OptionalType(wrapped):
            return OptionalType(substitute(wrapped, bindings))
        case TupleType(elements, labels):
            return TupleType(tuple(substitute(each, bindings) for each in elements), labels)
        case StructType(name, arguments):
            return StructType(name, tuple(substitute(each, bindings) for each in arguments))
        case FunctionType(parameters, result):
            parameters = tuple(substitute(each, bindings) for each in parameters)
            return replace(type_, parameters=parameters, result=substitute(result, bindings))


def component_types(type_: Type) -> Iterator[Type]:
    """The type and all that are spelled inside it. A struct's fields are not."""
    yield type_
    match type_:
        case TrackedType(inner) | ArrayType(inner) | VectorType(inner) | OptionalType(inner):
            yield from component_types(inner)
        case TupleType(parts) | StructType(_, parts):
            for part in parts:
                yield from component_types(part)
        case FunctionType(parameters, result):
            for part in (*parameters, result):
                yield from component_types(part)


def parameters_in(type_: Type) -> set[str]:
    """The names of the type parameters that a type mentions."""
    return {part.name for part in component_types(type_) if isinstance(part, TypeParameter)}
