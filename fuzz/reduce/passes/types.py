"""Passes that change a type throughout the program and its points."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fuzz.reduce.editing import hole, transform, types_in, without
from oracles.language import syntax as s
from oracles.language.program import Conformance, Field, Program, Struct
from oracles.language.types import DOUBLE, FLOAT, ArrayType, StructType, TrackedType, TupleType, Type
from oracles.language.walk import children


def collapse_types(draft: Program) -> Iterator[Program]:
    """Float becomes Double, and a box, an array, a tuple or a struct becomes one of the things that it holds."""
    for type_ in types_in(draft):
        match type_:
            case TrackedType(part) | ArrayType(part):
                parts: tuple[Type, ...] = (part,)
            case TupleType(elements):
                parts = elements
            case StructType(_, ()):
                parts = draft.field_types(type_)
            case _:
                parts = (DOUBLE,) if type_ == FLOAT else ()
        for position, part in enumerate(parts):
            yield _Collapse(draft, type_, part, position).apply()


class _Collapse:
    def __init__(self, draft: Program, whole: Type, part: Type, position: int) -> None:
        self._draft, self._whole, self._part, self._position = draft, whole, part, position

    def apply(self) -> Program:
        draft = transform(self._draft, self._change)
        distinct: dict[tuple[Type, str], Conformance] = {}
        for each in draft.conformances:
            distinct.setdefault((each.type, each.protocol), each)
        return replace(draft, conformances=tuple(distinct.values()))

    def _change(self, old: Any, new: Any) -> object:
        whole, position = self._whole, self._position
        match old:
            case _ if old == whole:
                return self._part
            case s.MakeTuple(parts) | s.MakeArray(parts) | s.MakeStruct(parts) if old.type == whole:
                return children(new)[position] if parts else hole(self._part)
            case s.Member(base) | s.Element(base) | s.Subscript(base) if base.type == whole:
                return new.base if new.type == self._part else hole(new.type)
            case s.Operation("convert", _) if new.arguments[0].type == new.type:
                return new.arguments[0]
            case s.Operation(primitive, (first, *_)) if whole in (old.type, first.type):
                return self._operation(primitive, new)
            case s.Append(place) if place.type == whole:
                return s.Assign(new.place, new.value)
            case s.Assign(place, _, "concatenate") if place.type == whole:
                return replace(new, primitive="add")
            case s.Destructure(names, mutable, value) if value.type == whole:
                name = names[position]
                return s.Declare(name, self._part, mutable, new.value) if name else s.Evaluate(new.value)
        return new

    def _operation(self, primitive: str, new: s.Operation) -> s.Expression:
        match primitive, self._whole:
            case "track" | "untrack", TrackedType():
                return new.arguments[0]
            case "count" | "is_empty", ArrayType() if not isinstance(new.arguments[0].type, ArrayType):
                return s.Literal(1 if primitive == "count" else False, new.type)
            case "concatenate", ArrayType() if not isinstance(new.type, ArrayType):
                return replace(new, primitive="add")
        return new


def drop_fields(draft: Program) -> Iterator[Program]:
    for struct in draft.structs:
        for position in reversed(range(len(struct.fields) if len(struct.fields) > 1 else 0)):
            yield _without_field(draft, struct, position)


def _without_field(draft: Program, struct: Struct, position: int) -> Program:
    def change(_: object, new: object) -> object:
        match new:
            case Struct(struct.name):
                return replace(struct, fields=without(struct.fields, position))
            case s.MakeStruct(arguments, StructType(struct.name)):
                return replace(new, arguments=without(arguments, position))
            case s.Member(base, name, type_) if name == struct.fields[position].name:
                if isinstance(base.type, StructType) and base.type.name == struct.name:
                    return hole(type_)
        return new

    return transform(draft, change)


def drop_elements(draft: Program) -> Iterator[Program]:
    """From tuples of three or more."""
    for type_ in types_in(draft):
        if isinstance(type_, TupleType) and len(type_.elements) > 2:
            yield from (_without_element(draft, type_, position) for position in range(len(type_.elements)))


def _without_element(draft: Program, tuple_: TupleType, position: int) -> Program:
    def change(old: object, new: Any) -> object:
        match old:
            case TupleType() if old == tuple_:
                return TupleType(without(tuple_.elements, position))
            case s.MakeTuple(_, type_) if type_ == tuple_:
                return replace(new, elements=without(new.elements, position))
            case s.Element(base, at) if base.type == tuple_:
                return hole(new.type) if at == position else replace(new, position=at - (at > position))
            case s.Destructure(names, _, value) if value.type == tuple_:
                return replace(new, names=without(names, position))
        return new

    return transform(draft, change)


def simplify_fields(draft: Program) -> Iterator[Program]:
    """A field becomes a plain `var`, or a Double, with holes for its values."""
    for struct in draft.structs:
        for field in struct.fields:
            yield _with_field(draft, struct, field, Field(field.name, field.type))
            yield _with_field(draft, struct, field, replace(field, type=DOUBLE))


def _with_field(draft: Program, struct: Struct, old: Field, field: Field) -> Program:
    retyped = struct.position(old.name) if field.type != old.type else None

    def change(_: object, new: object) -> object:
        match new:
            case Struct(struct.name):
                return replace(struct, fields=tuple(field if each is old else each for each in struct.fields))
            case s.MakeStruct(arguments, StructType(struct.name)):
                values = (hole(field.type) if at == retyped else each for at, each in enumerate(arguments))
                return replace(new, arguments=tuple(values))
        return new

    return transform(draft, change)
