"""The parts of structs, tuples and arrays."""

from collections.abc import Sequence

from fuzz.generate.draft import Draft
from fuzz.generate.nodes import whole
from fuzz.generate.scope import T
from oracles.language.program import Field
from oracles.language.syntax import Element, Expression, MakeArray, MakeStruct, MakeTuple, Member, Subscript
from oracles.language.types import ArrayType, StructType, TupleType, Type

Aggregate = ArrayType | StructType | TupleType


def field_type(field: Field, owner: StructType) -> Type:
    return owner.arguments[0] if field.type is T else field.type


def is_class(draft: Draft, type_: Type) -> bool:
    return isinstance(type_, StructType) and draft.structs[type_.name].is_class


def part_types(draft: Draft, type_: Type) -> Sequence[Type]:
    """The types of the parts that carry a derivative."""
    if isinstance(type_, StructType):
        return [field_type(field, type_) for field in draft.structs[type_.name].fields if not field.no_derivative]
    if isinstance(type_, ArrayType):
        return (type_.element,)
    return type_.elements if isinstance(type_, TupleType) else ()


def parts(draft: Draft, value: Expression) -> list[Expression]:
    """All its fields or tuple elements, or the elements that every array has."""
    type_ = value.type
    if isinstance(type_, StructType):
        return [Member(value, field.name, field_type(field, type_)) for field in draft.structs[type_.name].fields]
    if isinstance(type_, ArrayType):
        return [Subscript(value, whole(index), type_.element) for index in range(draft.shortest_array)]
    assert isinstance(type_, TupleType)
    return [Element(value, position, element) for position, element in enumerate(type_.elements)]


def varying_parts(draft: Draft, value: Expression) -> list[Expression]:
    if isinstance(value.type, StructType):
        fields = draft.structs[value.type.name].fields
        return [Member(value, each.name, field_type(each, value.type)) for each in fields if not each.no_derivative]
    return parts(draft, value)


def lead_parts(draft: Draft, value: Expression) -> list[Expression]:
    """The parts that must be read for the whole to count as read."""
    if isinstance(value.type, StructType):
        leads = draft.lead_fields[value.type.name]
        fields = draft.structs[value.type.name].fields
        return [Member(value, each.name, field_type(each, value.type)) for each in fields if each.name in leads]
    return parts(draft, value)


def assemble(type_: Aggregate, values: Sequence[Expression]) -> Expression:
    if isinstance(type_, StructType):
        return MakeStruct(tuple(values), type_)
    return MakeArray(tuple(values), type_) if isinstance(type_, ArrayType) else MakeTuple(tuple(values), type_)


def mentions_parameter(type_: Type) -> bool:
    if isinstance(type_, StructType):
        return T in type_.arguments
    if isinstance(type_, TupleType):
        return any(mentions_parameter(element) for element in type_.elements)
    return mentions_parameter(type_.element) if isinstance(type_, ArrayType) else type_ is T


def leaf_count(draft: Draft, type_: Type) -> int:
    """How many differentiable numbers it holds, at least."""
    if not isinstance(type_, Aggregate):
        return 1
    copies = draft.shortest_array if isinstance(type_, ArrayType) else 1
    return copies * sum(leaf_count(draft, part) for part in part_types(draft, type_))
