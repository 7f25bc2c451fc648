"""Passes that change a type throughout the program and its points."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fuzz.reduce.editing import hole, transform, types_in, without
from oracles.language import syntax as s
from oracles.language.builtins import LANEWISE
from oracles.language.features import STORAGES
from oracles.language.program import Conformance, Field, Program, Struct
from oracles.language.rules import same_head
from oracles.language.types import (
    BOOL,
    DOUBLE,
    FLOAT,
    INT,
    ArrayType,
    FunctionType,
    OptionalType,
    StructType,
    TrackedType,
    TupleType,
    Type,
    VectorType,
)
from oracles.language.walk import children


def collapse_types(draft: Program) -> Iterator[Program]:
    """Float becomes Double, and a box, an array, an Optional, a tuple or a struct becomes a thing that it holds."""
    for type_ in types_in(draft):
        yield from collapsed(draft, type_)
        if isinstance(type_, FunctionType) and type_.throws:
            yield transform(draft, _without_errors)


def _without_errors(_: object, new: object) -> object:
    return FunctionType(new.parameters, new.result) if isinstance(new, FunctionType) and new.throws else new


def collapsed(draft: Program, type_: Type) -> Iterator[Program]:
    return (_Collapse(draft, type_, position).apply() for position in range(len(_parts(type_, draft))))


def _parts(type_: Type, draft: Program) -> tuple[Type, ...]:
    match type_:
        case TrackedType(part) | ArrayType(part) | VectorType(part) | OptionalType(part):
            return (part,)
        case TupleType(elements):
            return elements
        case StructType():
            return draft.field_types(type_)
    return (DOUBLE,) if type_ == FLOAT else ()


class _Collapse:
    """A generic struct collapses whatever its arguments are."""

    def __init__(self, draft: Program, whole: Type, position: int) -> None:
        self._draft, self._whole, self._position = draft, whole, position

    def apply(self) -> Program:
        draft = transform(self._draft, self._change)
        distinct: dict[tuple[Type, str], Conformance] = {}
        for each in draft.conformances:
            distinct.setdefault((each.type, each.protocol), each)
        return replace(draft, conformances=tuple(distinct.values()))

    def _is_whole(self, type_: Type) -> bool:
        return same_head(type_, self._whole)

    def _change(self, old: Any, new: Any) -> object:
        is_whole, position = self._is_whole, self._position
        match old:
            case _ if is_whole(old):
                return _parts(new, self._draft)[position]
            case s.MakeTuple(parts) | s.MakeArray(parts) | s.MakeOptional(parts) | s.MakeStruct(parts) if is_whole(
                old.type
            ):
                return children(new)[position] if parts else hole(new.type)
            case s.Member(base) | s.Element(base) | s.Subscript(base) if is_whole(base.type):
                return new.base if new.type == new.base.type else hole(new.type)
            case s.Operation("convert", _) if new.arguments[0].type == new.type:
                return new.arguments[0]
            case s.Operation(primitive, (first, *_)) if is_whole(old.type) or is_whole(first.type):
                return self._operation(primitive, new)
            case s.Builtin(_, (first, *_)) if is_whole(old.type) or is_whole(first.type):
                return _on_one_element(new)
            case s.Coalesce(value) if is_whole(value.type):
                return new.value
            case s.Attempt(_, False) if is_whole(old.type):
                return replace(new, forced=True)
            case s.Chain(value, name) if is_whole(value.type) or is_whole(old.type):
                whole = (
                    new.value
                    if is_whole(value.type)
                    else s.Operation("unwrap", (new.value,), new.value.type.wrapped)
                )
                member = s.Member(whole, name, new.type if is_whole(old.type) else new.type.wrapped)
                return member if is_whole(old.type) else s.MakeOptional((member,), new.type)
            case s.If(value, binds=str(name)) if is_whole(value.type):
                bound = s.Declare(name, new.condition.type, False, new.condition)
                return s.If(s.Literal(True, BOOL), (bound, *new.then), new.otherwise)
            case s.Guard(value, binds=str(name)) if is_whole(value.type):
                return s.Declare(name, new.condition.type, False, new.condition)
            case s.Append(place) if is_whole(place.type):
                return s.Assign(new.place, new.value)
            case s.Assign(place, _, "concatenate") if is_whole(place.type):
                return replace(new, primitive="add")
            case s.Destructure(names, mutable, value) if is_whole(value.type):
                kept = names[position]
                return s.Declare(kept, new.value.type, mutable, new.value) if kept else s.Evaluate(new.value)
        return new

    def _operation(self, primitive: str, new: s.Operation) -> s.Expression:
        match primitive, self._whole:
            case "track" | "untrack", TrackedType():
                return new.arguments[0]
            case "unwrap", OptionalType():
                return new.arguments[0]
            case "has_value", OptionalType():
                return s.Literal(True, BOOL)
            case "count" | "is_empty", ArrayType() if not isinstance(new.arguments[0].type, ArrayType):
                return s.Literal(1 if primitive == "count" else False, new.type)
            case "concatenate", ArrayType() if not isinstance(new.type, ArrayType):
                return replace(new, primitive="add")
        return new


def _on_one_element(use: s.Builtin) -> s.Expression:
    match use.builtin, use.arguments:
        case "map", (element, function):
            return s.ValueCall(function, (element,), use.type)
        case "reduce", (element, start, function):
            return s.ValueCall(function, (start, element), use.type)
        case name, operands if name in LANEWISE:
            return s.Operation(LANEWISE[name], operands, use.type)
    return use.arguments[0]


def drop_fields(draft: Program) -> Iterator[Program]:
    for struct in draft.structs:
        for position in reversed(range(len(struct.fields) if len(struct.fields) > 1 else 0)):
            yield without_field(draft, struct, position)


def without_field(draft: Program, struct: Struct, position: int) -> Program:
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
    """A field becomes a plain `var`, an Int or a Double, with holes for its values."""
    for struct in draft.structs:
        for field in struct.fields:
            yield _with_field(draft, struct, field, Field(field.name, field.type))
            yield from (_with_field(draft, struct, field, Field(field.name, each)) for each in (INT, DOUBLE))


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


def simplify_storage(draft: Program) -> Iterator[Program]:
    return (replace(draft, storage=each) for each in STORAGES if draft.storage not in (None, each))
