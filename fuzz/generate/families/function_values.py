"""Differentiable function values: references, closures, and the functions that take them."""

from dataclasses import replace

from fuzz.generate.families.calls import free_function, more_types
from fuzz.generate.families.variables import declare_constant
from fuzz.generate.functions import (
    bind_parameters,
    call,
    call_value,
    can_define,
    define,
    emit_call,
    finish_body,
    is_active,
    name_parameters,
    unannotated,
)
from fuzz.generate.palette import PLAIN, differentiable_type, satisfies, type_argument
from fuzz.generate.reads import variables_of
from fuzz.generate.rules import Sort, statement_rule, value_rule
from fuzz.generate.scope import Binding, Scope, T
from fuzz.generate.shapes import mentions_parameter
from fuzz.generate.values import condition
from fuzz.generate.writes import keep
from oracles.language.program import Function, Parameter
from oracles.language.syntax import Assign, Builtin, Closure, Declare, Expression, FunctionReference, If
from oracles.language.types import FunctionType, Type, substitute
from oracles.language.walk import descendants


def _function_type(scope: Scope) -> FunctionType:
    first = differentiable_type(scope)
    parameters = (first, scope.number) if scope.maybe("binary-function") else (first,)
    return FunctionType(parameters, first if scope.flip() else scope.number)


@value_rule(Sort.FUNCTION)
def function_variable(scope: Scope, type_: Type, depth: int) -> Expression | None:
    known = variables_of(scope, type_)
    return scope.choices.pick(known) if known else None


@value_rule(Sort.FUNCTION, needs=("closure",))
def closure(scope: Scope, type_: Type, depth: int) -> Expression:
    return _closure(scope, type_, captures_active=False)


def _closure(scope: Scope, type_: Type, *, captures_active: bool) -> Expression:
    """It sees the constants, and perhaps any other `let`."""
    assert isinstance(type_, FunctionType)
    generic = scope.generic if mentions_parameter(type_.result) else None
    room = min(scope.room - 2, scope.bounds.closure_statements) if scope.maybe("closure-statements") else 0
    inner = Scope(scope.draft, type_.result, generic, room, scope)
    inner.numbers, inner.call_depth = scope.numbers, scope.bounds.call_depth
    inner.outer_loops += 1  # whoever gets it may call it in a loop
    inner.open_calls, inner.may_throw = scope.open_calls, type_.throws
    inner.bindings = {name: binding for name, binding in scope.bindings.items() if binding.constant}
    if captures_active:
        inner.bindings |= {
            name: each for name, each in scope.bindings.items() if each.immutable and is_active(each.variable.type)
        }
    parameters = [Parameter(scope.fresh("a", each).name, each) for each in type_.parameters]
    capturable = [each.variable for each in inner.bindings.values() if is_active(each.variable.type)]
    bind_parameters(inner, parameters, {})
    inner.unread += capturable[-1:]
    return Closure(tuple(each.name for each in parameters), finish_body(inner), type_)


@value_rule(Sort.FUNCTION, needs=("function-value",))
def function_reference(scope: Scope, type_: Type, depth: int) -> Expression:
    """To a cheap function that has this type, or else to a new one."""
    assert isinstance(type_, FunctionType)
    generics = (scope.generic,) if scope.generic and mentions_parameter(type_.result) else ()
    for callee in scope.draft.callees:
        function = callee.function
        if function.owner or function.throws or callee.factors or callee.cost > scope.bounds.callee_statements:
            continue
        if any(each.inout for each in function.parameters):
            continue
        own = FunctionType(tuple(each.type for each in function.parameters), function.result)
        arguments = (type_.result,) if function.generics else ()
        fits = not arguments or satisfies(scope, type_.result, function.generics[0])
        if fits and substitute(own, {T.name: type_.result}) == type_:
            if arguments:
                type_argument(scope, function.generics[0], type_.result)
            return FunctionReference(function.key, arguments, type_)
    parameters = tuple(Parameter(f"p{index + 1}", each) for index, each in enumerate(type_.parameters))
    head = replace(free_function(scope, parameters, type_.result), generics=generics)

    def opening(inner: Scope) -> None:
        inner.limit = min(inner.limit, inner.draft.statements + inner.bounds.closure_statements)
        inner.call_depth, inner.open_calls = inner.bounds.call_depth, scope.open_calls
        inner.outer_loops += 1

    return FunctionReference(define(scope, head, opening, factors=False).function.key, (T,) * len(generics), type_)


def new_function_value(scope: Scope, type_: FunctionType) -> Expression:
    """Never a parameter, which may not escape into a variable."""
    rule = closure if scope.has("closure") and scope.maybe("stored-closure") else function_reference
    made = rule.make(scope, type_, 0)
    assert made
    return made


@statement_rule("function-value", room=3)
def stored_function(scope: Scope) -> bool:
    if not can_define(scope):
        return False
    if scope.has("closure") and scope.maybe("constant-to-capture"):
        declare_constant(scope)
    type_ = _function_type(scope)
    variable = scope.fresh("g", type_)
    if scope.has("nested-function") and not scope.generic and scope.maybe("active-capture"):
        # Swift refuses such a closure as the argument of a generic function, so nothing else gets to see it.
        scope.emit(Declare(variable.name, type_, False, _closure(scope, type_, captures_active=True)))
        keep(scope, call_value(scope, variable))
        return True
    reassigned = scope.has("if") and scope.room > 4 and scope.maybe("reassigned-function")
    scope.emit(Declare(variable.name, type_, reassigned, new_function_value(scope, type_)))
    if reassigned:
        with scope.nested(1) as then:
            scope.emit(Assign(variable, new_function_value(scope, type_)))
        scope.emit(If(condition(scope), tuple(then)))
    scope.bind(Binding(variable, constant=not reassigned and not scope.generic))
    keep(scope, call_value(scope, variable))
    return True


@statement_rule("function-value", room=4)
def new_higher_order_function(scope: Scope) -> bool:
    if scope.generic or not can_define(scope):
        return False
    type_ = _function_type(scope)
    parameters = name_parameters(scope, more_types(scope, [type_, type_.parameters[0]]))
    return emit_call(scope, define(scope, free_function(scope, parameters, type_.result)))


@statement_rule("function-value", room=6)
def constant_higher_order_call(scope: Scope) -> bool:
    """Nothing in it is differentiated, so the functions that it calls in turn may take plain closures."""
    if scope.generic or scope.call_depth:
        return False
    draft, type_ = scope.draft, _function_type(scope)
    generics = (PLAIN,) if scope.has("generic") and scope.flip() else ()
    taken = FunctionType((T,), T) if generics else type_
    outer = draft.callees, scope.bindings, scope.unread
    draft.callees, first = [], len(draft.functions)
    scope.bindings, scope.unread = {name: each for name, each in scope.bindings.items() if each.constant}, []

    def head() -> Function:
        parameters = name_parameters(scope, [taken, *taken.parameters])
        return replace(free_function(scope, parameters, taken.result), generics=generics)

    def pass_it_on(inner: Scope) -> None:
        emit_call(inner, define(inner, head()), T if generics else None)

    callee = define(scope, head(), pass_it_on)
    inner = {each.function.key for each in draft.callees if each is not callee}
    if not any(isinstance(node, Builtin) for each in draft.functions[first:] for node in descendants(each)):
        draft.functions[first:] = [_plain(each) if each.key in inner else each for each in draft.functions[first:]]
    draft.callees = []
    draft.functions[-1] = unannotated(draft.functions[-1])
    made = call(scope, callee, type_.parameters[0] if generics else None)
    draft.callees, scope.bindings, scope.unread = outer
    keep(scope, made)
    return True


def _plain(function: Function) -> Function:
    parameters = tuple(
        replace(each, type=replace(each.type, plain=True)) if isinstance(each.type, FunctionType) else each
        for each in function.parameters
    )
    takes_function = any(isinstance(each.type, FunctionType) for each in parameters)
    return unannotated(replace(function, parameters=parameters)) if takes_function else function


@value_rule(Sort.REAL, Sort.TRACKED, Sort.PARAMETER, Sort.ARRAY, Sort.RECORD, needs=("function-value",))
def value_call(scope: Scope, type_: Type, depth: int) -> Expression | None:
    variables = [each.variable for each in scope.bindings.values()]
    functions = [each for each in variables if isinstance(each.type, FunctionType) and each.type.result == type_]
    functions = [each for each in functions if scope.may_throw or not getattr(each.type, "throws", False)]
    return call_value(scope, scope.choices.pick(functions)) if functions else None
