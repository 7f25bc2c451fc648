"""Declaring variables, and writing to them so that the old value still counts."""

from dataclasses import replace
from math import inf

from fuzz.generate.blending import blend, can_blend, join
from fuzz.generate.magnitudes import magnitude
from fuzz.generate.nodes import is_numeric, operate
from fuzz.generate.protocols import ABSORB, call_requirement, offers
from fuzz.generate.reads import last_index
from fuzz.generate.scope import Binding, Scope
from fuzz.generate.shapes import Aggregate, is_class, lead_parts, mentions_parameter, varying_parts
from fuzz.generate.values import constant, leaf
from oracles.language.syntax import (
    Append,
    Assign,
    Declare,
    Destructure,
    Evaluate,
    Expression,
    Operation,
    Subscript,
    Ternary,
    Variable,
)
from oracles.language.types import INT, ArrayType, StructType, TupleType, Type

_COMPOUND = ("add", "sub", "mul", "div", "concatenate")


def declare(scope: Scope, value: Expression, mutable: bool = False, spelled: Type | None = None) -> Variable:
    """`spelled` is the value's type with other labels."""
    variable = scope.fresh("v", spelled or value.type)
    if isinstance(value, Ternary) and not scope.may_throw and scope.maybe("if-expression"):
        value = replace(value, as_if=True)
    scope.emit(Declare(variable.name, variable.type, mutable, value))
    scope.bind(
        Binding(variable, inf if mutable else magnitude(scope, value), writable=mutable, immutable=not mutable)
    )
    scope.mark_unread(variable)
    return variable


def keep(scope: Scope, result: Expression) -> None:
    """Declare a variable for it, or one for each element of a tuple."""
    if not isinstance(result.type, TupleType) or not scope.maybe("destructure"):
        declare(scope, result, mutable=scope.maybe("mutable"))
        return
    variables = [scope.fresh("v", element) for element in result.type.elements]
    dropped = scope.choices.pick(variables) if scope.maybe("unread-element") else None
    mutable = scope.maybe("mutable")
    scope.emit(Destructure(tuple(None if each is dropped else each.name for each in variables), mutable, result))
    for variable in variables:
        if variable is not dropped:
            scope.bind(Binding(variable, writable=mutable))
            scope.unread.append(variable)


def declare_accumulator(scope: Scope, type_: Type) -> Variable:
    start = constant(scope, type_) if scope.maybe("constant-start") else leaf(scope, type_)
    return declare(scope, start, mutable=True, spelled=type_)


def writable(scope: Scope) -> list[Variable]:
    return [each.variable for each in scope.bindings.values() if each.writable]


def places_in(scope: Scope, place: Expression) -> list[Expression]:
    """The place and all those inside it. An array's elements are not, nor the fields of a shared instance."""
    if not isinstance(place.type, StructType | TupleType) or is_class(scope.draft, place.type):
        return [place]
    return [place, *(each for part in varying_parts(scope.draft, place) for each in places_in(scope, part))]


def ensure_accumulator(scope: Scope) -> None:
    """A nested block needs a variable outside it to leave its results in."""
    if not any(can_blend(scope, scope.number, variable.type) for variable in writable(scope)):
        declare_accumulator(scope, scope.number)


def assign(scope: Scope, place: Expression, value: Expression) -> None:
    if value == place:  # Swift refuses `a = a`
        return
    if (
        isinstance(value, Operation)
        and value.primitive in _COMPOUND
        and value.arguments[0] == place
        and scope.has("compound-assignment")
        and scope.maybe("compound-assignment")
    ):
        scope.emit(Assign(place, value.arguments[1], value.primitive))
    else:
        scope.emit(Assign(place, value))
    if place.type is not INT:  # a counter: it has no derivative to lose
        scope.mark_written(place)


def append(scope: Scope, array: Expression, element: Expression) -> None:
    scope.emit(Append(array, element))
    scope.mark_written(
        Subscript(array, last_index(array), element.type) if scope.has("without-derivative") else array
    )


def accumulate(scope: Scope, place: Expression, sources: list[Expression]) -> None:
    """Make the place depend on the sources as well as on its old value."""
    type_ = place.type
    if isinstance(type_, StructType | TupleType) and not is_class(scope.draft, type_):
        options = lead_parts(scope.draft, place)
        generic = any(mentions_parameter(source.type) for source in sources)
        accumulate(
            scope,
            scope.choices.pick([p for p in options if mentions_parameter(p.type) == generic] or options),
            sources,
        )
    elif isinstance(type_, ArrayType) and scope.has("array-append") and scope.maybe("accumulate-by-append"):
        append(scope, place, blend(scope, type_.element, sources))
    elif isinstance(type_, Aggregate):
        assign(scope, place, blend(scope, type_, [place, *sources]))
    elif not is_numeric(type_) and offers(scope, ABSORB) and scope.flip():
        scope.emit(Evaluate(call_requirement(scope.draft, ABSORB, place, blend(scope, type_, sources))))
        scope.mark_written(place)
    else:
        assign(scope, place, join(scope, place, blend(scope, type_, sources)))


def step(scope: Scope, counter: Variable, amount: Expression) -> None:
    assign(scope, counter, operate("add", counter, amount))
