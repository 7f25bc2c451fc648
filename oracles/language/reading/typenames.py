"""Resolves the types and bounds that the source names."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from lark import Token

from oracles.language.program import Generic
from oracles.language.reading.attributes import HARMLESS, detail_words
from oracles.language.reading.operands import UNKNOWN
from oracles.language.reading.refusal import Node, RefusalError, unsupported
from oracles.language.rules import STANDARD_BOUNDS
from oracles.language.types import (
    BOOL,
    DOUBLE,
    FLOAT,
    INT,
    REALS,
    VECTOR_WIDTHS,
    VOID,
    ArrayType,
    FunctionType,
    OptionalType,
    ScalarType,
    StructType,
    Throws,
    TrackedType,
    TupleType,
    Type,
    TypeParameter,
    VectorType,
)

_BUILT_IN: dict[str, Type] = {
    **{scalar.name: scalar for scalar in (FLOAT, DOUBLE, INT, BOOL)},
    "Float32": FLOAT,
    "Float64": DOUBLE,
    "Void": VOID,
}
_VECTORS = {f"SIMD{width}": width for width in VECTOR_WIDTHS}
_CONTAINERS = ("Array", "Optional", "Tracked", *_VECTORS)
# Naming one is harmless. Using what it provides is refused where that happens.
_IGNORED_BOUNDS = frozenset(
    {"Equatable", "Hashable", "Sendable", "Codable", "AdditiveArithmetic", "Numeric", "SignedNumeric"}
)


@dataclass(frozen=True, slots=True)
class Place:
    """Where in the declarations a name is looked up."""

    owner: Type | None = None
    generics: tuple[Generic, ...] = ()
    generic_error: str | None = None  # the name of the function's type parameter that is an Error


class TypeNames:
    def __init__(self) -> None:
        self.struct_generics: dict[str, tuple[Generic, ...]] = {}
        self.protocols: set[str] = set()
        self.errors: set[str] = set()
        self.aliases: dict[str, Node | Type | None] = {}  # None while it is being resolved

    def claim(self, name: Token) -> str:
        """The name for a new type."""
        if name == "Tracked":
            raise unsupported(name, "other definitions of Tracked than gradsmith's own")
        if self.is_type(name.value, Place()) or name.value in (*self.protocols, *self.errors, *STANDARD_BOUNDS):
            raise RefusalError(name, f"there is a type '{name}' already")
        return str(name.value)

    def is_type(self, name: str, place: Place) -> bool:
        return (
            any(name in names for names in (_BUILT_IN, _CONTAINERS, self.struct_generics, self.aliases))
            or any(generic.name == name for generic in place.generics)
            or (name == "Self" and place.owner is not None)
        )

    def resolve(self, node: Node, place: Place) -> Type:
        match node.data, node.children:
            case "named_type", [name, arguments]:
                type_ = self.named(name, arguments, place)
                if not self.is_incomplete(type_):
                    return type_
                if place.owner is not None and getattr(place.owner, "name", "Tracked") == name:
                    return place.owner
                raise RefusalError(name, f"'{name}' needs its type arguments here")
            case "named_type" | "array_type", [_, _, member, *_]:
                raise unsupported(member, "TangentVector types" if member == "TangentVector" else "nested types")
            case "array_type", [_, element]:
                return ArrayType(self.resolve(element, place))
            case "optional_type", [wrapped, _]:
                return OptionalType(self.resolve(wrapped, place))
            case "tuple_type", [_, only]:
                return self.resolve(only.children[1], place)
            case "tuple_type", [_, *elements]:
                types = [self.resolve(element.children[1], place) for element in elements]
                return tuple_type(types, [element.children[0] for element in elements])
            case "marked_type", _:
                return self._marked(node, place)
        return replace(self._function_type(node, place), plain=True)

    def _function_type(self, node: Node, place: Place) -> FunctionType:
        parameters, effects, result = node.children
        types = tuple(self.resolve(element.children[1], place) for element in parameters.children[1:])
        throws = self.throws(effects, place)
        return FunctionType(types, self.resolve(result, place), throws is not None, throws or Throws.ANY)

    def throws(self, effects: Node, place: Place) -> Throws | None:
        if not effects.children:
            return None
        named = [each for each in effects.children[1].children if isinstance(each, Token)]
        if named == [place.generic_error]:
            return Throws.GENERIC
        if named and (len(named) > 1 or named[0].value not in self.errors):
            raise unsupported(named[0], "typed throws of anything but an empty struct")
        return Throws.TYPED if named else Throws.ANY

    def _marked(self, node: Node, place: Place) -> Type:
        marks = set()
        while node.data == "marked_type":
            mark, *details, node = node.children
            if mark.value not in (*HARMLESS, "@differentiable", "@noDerivative"):
                raise RefusalError(mark, f"'{mark}' is not supported here")
            if mark == "@differentiable" and detail_words(details[0]):
                raise RefusalError(mark, "a function type takes only @differentiable(reverse)")
            marks.add(mark.value)
        if "@differentiable" in marks and node.data == "function_type":
            return self._function_type(node, place)
        type_ = self.resolve(node, place)
        if "@noDerivative" in marks and type_ not in (INT, BOOL):
            raise unsupported(node, "@noDerivative parameters other than Int and Bool")
        return type_

    def named(self, name: Token, listed: Node, place: Place) -> Type:
        """The type may lack its arguments, which an initializer can infer."""
        text, arguments = name.value, tuple(self.resolve(each, place) for each in listed.children)
        expected = 1 if text in _CONTAINERS else len(self.struct_generics.get(text, ()))
        if not self.is_type(text, place):
            if text in self.protocols or text in self.errors:
                raise unsupported(name, "errors as values" if text in self.errors else "existentials")
            raise RefusalError(name, f"the type '{text}' is unknown or not supported")
        if arguments and len(arguments) != expected:
            raise RefusalError(name, f"'{text}' takes {expected} type arguments")
        if any(generic.name == text for generic in place.generics):
            return TypeParameter(text)
        match text, arguments or (UNKNOWN,):
            case "Self", _ if place.owner is not None:
                return place.owner
            case "Array", (element,):
                return ArrayType(element)
            case "Optional", (wrapped,):
                return OptionalType(wrapped)
            case _, (lane,) if text in _VECTORS:
                if not isinstance(lane, ScalarType) or lane not in REALS:
                    raise unsupported(name, "vectors of anything but a stated Float or Double")
                return VectorType(lane, _VECTORS[text])
            case "Tracked", (scalar,):
                held = next((each for each in (*REALS, UNKNOWN) if each == scalar), None)
                if held is None:
                    raise RefusalError(name, "Tracked holds a Float or a Double")
                return TrackedType(held)
        if text in self.aliases:
            return self._alias(name)
        return _BUILT_IN.get(text) or StructType(text, arguments)

    def is_incomplete(self, type_: Type) -> bool:
        if isinstance(type_, StructType):
            return len(type_.arguments) < len(self.struct_generics[type_.name])
        return type_ in (ArrayType(UNKNOWN), OptionalType(UNKNOWN), TrackedType(UNKNOWN))

    def _alias(self, name: Token) -> Type:
        target = self.aliases[name.value]
        if target is None:
            raise RefusalError(name, f"the typealias '{name}' refers to itself")
        if isinstance(target, Node):
            self.aliases[name.value] = None
            target = self.aliases[name.value] = self.resolve(target, Place())
        return target

    def bounds(self, nodes: Iterable[Node]) -> tuple[str, ...]:
        bounds = []
        for node in nodes:
            name = "FloatingPoint" if node.children[0] == "BinaryFloatingPoint" else node.children[0].value
            if name in self.protocols or name in STANDARD_BOUNDS:
                bounds.append(name)
            elif name not in _IGNORED_BOUNDS:
                raise RefusalError(node, f"the protocol '{name}' is unknown or not supported")
        return tuple(dict.fromkeys(bounds))

    def generics(self, node: Node) -> tuple[Generic, ...]:
        return tuple(Generic(each.children[0].value, self.bounds(each.children[1:])) for each in node.children)

    def constrained(self, generics: Sequence[Generic], clauses: Iterable[Node]) -> tuple[Generic, ...]:
        """The type parameters, with what these `where` clauses add."""
        by_name = {generic.name: generic for generic in generics}
        for constraint in (each for clause in clauses for each in clause.children[1:]):
            subject, *rest = constraint.children
            generic = by_name.get("Self" if subject.children[0] == "TangentVector" else subject.children[0].value)
            if generic is not None and len(subject.children) == 2 and isinstance(rest[0], Node):
                bounds = tuple(dict.fromkeys(generic.bounds + self.bounds(rest)))
                by_name[generic.name] = replace(generic, bounds=bounds)
            elif generic is not None and rest[0] == "==" and _is_own_tangent(generic.name, subject, rest[1]):
                by_name[generic.name] = replace(generic, own_tangent=True)
            elif generic is not None and rest[0] == "==" and (pinned := _pinned_tangent(subject, rest[1])):
                by_name[generic.name] = replace(generic, tangent=pinned)
            else:
                raise unsupported(constraint, "such `where` clauses")
        return tuple(by_name.values())


def _is_own_tangent(name: str, *sides: Node) -> bool:
    paths = {".".join(part for part in side.children if isinstance(part, Token)) for side in sides}
    return paths in ({name, f"{name}.TangentVector"}, {"Self", "TangentVector"})


def _pinned_tangent(subject: Node, other: Node) -> ScalarType | None:
    """The scalar of `T.TangentVector == Double`."""
    is_tangent = subject.children[2:] == ["TangentVector"]
    return next((each for each in REALS if is_tangent and each.name == other.children[0]), None)


def tuple_type(elements: Sequence[Type], labels: Sequence[Token | None]) -> TupleType:
    spelled = tuple(label.value if label and label != "_" else None for label in labels)
    return TupleType(tuple(elements), spelled if any(spelled) else ())
