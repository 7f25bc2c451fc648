"""Functions that throw, and the ways to call one."""

from dataclasses import replace

from fuzz.generate.blocks import fill, leave, nested_block
from fuzz.generate.draft import Callee
from fuzz.generate.families.branches import rejoin
from fuzz.generate.families.calls import free_function, more_types
from fuzz.generate.families.jumps import exit_under_condition
from fuzz.generate.families.optionals import hold, unwrap
from fuzz.generate.functions import call, call_value, can_define, define, emit_call, name_parameters
from fuzz.generate.palette import differentiable_type, waiting_type
from fuzz.generate.rules import statement_rule
from fuzz.generate.scope import Scope
from fuzz.generate.values import operand
from fuzz.generate.writes import assign, declare_accumulator, ensure_accumulator, keep
from oracles.language.syntax import Attempt, Call, Do, Return, Throw
from oracles.language.types import VOID, FunctionType, OptionalType, Throws, TupleType
from oracles.language.walk import descendants


@statement_rule("throws", nests=True)
def throw_out(scope: Scope) -> bool:
    return scope.may_throw and exit_under_condition(scope, lambda: scope.emit(Throw()))


@statement_rule("throws", room=6, nests=True)
def new_throwing_function(scope: Scope) -> bool:
    if scope.generic or not can_define(scope):
        return False
    ensure_accumulator(scope)
    writes = scope.has("inout") and scope.maybe("throwing-inout")
    parameters = name_parameters(scope, more_types(scope, [waiting_type(scope)]), inout=int(writes))
    is_passed_up = not isinstance(scope.result, TupleType) and scope.flip()
    result = VOID if writes and scope.flip() else scope.result if is_passed_up else differentiable_type(scope)
    head = free_function(scope, parameters, result)

    def opening(inner: Scope) -> None:
        if scope.maybe("work-before-throw"):
            limit, inner.limit = inner.limit, inner.draft.statements + 1
            fill(inner)
            inner.limit = limit
        if scope.maybe("really-throws"):
            throw_out.emit(inner)

    _call_it(scope, define(scope, replace(head, throws=scope.draft.throws), opening))
    return True


@statement_rule("throwing-value", room=7, nests=True)
def new_throwing_higher_order_function(scope: Scope) -> bool:
    if scope.generic or not can_define(scope):
        return False
    ensure_accumulator(scope)
    type_, error = (
        differentiable_type(scope),
        Throws.GENERIC if scope.maybe("generic-error") else scope.draft.throws,
    )
    parameters = name_parameters(scope, [FunctionType((type_,), type_, True, error), type_])

    def opening(inner: Scope) -> None:
        keep(inner, call_value(inner, inner.uncalled[0]))
        inner.may_throw = error is not Throws.GENERIC  # it can pass that error on, but make none

    callee = define(scope, replace(free_function(scope, parameters, type_), throws=error), opening)
    scope.draft.callees.remove(callee)
    _call_it(scope, callee)
    return True


def _call_it(scope: Scope, callee: Callee) -> None:
    has_result = callee.function.result != VOID
    ways = {
        "do-catch": True,
        "do-assign": has_result,
        "do-return": has_result
        and callee.function.result == scope.result
        and scope.has("early-return")
        and scope.has("if"),
        "pass-error-on": scope.may_throw,
        "forced-try": has_result and not _may_fail(scope, callee),
        "optional-try": has_result and scope.has("optional"),
    }
    match scope.choose([name for name, applies in ways.items() if applies]):
        case "pass-error-on":
            emit_call(scope, callee)
        case "do-assign":
            _do_assign(scope, callee)
        case "do-return":
            exit_under_condition(scope, lambda: _do_return(scope, callee))
        case "forced-try":
            made = _unhandled_call(scope, callee)
            keep(scope, Attempt(made, True, made.type))
        case "optional-try":
            made = _unhandled_call(scope, callee)
            unwrap(scope, hold(scope, Attempt(made, False, OptionalType(made.type))))
        case _:
            _do_catch(scope, callee)


def _unhandled_call(scope: Scope, callee: Callee) -> Call:
    """None of its arguments throws."""
    outer, scope.may_throw = scope.may_throw, False
    made = call(scope, callee)
    scope.may_throw = outer
    return made


def _may_fail(scope: Scope, callee: Callee) -> bool:
    if any(getattr(each.type, "throws", False) for each in callee.function.parameters):
        return True
    throwing = {each.key for each in scope.draft.functions if each.throws}
    nodes = descendants(callee.function)
    return any(isinstance(each, Throw) or (isinstance(each, Call) and each.function in throwing) for each in nodes)


def _do_assign(scope: Scope, callee: Callee) -> None:
    """`do { v = try f(a) } catch { v = b }`: nothing else in the block works on the result."""
    variable, before = declare_accumulator(scope, callee.function.result), scope.unread.copy()
    with scope.nested(0) as body:
        assign(scope, variable, _unhandled_call(scope, callee))
    rejoin(scope, before)
    with scope.nested(0) as handler:
        if scope.maybe("handler-works"):
            assign(scope, variable, operand(scope, variable.type))
    scope.emit(Do(tuple(body), tuple(handler)))
    scope.mark_unread(variable)


def _do_return(scope: Scope, callee: Callee) -> None:
    with scope.peeking(), scope.nested(0) as body:
        scope.emit(Return(_unhandled_call(scope, callee)))
    with scope.nested(0) as handler:
        leave(scope)
    scope.emit(Do(tuple(body), tuple(handler)))


def _do_catch(scope: Scope, callee: Callee) -> None:
    def opening() -> None:
        emit_call(scope, callee)

    before, outer, scope.may_throw = scope.unread.copy(), scope.may_throw, True
    body = nested_block(scope, opening)
    scope.may_throw = outer
    rejoin(scope, before)
    scope.emit(Do(body, nested_block(scope) if scope.maybe("handler-works") else ()))
