"""Values, arrays and structs, spelled another way."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from fuzz.reduce.drafts import DeadEndError
from fuzz.reduce.editing import declared_by, fresh_names, transform
from fuzz.reduce.passes.generics import with_concrete_struct
from fuzz.reduce.stand_ins import StandIns
from fuzz.triage.flow import written_places
from fuzz.triage.rewrites.control import runs_with_its_statement
from fuzz.triage.sites import Site
from oracles.language import syntax as s
from oracles.language.program import Program, Struct
from oracles.language.types import BOOL, INT, ArrayType, FunctionType, StructType, parameters_in

_MOST_SPELLED = 8  # elements of a literal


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


def varying_start(site: Site) -> Iterator[Program]:
    """At the declaration of a `var` that starts as a constant, or at a use of it."""
    top, name = [*site.and_around()][-1], getattr(site.node, "name", None)
    inputs = [s.Variable(each.name, each.type) for each in site.function.parameters]
    for each in top.and_below() if isinstance(site.node, s.Declare | s.Variable) else ():
        match each.node:
            case s.Declare(own, type_, True, start) if own == name and start and not each.varied:
                with suppress(DeadEndError):
                    never = s.Operation("lt", (s.Literal(1, INT), s.Literal(0, INT)), BOOL)
                    chosen = s.Ternary(never, StandIns(site.program).make(type_, inputs), start, type_)
                    yield each.replaced((replace(each.node, value=chosen),))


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
            loop = s.For(
                index.name,
                s.Literal(0, INT),
                _length(tail),
                (s.Append(array, s.Subscript(tail, index, type_.element)),),
            )
            starts = s.Declare(array.name, type_, True, head), s.Declare(tail.name, type_, False, rest)
            yield site.replaced(array, before=(*starts, loop))


def array_function_as_loop(site: Site) -> Iterator[Program]:
    use = site.node
    if not (isinstance(use, s.Builtin) and use.builtin in ("map", "reduce") and runs_with_its_statement(site)):
        return
    fresh = fresh_names(site.program)
    array, *start, function = saved = [s.Variable(next(fresh), each.type) for each in use.arguments]
    assert isinstance(array.type, ArrayType) and isinstance(function.type, FunctionType)
    result, index = s.Variable(next(fresh), use.type), s.Variable(next(fresh), INT)
    element = s.Subscript(array, index, array.type.element)
    call = s.ValueCall(function, (result, element) if start else (element,), function.type.result)
    first = start[0] if start else s.MakeArray((), ArrayType(call.type))
    before: s.Block = (
        *(s.Declare(each.name, each.type, False, value) for each, value in zip(saved, use.arguments, strict=True)),
        s.Declare(result.name, result.type, True, first),
        s.For(index.name, s.Literal(0, INT), _length(array), ((s.Assign if start else s.Append)(result, call),)),
    )
    yield site.replaced(result, before=before)


def repeats_as_literal(site: Site) -> Iterator[Program]:
    match site.node:
        case s.Builtin("repeating", (element, s.Literal(int(count))), ArrayType() as type_) if (
            count <= _MOST_SPELLED
        ):
            yield site.replaced(s.MakeArray((element,) * count, type_))


def _length(array: s.Expression) -> s.Expression:
    return s.Operation("without_derivative", (s.Operation("count", (array,), INT),), INT)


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
