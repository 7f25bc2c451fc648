"""Code that runs later, on the variables round it: `defer` blocks and nested functions."""

from fuzz.generate.blocks import settle
from fuzz.generate.families.loops import can_loop, for_loop
from fuzz.generate.functions import bind_parameters, can_define, finish_body
from fuzz.generate.nodes import root
from fuzz.generate.rules import statement_rule
from fuzz.generate.scope import Binding, Scope
from fuzz.generate.values import literal, operand
from fuzz.generate.writes import ensure_accumulator, keep, writable
from oracles.language.program import Parameter
from oracles.language.syntax import Closure, Declare, Defer, Evaluate, ValueCall
from oracles.language.types import VOID, FunctionType


@statement_rule("defer", room=2)
def deferred_write(scope: Scope) -> bool:
    """Only where something that outlives the block can be written."""
    own = {each.name for each in scope.block if isinstance(each, Declare)}
    targets = [each for each in writable(scope) if each.name not in own] if scope.block_depth else scope.outputs
    if not targets:
        return False
    outer, scope.may_throw = scope.may_throw, False
    with scope.nested(0) as block:
        settle(scope, targets, scope.unread[-1:])
    scope.may_throw = outer
    scope.emit(Defer(tuple(block)))
    return True


@statement_rule("nested-function", room=5, nests=True)
def nested_function(scope: Scope) -> bool:
    """Swift refuses a capture of an active `var`. So it writes only a new one, and then gives no result."""
    if not can_define(scope):
        return False
    ensure_accumulator(scope)
    in_loop = scope.has("for") and can_loop(scope) and scope.maybe("nested-call-in-loop")
    written = [scope.fresh("v", scope.number)] if not scope.generic and scope.maybe("captured-write") else []
    result = VOID if written else scope.number
    inner = Scope(scope.draft, result, scope.generic, min(scope.room - 3, scope.bounds.closure_statements), scope)
    inner.numbers, inner.outputs = scope.numbers, written
    inner.outer_loops += in_loop
    inner.bindings = {name: each for name, each in scope.bindings.items() if each.immutable or each.constant}
    inner.unread = [place for place in scope.unread if root(place).name in inner.bindings][-1:]
    for variable in written:
        scope.emit(Declare(variable.name, variable.type, True, literal(scope, variable.type)))
        scope.bind(Binding(variable))
        inner.bind(Binding(variable, writable=True))
    parameters = [
        Parameter(scope.fresh("a", scope.number).name, scope.number) for _ in range(scope.choices.between(1, 2))
    ]
    bind_parameters(inner, parameters, {})
    type_ = FunctionType(tuple(each.type for each in parameters), result)
    function = scope.fresh("n", type_)
    closure = Closure(tuple(each.name for each in parameters), finish_body(inner), type_, nested=True)
    scope.emit(Declare(function.name, type_, False, closure))

    def call_it() -> None:
        made = ValueCall(function, tuple(operand(scope, each) for each in type_.parameters), result)
        scope.spend(inner.cost)
        if result == VOID:
            scope.emit(Evaluate(made))
        else:
            keep(scope, made)

    if in_loop:
        for_loop(scope, call_it)
    else:
        call_it()
    scope.unread += written
    return True
