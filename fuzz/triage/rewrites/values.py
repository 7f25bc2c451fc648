"""Values, arrays and structs, spelled another way."""

from collections.abc import Iterator
from dataclasses import replace

from fuzz.reduce.editing import declared_by, fresh_names, transform
from fuzz.reduce.passes.generics import with_concrete_struct
from fuzz.triage.flow import written_places
from fuzz.triage.rewrites.control import runs_with_its_statement
from fuzz.triage.sites import Site
from oracles.language import syntax as s
from oracles.language.program import Program, Struct
from oracles.language.types import INT, ArrayType, StructType, parameters_in


def through_a_variable(site: Site) -> Iterator[Program]:
    is_written = site.parent is not None and site in written_places(site.parent)
    if site.varied and isinstance(site.node, s.Expression) and runs_with_its_statement(site) and not is_written:
        copy = s.Variable(next(fresh_names(site.program)), site.node.type)
        yield site.replaced(copy, before=(s.Declare(copy.name, copy.type, True, site.node),))


def let_as_var(site: Site) -> Iterator[Program]:
    """At a declaration, or at a use of what it declares."""
    top, name = [*site.and_around()][-1], getattr(site.node, "name", None)
    for each in top.and_below() if isinstance(site.node, s.Declare | s.Variable) and site.varied else ():
        if isinstance(each.node, s.Declare) and each.node.name == name and not each.node.mutable:
            yield each.replaced((replace(each.node, mutable=True),))


def plain_assignment(site: Site) -> Iterator[Program]:
    match site.node:
        case s.Assign(place, value, str(primitive)):
            yield site.replaced((s.Assign(place, s.Operation(primitive, (place, value), place.type)),))


def append_as_concatenation(site: Site) -> Iterator[Program]:
    match site.node:
        case s.Append(place, value):
            tail = s.MakeArray((value,), ArrayType(value.type))
            yield site.replaced((s.Assign(place, s.Operation("concatenate", (place, tail), place.type)),))


def array_by_appending(site: Site) -> Iterator[Program]:
    if not runs_with_its_statement(site):
        return
    fresh = fresh_names(site.program)
    match site.node:
        case s.MakeArray(elements, type_) if elements:
            array = s.Variable(next(fresh), type_)
            appends = (s.Append(array, each) for each in elements)
            yield site.replaced(
                array, before=(s.Declare(array.name, type_, True, s.MakeArray((), type_)), *appends)
            )


def concatenation_by_appending(site: Site) -> Iterator[Program]:
    if not runs_with_its_statement(site):
        return
    fresh = fresh_names(site.program)
    match site.node:
        case s.Operation("concatenate", (head, rest), ArrayType() as type_):
            array, tail, index = (s.Variable(next(fresh), each) for each in (type_, type_, INT))
            length = s.Operation("without_derivative", (s.Operation("count", (tail,), INT),), INT)
            loop = s.For(
                index.name, s.Literal(0, INT), length, (s.Append(array, s.Subscript(tail, index, type_.element)),)
            )
            starts = s.Declare(array.name, type_, True, head), s.Declare(tail.name, type_, False, rest)
            yield site.replaced(array, before=(*starts, loop))


def elements_one_by_one(site: Site) -> Iterator[Program]:
    if isinstance(pattern := site.node, s.Destructure):
        whole = s.Variable(next(fresh_names(site.program)), pattern.value.type)
        parts = (
            s.Declare(
                each.name, each.type, pattern.mutable, s.Element(whole, pattern.names.index(each.name), each.type)
            )
            for each in declared_by(pattern)
        )
        yield site.replaced((s.Declare(whole.name, whole.type, False, pattern.value), *parts))


def constant_fields_last(site: Site) -> Iterator[Program]:
    if not isinstance(type_ := getattr(site.node, "type", None), StructType):
        return
    varying = site.program.varying_fields(type_.name)
    order = sorted(range(len(varying)), key=lambda position: not varying[position])

    def change(_: object, new: object) -> object:
        match new:
            case Struct(type_.name, fields):
                return replace(new, fields=tuple(fields[each] for each in order))
            case s.MakeStruct(arguments, StructType(type_.name)):
                return replace(new, arguments=tuple(arguments[each] for each in order))
        return new

    if order != sorted(order):
        yield transform(site.program, change)


def concrete_struct(site: Site) -> Iterator[Program]:
    type_ = getattr(site.node, "type", None)
    if isinstance(type_, StructType) and type_.arguments and not parameters_in(type_):
        yield with_concrete_struct(site.program, type_)


def with_storage(storage: str, site: Site) -> Iterator[Program]:
    if site.program.storage not in (None, storage):
        yield replace(site.program, storage=storage)
