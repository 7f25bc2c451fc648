"""Growing arrays and walking over them. Literals are in `aggregates`, and reads in `fuzz.generate.reads`."""

from fuzz.generate.families.loops import can_loop, declare_counter, for_loop, loop_body
from fuzz.generate.nodes import compare, count_of, operate, root, whole
from fuzz.generate.palette import element_type
from fuzz.generate.reads import last_index
from fuzz.generate.rules import Sort, statement_rule, value_rule
from fuzz.generate.scope import Binding, Scope
from fuzz.generate.values import construct, leaf, operand, value
from fuzz.generate.writes import append, assign, declare, ensure_accumulator, places_in, step, writable
from oracles.language.syntax import (
    Append,
    Assign,
    Declare,
    Expression,
    For,
    MakeArray,
    Operation,
    Subscript,
    Ternary,
    Variable,
    While,
)
from oracles.language.types import BOOL, INT, ArrayType, Type


def _short_array(scope: Scope, type_: ArrayType) -> Expression:
    """A literal, or a constant that is one: with it as one operand, `+` in a loop cannot double a length."""
    short = [
        each.variable
        for each in scope.bindings.values()
        if each.variable.type == type_ and each.magnitude <= scope.bounds.largest_factor
    ]
    return scope.choices.pick(short) if short and scope.flip() else construct(scope, type_, operand)


@value_rule(Sort.ARRAY, needs=("array-concatenate",))
def concatenation(scope: Scope, type_: Type, depth: int) -> Expression:
    assert isinstance(type_, ArrayType)
    first = leaf(scope, type_)
    with scope.peeking():
        second = _short_array(scope, type_)
    return operate("concatenate", *((second, first) if scope.maybe("prepend") else (first, second)))


def _growing_place(scope: Scope) -> tuple[Expression, ArrayType]:
    places = [
        place for each in writable(scope) for place in places_in(scope, each) if isinstance(place.type, ArrayType)
    ]
    place = (
        scope.choices.pick(places) if places else declare(scope, leaf(scope, ArrayType(element_type(scope))), True)
    )
    assert isinstance(place.type, ArrayType)
    return place, place.type


@statement_rule("array-append", room=2)
def append_element(scope: Scope) -> bool:
    place, type_ = _growing_place(scope)
    append(scope, place, operand(scope, type_.element, 1))
    return True


@statement_rule("array-concatenate", room=2)
def extend(scope: Scope) -> bool:
    place, type_ = _growing_place(scope)
    with scope.peeking():
        tail = _short_array(scope, type_)
    assign(scope, place, operate("concatenate", place, tail))
    return True


@statement_rule("array-write", room=2)
def write_element(scope: Scope) -> bool:
    place, type_ = _growing_place(scope)
    element = Subscript(place, whole(scope.choices.below(scope.draft.shortest_array)), type_.element)
    assign(scope, element, operand(scope, type_.element, 1))
    return True


@statement_rule("array-write", "for", "without-derivative", room=3, nests=True)
def shift(scope: Scope) -> bool:
    """Each element moves one place down, or up."""
    if not can_loop(scope):
        return False
    place, type_ = _growing_place(scope)
    index = scope.fresh("i", INT)
    here, beside = (Subscript(place, each, type_.element) for each in (index, operate("add", index, whole(1))))
    is_down = scope.flip()
    with scope.nested(1) as body:
        scope.emit(Assign(here, beside) if is_down else Assign(beside, here))
    if is_down:
        scope.emit(For(index.name, whole(0), last_index(place), tuple(body)))
    else:
        scope.emit(For(index.name, operate("sub", last_index(place), whole(1)), whole(0), tuple(body), True, -1))
    scope.mark_written(place)
    return True


def _can_walk(scope: Scope) -> bool:
    return can_loop(scope) and (scope.has("while") or (scope.has("for") and scope.has("without-derivative")))


@statement_rule("array", room=3, nests=True)
def walk(scope: Scope) -> bool:
    waiting = [variable for variable in map(root, scope.unread) if isinstance(variable.type, ArrayType)]
    if not waiting or not _can_walk(scope):
        return False
    _walk(scope, scope.choices.pick(waiting))
    return True


def _walk(scope: Scope, array: Variable) -> None:
    """A loop over all the elements. The array is not written meanwhile, so that it ends and stays in range."""
    assert isinstance(array.type, ArrayType)
    element = array.type.element
    binding = scope.bindings.pop(array.name, None)
    scope.mark_read(array)
    if binding:
        scope.bind(Binding(array, binding.magnitude))
    ensure_accumulator(scope)
    by_for = (
        scope.has("for")
        and scope.has("without-derivative")
        and not (scope.has("while") and scope.maybe("walk-by-while"))
    )
    index = scope.fresh("i", INT) if by_for else declare_counter(scope, whole(0))

    def opening() -> None:
        declare(scope, Subscript(array, index, element))
        if not by_for:
            step(scope, index, whole(1))

    body, label = loop_body(scope, opening)
    if by_for:
        scope.emit(For(index.name, whole(0), operate("without_derivative", count_of(array)), body, label=label))
    else:
        scope.emit(While(compare("lt", index, count_of(array)), body, label))
    if binding:
        scope.bind(binding)


@statement_rule("array-append", "for", room=6, nests=True)
def collect(scope: Scope) -> bool:
    """Fill an empty array in a loop. It may stay empty, so no other rule gets to see it."""
    if not can_loop(scope) or not (_can_walk(scope) or scope.has("ternary")):
        return False
    type_ = ArrayType(element_type(scope))
    ensure_accumulator(scope)
    array = scope.fresh("v", type_)
    scope.emit(Declare(array.name, type_, True, MakeArray((), type_)))
    for_loop(scope, lambda: scope.emit(Append(array, value(scope, type_.element, 1))))
    if _can_walk(scope):
        _walk(scope, array)
    else:
        is_empty = Operation("is_empty", (array,), BOOL)
        first = Subscript(array, whole(0), type_.element)
        declare(scope, Ternary(is_empty, leaf(scope, first.type), first, first.type))
    return True
