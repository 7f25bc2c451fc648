"""Reads the types in a foreign signature as ours. One that we do not know is a struct without fields."""

import re
from collections.abc import Iterator, Mapping

from fuzz.targets.swift.foreign.outline import Outline, ParameterText, TypeText
from fuzz.targets.swift.source_text import closing, outermost, split_commas
from oracles.language.program import Field, Struct
from oracles.language.spelling import labelled, print_type
from oracles.language.types import (
    BOOL,
    DOUBLE,
    FLOAT,
    INT,
    REALS,
    VOID,
    ArrayType,
    ScalarType,
    StructType,
    TrackedType,
    TupleType,
    Type,
)

_SCALARS: dict[str, Type] = {
    **{scalar.name: scalar for scalar in (DOUBLE, FLOAT, INT, BOOL)},
    "Float64": DOUBLE,
    "Float32": FLOAT,
    "Void": VOID,
}
_INTEGER = r"U?Int\d*"
# Types whose values have no slope to lose.
DISCRETE = re.compile(rf"\[*(?:{_INTEGER}|Bool|String|Character|(?:Closed)?Range<{_INTEGER}>)[\]?]*")
# Nobody writes a type this deep; aliases that name each other would go on for ever.
_DEEPEST = 32
# Long enough for the constant indices that people write, and for the Ints of the default points.
_ARRAY_LENGTH = 4


class Types:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._initializers: dict[str, list[tuple[str | None, Type]]] = {}
        self.structs: dict[str, Struct] = {}

    def read(self, text: str, bindings: Mapping[str, str] | None = None, depth: int = 0) -> Type:
        """`bindings` give the meaning of `Self` and of a generic type's parameters."""
        text = re.sub(r"\w+", lambda word: (bindings or {}).get(word[0], word[0]), " ".join(text.split()))
        text = re.sub(r"^(?:(?:inout|borrowing|consuming|__owned|__shared|@escaping) |Swift\.)+", "", text)
        if text in _SCALARS:
            return _SCALARS[text]
        if depth > _DEEPEST:
            self.structs[text] = Struct(text, (), differentiable=False)
            return StructType(text)
        if text in self._outline.aliases:
            return self.read(self._outline.aliases[text], depth=depth + 1)
        bracketed = text[:1] in ("(", "[") and closing(text, 0) == len(text) - 1
        if bracketed and text[0] == "(":
            items = [re.fullmatch(r"(?:(\w+) ?: ?)?(.*)", item) for item in split_commas(text[1:-1])]
            elements = tuple(self.read(item[2], depth=depth + 1) for item in items if item)
            return (
                elements[0] if len(elements) == 1 else TupleType(elements, tuple(item[1] for item in items if item))
            )
        if bracketed and ":" not in outermost(text[1:-1]):
            return ArrayType(self.read(text[1:-1], depth=depth + 1))
        if generic := re.fullmatch(r"(Array|Tracked)<(.*)>", text):
            inner = self.read(generic[2], depth=depth + 1)
            if generic[1] == "Array":
                return ArrayType(inner)
            if isinstance(inner, ScalarType) and inner in REALS and self._tracked_is_a_box():
                return TrackedType(inner)
        if text not in self.structs:
            self._add_struct(text, depth)
        return StructType(text)

    def _tracked_is_a_box(self) -> bool:
        """As ours is, and the one in Swift's own tests. A file may also give the name to a plain struct."""
        declared = self._outline.types.get("Tracked")
        if declared is None or declared.keyword == "extension":
            return True
        takes_a_number = any(each and each[0].label is None for each in declared.initializers)
        computes_value = re.search(r"\bvar value\b", self._outline.code) and not any(
            each.name == "value" for each in declared.fields
        )
        return takes_a_number and bool(computes_value)

    def example(self, type_: Type, reals: Iterator[float], whole: int, depth: int = 0) -> str | None:
        """A value for a default point, if we can tell how to make one."""
        match type_:
            case ScalarType():
                return (
                    str(whole)
                    if type_ == INT
                    else str(whole % 2 == 0).lower()
                    if type_ == BOOL
                    else repr(next(reals))
                )
            case TrackedType():
                return f"{print_type(type_)}({next(reals)!r})"
            case ArrayType(element):
                brackets, parts = "[{}]", [(None, element)] * _ARRAY_LENGTH
            case TupleType(elements):
                brackets, parts = "({})", [(None, element) for element in elements]
            case StructType(name) if re.fullmatch(_INTEGER, name):
                return str(whole)
            case StructType(name) if name in self._initializers and depth < _ARRAY_LENGTH:
                arguments = self._examples(self._initializers[name], reals, whole, depth + 1)
                return None if arguments is None else f"{name}({arguments})"
            case _:
                return None
        items = self._examples(parts, reals, whole, depth)
        return None if items is None else brackets.format(items)

    def _examples(
        self,
        parts: list[tuple[str | None, Type]] | list[tuple[None, Type]],
        reals: Iterator[float],
        whole: int,
        depth: int,
    ) -> str | None:
        items = []
        for label, type_ in parts:
            if (item := self.example(type_, reals, whole, depth)) is None:
                return None
            items.append(labelled(label, item))
        return ", ".join(items)

    def _add_struct(self, text: str, depth: int) -> None:
        name, _, arguments = text.partition("<")
        declared = self._outline.types.get(name)
        if declared is None or declared.keyword == "extension":
            inactive = DISCRETE.fullmatch(text) or re.search(r"->|^any |^\[.*:", outermost(text) + text)
            self.structs[text] = Struct(text, (), differentiable=not inactive)
            return
        differentiable = self.is_differentiable(declared)
        self.structs[text] = Struct(text, (), differentiable=differentiable)  # first, since it may hold itself
        bindings = dict(zip(declared.generics, split_commas(arguments[:-1]), strict=False)) | {"Self": text}
        bindings |= {
            inner.removeprefix(f"{name}."): inner for inner in self._outline.types if inner.startswith(f"{name}.")
        }
        fields = tuple(
            Field(
                each.name, self.read(each.type, bindings, depth + 1), each.mutable, "@noDerivative" in each.prefix
            )
            for each in declared.fields
        )
        self.structs[text] = Struct(text, fields, differentiable=differentiable)
        if (parameters := _initializer(declared)) is not None:
            self._initializers[text] = [
                (each.label, self.read(each.type, bindings, depth + 1)) for each in parameters
            ]

    def is_differentiable(self, declared: TypeText) -> bool:
        seen: set[str] = set()
        pending = list(declared.inherits)
        while pending:
            if (name := pending.pop()) not in seen:
                seen.add(name)
                pending += self._outline.types.get(name, TypeText()).inherits
                pending += re.findall(r"\w+", self._outline.aliases.get(name, ""))
        return "Differentiable" in seen


def _initializer(declared: TypeText) -> list[ParameterText] | None:
    """The parameters that the type's first initializer, or its memberwise one, must be given."""
    if declared.initializers:
        return [each for each in declared.initializers[0] if not each.has_default]
    if declared.keyword == "struct":
        return [ParameterText(each.name, each.name, each.type) for each in declared.fields if not each.has_default]
    return [] if declared.keyword == "class" else None
