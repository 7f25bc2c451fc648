"""The types of the language."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field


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
    """`@differentiable(reverse) (Parameters) -> Result`. The function value itself has no derivative."""

    parameters: tuple[Type, ...]
    result: Type


@dataclass(frozen=True, slots=True)
class TypeParameter:
    name: str


Type = ScalarType | TrackedType | ArrayType | OptionalType | TupleType | StructType | FunctionType | TypeParameter

FLOAT = ScalarType("Float")
DOUBLE = ScalarType("Double")
INT = ScalarType("Int")
BOOL = ScalarType("Bool")
VOID = TupleType(())
SELF = TypeParameter("Self")  # the conforming type, in a protocol's requirements
REALS = (FLOAT, DOUBLE)


def substitute(type_: Type, bindings: Mapping[str, Type]) -> Type:
    """Replace type parameters, by name."""
    if not bindings:
        return type_
    match type_:
        case ScalarType() | TrackedType():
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
            return FunctionType(
                tuple(substitute(each, bindings) for each in parameters), substitute(result, bindings)
            )


def component_types(type_: Type) -> Iterator[Type]:
    """The type and all that are spelled inside it. A struct's fields are not."""
    yield type_
    match type_:
        case TrackedType(inner) | ArrayType(inner) | OptionalType(inner):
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
