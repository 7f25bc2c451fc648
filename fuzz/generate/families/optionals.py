"""Optionals. One may be nil, so no other rule sees it: each is made here, kept for a while, and unwrapped here."""

from collections.abc import Callable
from dataclasses import replace

from fuzz.generate.blocks import fill, leave, nested_block
from fuzz.generate.families.branches import rejoin
from fuzz.generate.families.calls import free_function, more_types
from fuzz.generate.families.jumps import exit_under_condition
from fuzz.generate.families.loops import can_loop, for_loop, loop_body
from fuzz.generate.functions import call, can_define, define, name_parameters
from fuzz.generate.nodes import whole
from fuzz.generate.palette import differentiable_type
from fuzz.generate.rules import statement_rule
from fuzz.generate.scope import Binding, Scope
from fuzz.generate.shapes import varying_parts
from fuzz.generate.values import condition, leaf, literal, operand, value
from fuzz.generate.writes import accumulate, declare, ensure_accumulator, keep
from oracles.language.program import Parameter
from oracles.language.switches import breaks
from oracles.language.syntax import (
    Assign,
    Block,
    Call,
    Chain,
    Coalesce,
    Continue,
    Declare,
    Expression,
    Guard,
    If,
    MakeArray,
    MakeOptional,
    Member,
    Operation,
    Return,
    Statement,
    Subscript,
    Switch,
    Ternary,
    Variable,
    While,
)
from oracles.language.types import BOOL, ArrayType, OptionalType, StructType, Type
from oracles.language.walk import blocks, map_children


def _some(wrapped: Expression) -> MakeOptional:
    return MakeOptional((wrapped,), OptionalType(wrapped.type))


def _nil(type_: Type) -> MakeOptional:
    return MakeOptional((), OptionalType(type_))


def hold(scope: Scope, optional: Expression, mutable: bool = False) -> Variable:
    variable = scope.fresh("o", optional.type)
    scope.emit(Declare(variable.name, variable.type, mutable, optional))
    return variable


def _wrapped(optional: Expression) -> Type:
    assert isinstance(optional.type, OptionalType)
    return optional.type.wrapped


def _perhaps(scope: Scope, type_: Type) -> Expression:
    if not scope.has("ternary") or scope.flip():
        return _some(value(scope, type_, 1))
    test, before = condition(scope, 0), scope.unread.copy()
    wrapped = value(scope, type_, 1)
    if isinstance(wrapped, Ternary):  # Swift refuses one inside the other, where the type is generic
        wrapped = hold(scope, wrapped)
    chosen = Ternary(test, _some(wrapped), _nil(type_), OptionalType(type_))
    rejoin(scope, before)
    return chosen


@statement_rule("optional", room=3, nests=True)
def wrapped_value(scope: Scope) -> bool:
    ensure_accumulator(scope)
    made = _perhaps(scope, differentiable_type(scope))
    variable = hold(scope, made)
    if scope.has("array") and scope.maybe("optional-in-aggregate"):
        array = hold(scope, MakeArray((_nil(_wrapped(made)), variable), ArrayType(made.type)))
        variable = hold(scope, Subscript(array, whole(1), made.type))
    _meanwhile(scope)
    if isinstance(made, MakeOptional) and scope.flip():
        declare(scope, Operation("unwrap", (variable,), _wrapped(variable)))
    else:
        unwrap(scope, variable)
    return True


@statement_rule("optional", room=5, nests=True)
def optional_set_later(scope: Scope) -> bool:
    """`var o: T? = nil`, and then a branch or a loop that may give it a value."""
    in_loop = scope.has("for") and can_loop(scope) and scope.flip()
    if not in_loop and not scope.has("if"):
        return False
    ensure_accumulator(scope)
    variable = hold(scope, _nil(differentiable_type(scope)), mutable=True)

    def set_it() -> None:
        if in_loop and scope.flip():  # it carries a value from one trip to the next
            unwrap(scope, variable)
        scope.emit(Assign(variable, _some(value(scope, _wrapped(variable), 1))))
        scope.writes += 1

    if in_loop:
        for_loop(scope, set_it)
    else:
        test, before = condition(scope), scope.unread.copy()
        scope.emit(If(test, nested_block(scope, set_it)))
        rejoin(scope, before)
    unwrap(scope, variable)
    return True


@statement_rule("optional", room=5, nests=True)
def changed_in_place(scope: Scope) -> bool:
    """`o! += x`, and its kin."""
    ensure_accumulator(scope)
    type_ = differentiable_type(scope)
    variable = hold(scope, _some(value(scope, type_, 1)), mutable=True)
    _meanwhile(scope)

    def change() -> None:
        accumulate(scope, Operation("unwrap", (variable,), type_), [leaf(scope, type_)])
        scope.mark_read(variable)

    if scope.has("for") and can_loop(scope) and scope.flip():
        for_loop(scope, change)
    else:
        change()
    unwrap(scope, variable)
    return True


@statement_rule("optional", "while", room=5, nests=True)
def drain(scope: Scope) -> bool:
    """`while let`. The body's first statement empties the Optional, so it runs once at most."""
    if not can_loop(scope):
        return False
    ensure_accumulator(scope)
    variable = hold(scope, _perhaps(scope, differentiable_type(scope)), mutable=True)
    bound = scope.fresh("v", _wrapped(variable))

    def opening() -> None:
        scope.emit(Assign(variable, _nil(bound.type)))
        _bind(scope, bound)

    scope.emit(While(variable, *loop_body(scope, opening), bound.name))
    return True


@statement_rule("optional", "call", "early-return", room=6, nests=True)
def optional_result(scope: Scope) -> bool:
    if scope.generic or not can_define(scope):
        return False
    ensure_accumulator(scope)
    type_ = differentiable_type(scope)
    head = free_function(scope, name_parameters(scope, more_types(scope, [type_])), type_)

    def opening(inner: Scope) -> None:
        exit_under_condition(inner, lambda: inner.emit(Return(_nil(type_))))

    callee = define(scope, head, opening)
    scope.draft.callees.pop()
    scope.draft.functions[-1] = replace(
        callee.function, result=OptionalType(type_), body=_wrapping(callee.function.body)
    )
    unwrap(scope, hold(scope, replace(call(scope, callee), type=OptionalType(type_))))
    return True


def _wrapping(block: Block) -> Block:
    def wrapped(statement: Statement) -> Statement:
        if isinstance(statement, Return) and statement.value and not isinstance(statement.value, MakeOptional):
            return Return(_some(statement.value))
        return map_children(statement, lambda each: each, _wrapping) if blocks(statement) else statement

    return tuple(map(wrapped, block))


@statement_rule("optional", "call", room=6)
def optional_parameter(scope: Scope) -> bool:
    if scope.generic or not can_define(scope):
        return False
    given = _perhaps(scope, differentiable_type(scope))
    optional = Variable("p0", given.type)

    def opening(inner: Scope) -> None:
        ensure_accumulator(inner)
        unwrap(inner, optional)

    head = free_function(scope, name_parameters(scope, more_types(scope, [scope.number])), scope.number)
    callee = define(scope, head, opening)
    scope.draft.callees.pop()
    made, at = call(scope, callee), scope.choices.below(len(head.parameters) + 1)
    position = scope.draft.functions.index(callee.function)
    parameters = (*head.parameters[:at], Parameter(optional.name, optional.type), *head.parameters[at:])
    scope.draft.functions[position] = replace(callee.function, parameters=parameters)
    keep(scope, Call(made.function, (), (*made.arguments[:at], given, *made.arguments[at:]), made.type))
    return True


def _meanwhile(scope: Scope) -> None:
    """Other statements, so that the Optional lives across their edges."""
    if scope.maybe("optional-waits"):
        limit, scope.limit = scope.limit, min(scope.limit, scope.draft.statements + 1)
        fill(scope)
        scope.limit = limit


def _bind(scope: Scope, variable: Variable) -> None:
    scope.bind(Binding(variable))
    scope.unread.append(variable)


def unwrap(scope: Scope, optional: Variable) -> None:
    """In one of the ways that are safe for nil. The caller has called `ensure_accumulator`."""
    type_ = _wrapped(optional)
    can_leave = bool(scope.loops and scope.has("continue")) or (scope.call_depth > 0 and scope.has("early-return"))
    ways: dict[str, tuple[bool, Callable[[Scope, Variable], None]]] = {
        "if-let": (scope.has("if"), _if_let),
        "guard-let": (scope.has("guard") and can_leave, _guard_let),
        "test-for-nil": (scope.has("ternary"), _tested),
        "coalescing": (not scope.generic, _coalesced),
        "optional-chain": (not scope.generic and isinstance(type_, StructType), _chained),
    }
    if usable := [name for name, (applies, _) in ways.items() if applies]:
        ways[scope.choose(usable)][1](scope, optional)


def _if_let(scope: Scope, optional: Variable) -> None:
    bound, before = scope.fresh("v", _wrapped(optional)), scope.unread.copy()
    then = nested_block(scope, lambda: _bind(scope, bound))
    rejoin(scope, before)
    otherwise = nested_block(scope) if scope.room > 0 and scope.maybe("else") else ()
    switch = (
        Switch.ON_VALUE
        if scope.has("switch") and not breaks(then + otherwise) and scope.maybe("switch-on-optional")
        else None
    )
    scope.emit(If(optional, then, otherwise, bound.name, switch))


def _guard_let(scope: Scope, optional: Variable) -> None:
    with scope.peeking(), scope.nested(0) as block:
        if scope.loops and scope.has("continue"):
            scope.emit(Continue())
        else:
            leave(scope)
    bound = scope.fresh("v", _wrapped(optional))
    scope.emit(Guard(optional, tuple(block), bound.name))
    _bind(scope, bound)


def _tested(scope: Scope, optional: Variable) -> None:
    type_ = _wrapped(optional)
    with scope.peeking():
        other = operand(scope, type_)
    test = Operation("has_value", (optional,), BOOL)
    declare(scope, Ternary(test, Operation("unwrap", (optional,), type_), other, type_))


def _coalesced(scope: Scope, optional: Expression) -> None:
    """Swift takes only a constant after `??`."""
    declare(scope, Coalesce(optional, literal(scope, _wrapped(optional)), _wrapped(optional)))


def _chained(scope: Scope, optional: Variable) -> None:
    field = scope.choices.pick(varying_parts(scope.draft, Variable("", _wrapped(optional))))
    assert isinstance(field, Member)
    _coalesced(scope, Chain(optional, field.name, OptionalType(field.type)))
