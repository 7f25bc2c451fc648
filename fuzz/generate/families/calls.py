"""Free functions: with plain and `inout` parameters, recursive ones, and calls of those that exist."""

from fuzz.generate.blocks import leave
from fuzz.generate.draft import Callee
from fuzz.generate.families.loops import can_loop
from fuzz.generate.functions import (
    call,
    can_call,
    can_define,
    define,
    emit_call,
    name_parameters,
    steering_types,
)
from fuzz.generate.nodes import compare, operate, whole
from fuzz.generate.palette import any_type, satisfies, type_argument, waiting_type
from fuzz.generate.rules import Sort, statement_rule, value_rule
from fuzz.generate.scope import Scope, T
from fuzz.generate.values import value
from fuzz.generate.writes import keep, places_in, writable
from oracles.language.program import Function, Parameter
from oracles.language.syntax import Call, Expression, If, Variable
from oracles.language.types import INT, VOID, Type


def free_function(scope: Scope, parameters: tuple[Parameter, ...], result: Type) -> Function:
    name = scope.draft.function_name("f")
    return Function(name, name, parameters, result, ())


def more_types(scope: Scope, types: list[Type]) -> list[Type]:
    """These and some more, for the parameters of a function."""
    types = [*types, *steering_types(scope)]
    while len(types) < scope.bounds.parameters - 1 and scope.maybe("one-more-parameter"):
        types.append(waiting_type(scope))
    return types


@statement_rule("call", room=2)
def new_function(scope: Scope) -> bool:
    if scope.generic or not can_define(scope):
        return False
    parameters = name_parameters(scope, more_types(scope, [waiting_type(scope)]))
    return emit_call(scope, define(scope, free_function(scope, parameters, any_type(scope))))


@statement_rule("inout", room=3)
def new_inout_function(scope: Scope) -> bool:
    if scope.generic or not can_define(scope):
        return False
    known = [place.type for variable in writable(scope) for place in places_in(scope, variable)]
    written = [
        scope.choices.pick(known) if known else any_type(scope) for _ in range(1 + scope.maybe("second-inout"))
    ]
    parameters = name_parameters(scope, more_types(scope, written), inout=len(written))
    result = any_type(scope) if scope.maybe("inout-with-result") else VOID
    return emit_call(scope, define(scope, free_function(scope, parameters, result)))


@statement_rule("recursion", room=6)
def new_recursive_function(scope: Scope) -> bool:
    """It counts an Int down, and calls itself once per level."""
    if scope.generic or not can_define(scope) or not can_loop(scope):
        return False
    type_ = waiting_type(scope)
    head = free_function(scope, (Parameter("p1", type_), Parameter("p2", INT, "depth")), type_)
    depth = Variable("p2", INT)

    def opening(inner: Scope) -> None:
        inner.outer_loops += 1
        with inner.peeking(), inner.nested(0) as base:
            leave(inner)
        inner.emit(If(compare("le", depth, whole(0)), tuple(base)))
        keep(inner, Call(head.key, (), (value(inner, type_, 1), operate("sub", depth, whole(1))), type_))

    return emit_call(scope, define(scope, head, opening))


@statement_rule("call")
def call_again(scope: Scope) -> bool:
    """A generic function is likely to get another type this time."""
    callees = [each for each in scope.draft.callees if can_call(scope, each) and _fits(scope, each)]
    if not callees:
        return False
    callee = scope.choices.pick(callees)
    generics = callee.function.generics
    return emit_call(scope, callee, type_argument(scope, generics[0]) if generics else None)


def _fits(scope: Scope, callee: Callee) -> bool:
    """Generic code calls generic code, at its own type parameter."""
    generics = callee.function.generics
    return not scope.generic or (bool(generics) and satisfies(scope, T, generics[0]))


@value_rule(Sort.REAL, Sort.TRACKED, Sort.PARAMETER, Sort.ARRAY, Sort.RECORD, needs=("call",))
def nested_call(scope: Scope, type_: Type, depth: int) -> Expression | None:
    if scope.open_calls:
        return None
    callees = [
        each
        for each in scope.draft.callees
        if _gives(scope, each.function, type_) and can_call(scope, each) and _fits(scope, each)
    ]
    if not callees:
        return None
    callee = scope.choices.pick(callees)
    generics = callee.function.generics
    return call(scope, callee, type_argument(scope, generics[0], type_) if generics else None)


def _gives(scope: Scope, function: Function, type_: Type) -> bool:
    fits = (
        function.result is T and satisfies(scope, type_, function.generics[0])
        if function.generics
        else function.result == type_
    )
    return fits and not any(parameter.inout for parameter in function.parameters)
