"""Reading and writing places. A write rebuilds the variable's value, from the inside out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Value
from fuzz.compiler.ir.types import Type, as_array, as_tuple
from fuzz.compiler.lower.body import Body
from fuzz.compiler.lower.optionals import unwrapped


class Observed(NamedTuple):
    """A field whose old value goes to the field before it."""

    position: int


# An element's position, an array's index, or None for the unwrapping of an Optional.
Accessor = int | Observed | Value | None


class Place(NamedTuple):
    variable: str
    accessors: tuple[Accessor, ...]
    type: Type


def update(body: Body, place: Place, change: Callable[[Value], Value]) -> None:
    """The parts round the place are moved, not copied, so that an array there can stay uniquely referenced."""
    body.variables[place.variable] = _updated(body, body.variables[place.variable], place.accessors, place, change)


def write(body: Body, place: Place, value: Value) -> None:
    if place.accessors:
        update(body, place, lambda _: value)
    else:
        body.variables[place.variable] = value  # it may have had no value yet


def take(body: Body, place: Place) -> Value:
    """Move the value out, for a callee to change. The caller writes one back."""
    if not place.accessors:
        return body.variables[place.variable]
    taken: list[Value] = []

    def leave_hole(value: Value) -> Value:
        taken.append(value)
        return body.emit(ops.UNDEFINED, [], value.type)

    if any(isinstance(each, Observed) for each in place.accessors):  # an observer sees one write, and no hole
        _updated(body, body.variables[place.variable], place.accessors, place, leave_hole)
    else:
        update(body, place, leave_hole)
    return taken[0]


def _updated(
    body: Body, whole: Value, accessors: Sequence[Accessor], place: Place, change: Callable[[Value], Value]
) -> Value:
    if not accessors:
        return change(whole)
    accessor, *inner = accessors
    if accessor is None:
        return body.emit(ops.ARRAY, [_updated(body, unwrapped(body, whole), inner, place, change)], whole.type)
    if isinstance(accessor, Value):
        element = body.emit(ops.ELEMENT, [whole, accessor], as_array(whole.type).element)
        changed = _updated(body, element, inner, place, change)
        return body.emit(ops.SET_ELEMENT, [whole, accessor, changed], whole.type)
    types = list(as_tuple(whole.type).elements)
    position = accessor.position if isinstance(accessor, Observed) else accessor
    if not inner:
        types[position] = place.type  # a stored function may have other conventions than the expression
    elements = body.emit_many(ops.DESTRUCTURE, [whole], types)
    if isinstance(accessor, Observed):
        elements[position - 1] = elements[position]
    elements[position] = _updated(body, elements[position], inner, place, change)
    return body.emit(ops.TUPLE, elements, whole.type)
