"""Defining a function, and calling one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf

from fuzz.generate.blocks import fill, leave, settle
from fuzz.generate.draft import Callee
from fuzz.generate.nodes import root
from fuzz.generate.scope import TYPICAL_TRIPS, Binding, Scope, T
from fuzz.generate.shapes import mentions_parameter
from fuzz.generate.values import constant, factor, has_factor, integer, leaf, operand, stop, value
from fuzz.generate.writes import declare_accumulator, keep, places_in, writable
from oracles.language.attribute_printer import is_conditional
from oracles.language.program import INLINING, Access, Function, Parameter
from oracles.language.spelling import print_type
from oracles.language.syntax import Block, Call, Element, Evaluate, Expression, Member, ValueCall, Variable
from oracles.language.types import BOOL, INT, VOID, FunctionType, StructType, TupleType, Type, substitute

_LABELS = ("of", "with", "by", "from", "to", "at")  # one per position, so that no two clash


def can_define(scope: Scope) -> bool:
    return scope.call_depth < scope.bounds.call_depth


def is_active(type_: Type) -> bool:
    return type_ is not INT and type_ is not BOOL and not isinstance(type_, FunctionType)


def name_parameters(scope: Scope, types: Sequence[Type], inout: int = 0) -> tuple[Parameter, ...]:
    """In a random order. The first `inout` of the types are passed so."""
    pending = [(type_, index < inout) for index, type_ in enumerate(types)]
    shuffled = [pending.pop(scope.choices.below(len(pending))) for _ in types]
    labelled = scope.maybe("labels")
    return tuple(
        Parameter(f"p{index + 1}", type_, _LABELS[index] if labelled and scope.flip() else None, is_inout)
        for index, (type_, is_inout) in enumerate(shuffled)
    )


def steering_types(scope: Scope) -> list[Type]:
    return [BOOL if scope.maybe("bool-parameter") else INT] if scope.maybe("steering-parameter") else []


def bind_parameters(scope: Scope, parameters: Sequence[Parameter], magnitudes: dict[str, float]) -> None:
    for parameter in parameters:
        variable = Variable(parameter.name, parameter.type)
        steers = parameter.type is INT or parameter.type is BOOL
        scope.bind(
            Binding(variable, magnitudes.get(parameter.name, inf), parameter.inout, steers, not parameter.inout)
        )
        if is_active(parameter.type):
            scope.unread.append(variable)
        if isinstance(parameter.type, FunctionType):
            scope.uncalled.append(variable)
        if parameter.inout:
            scope.outputs.append(variable)


def define(
    caller: Scope, head: Function, opening: Callable[[Scope], None] | None = None, factors: bool = True
) -> Callee:
    """Give a function its body. With `factors`, it may ask for some of its arguments to be small."""
    small = _choose_factors(caller, head) if factors else frozenset()
    room = min(caller.room - 2, caller.choices.between(1, caller.bounds.callee_statements))
    scope = Scope(caller.draft, head.result, head.generics[0] if head.generics else None, room, caller)
    scope.may_throw = head.throws is not None
    bind_parameters(scope, head.parameters, dict.fromkeys(small, caller.bounds.largest_factor))
    if opening:
        opening(scope)
    body = finish_body(scope)
    # A tuple does not conform to Differentiable, so the attribute cannot cover one.
    annotated = not any(isinstance(each.type, TupleType) for each in head.parameters) and caller.maybe("annotated")
    inlining = caller.choices.pick(INLINING) if caller.maybe("inlining-attribute") else None
    function = replace(head, body=body, differentiable=annotated, inlining=inlining)
    function = _with_attribute_details(caller, function) if annotated else function
    callee = Callee(function, small, frozenset(root(place).name for place in scope.unread), scope.cost)
    caller.draft.functions.append(function)
    caller.draft.callees.append(callee)
    return callee


def _with_attribute_details(scope: Scope, function: Function) -> Function:
    inputs = [each for each in function.parameters if is_active(each.type)]
    if len(inputs) > 1 and not function.accessor and scope.maybe("wrt"):
        kept = scope.choices.pick(inputs)
        left_out = [each for each in inputs if each is not kept and not each.inout and scope.flip()]
        parameters = tuple(replace(each, outside_wrt=each in left_out) for each in function.parameters)
        function = replace(function, parameters=parameters)
    conditional = replace(function, conditional=True)
    return conditional if is_conditional(conditional) and scope.maybe("conditional-attribute") else function


def unannotated(function: Function) -> Function:
    parameters = tuple(replace(each, outside_wrt=False) for each in function.parameters)
    return replace(function, parameters=parameters, differentiable=False, conditional=False)


def finish_body(scope: Scope, odds: str = "one-more-statement") -> Block:
    fill(scope, odds)
    for function in scope.uncalled.copy():
        keep(scope, call_value(scope, function))
    if scope.outputs and not scope.writes:
        settle(scope, scope.outputs, [place for place in scope.unread if root(place) not in scope.outputs])
    leave(scope)
    scope.unread = [place for place in scope.unread if root(place) not in scope.outputs]
    return tuple(scope.block)


def _choose_factors(caller: Scope, head: Function) -> frozenset[str]:
    """The first active parameter is never one, so that any value can be passed as it is."""
    active = [each for each in head.parameters if is_active(each.type)]
    first = next((each for each in active if each.inout), active[0])
    return frozenset(
        each.name
        for each in active
        if each is not first
        and not each.inout
        and (not caller.generic or has_factor(caller, each.type))
        and caller.maybe("factor-parameter")
    )


def can_call(scope: Scope, callee: Callee) -> bool:
    """Whether it is cheap enough, its error is handled, and generic code has the small values that it wants."""
    wants_factor = any(
        each.name in callee.factors and mentions_parameter(each.type) for each in callee.function.parameters
    )
    affordable = callee.cost * TYPICAL_TRIPS**scope.loop_depth <= scope.bounds.call_cost
    is_handled = scope.may_throw or not callee.function.throws
    return affordable and is_handled and not (wants_factor and scope.generic and not has_factor(scope, T))


def call(scope: Scope, callee: Callee, type_argument: Type | None = None) -> Call:
    """For an `inout` parameter with no place to pass, this first declares one."""
    function = callee.function
    bindings = {T.name: type_argument} if type_argument else {}
    types = {each.name: substitute(each.type, bindings) for each in function.parameters}
    arguments: dict[str, Expression] = {}
    for parameter in function.parameters:
        if parameter.inout:
            arguments[parameter.name] = _place(scope, types[parameter.name], list(arguments.values()))
    places = list(arguments.values())
    scope.unread = [place for place in scope.unread if place not in places]
    some_active = bool(places)
    scope.open_calls += 1
    for parameter in function.parameters:
        if not parameter.inout:
            name = parameter.name
            arguments[name] = _argument(scope, callee, name, types[name], some_active)
            some_active |= is_active(parameter.type) and name not in callee.ignored
    scope.open_calls -= 1
    for place in places:
        scope.mark_written(place)
    scope.spend(callee.cost)
    ordered = tuple(arguments[parameter.name] for parameter in function.parameters)
    return Call(function.key, tuple(bindings.values()), ordered, substitute(function.result, bindings))


def _argument(scope: Scope, callee: Callee, name: str, type_: Type, may_be_constant: bool) -> Expression:
    if not is_active(type_):
        return integer(scope) if type_ is INT else value(scope, type_, 1)
    if name in callee.ignored:
        with scope.peeking():
            return factor(scope, type_) if name in callee.factors else value(scope, type_, 0)
    if name in callee.factors:
        return factor(scope, type_)
    if may_be_constant and scope.maybe("constant-argument"):
        return (stop(scope, type_) if scope.maybe("stopped-argument") else None) or constant(scope, type_)
    return value(scope, type_, int(name != "self" and scope.maybe("computed-argument")))


def _place(scope: Scope, type_: Type, taken: list[Expression]) -> Expression:
    """Swift converts between tuples with other labels, but not in an `inout` argument."""
    free = [
        place
        for variable in writable(scope)
        for place in places_in(scope, variable)
        if place.type == type_ and not any(_overlap(scope, place, other) for other in taken)
    ]
    free = [place for place in free if print_type(place.type) == print_type(type_)]
    return scope.choices.pick(free) if free else declare_accumulator(scope, type_)


def _overlap(scope: Scope, *places: Expression) -> bool:
    one, other = (_claimed(scope, place) for place in places)
    return _contains(one, other) or _contains(other, one)


def _claimed(scope: Scope, place: Expression) -> Expression:
    """A field that has accessors is reached through the whole of its struct."""
    claimed = place
    while isinstance(place, Member | Element):
        whole = place.base.type
        if isinstance(place, Member) and isinstance(whole, StructType):
            is_stored = scope.draft.structs[whole.name].field(place.name).access is Access.STORED
            claimed = claimed if is_stored else place.base
        place = place.base
    return claimed


def _contains(outer: Expression, inner: Expression) -> bool:
    return outer == inner or (isinstance(inner, Member | Element) and _contains(outer, inner.base))


def call_value(scope: Scope, function: Variable) -> ValueCall:
    assert isinstance(function.type, FunctionType)
    first, *others = function.type.parameters
    scope.spend(scope.bounds.closure_statements)
    scope.uncalled = [each for each in scope.uncalled if each != function]
    return ValueCall(
        function, (leaf(scope, first), *(operand(scope, other) for other in others)), function.type.result
    )


def emit_call(scope: Scope, callee: Callee, type_argument: Type | None = None) -> bool:
    made = call(scope, callee, type_argument)
    writes = any(parameter.inout for parameter in callee.function.parameters)
    if made.type == VOID or (writes and scope.maybe("discarded-result")):
        scope.emit(Evaluate(made))
    else:
        keep(scope, made)
    return True
