"""Passes over what functions take and give."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from fuzz.reduce.drafts import points_of, with_points
from fuzz.reduce.editing import (
    fresh_names,
    hole,
    real_functions,
    transform,
    types_in,
    variables_in,
    with_function,
    with_values,
    without,
)
from fuzz.reduce.passes.cuts import own_returns
from oracles.language import syntax as s
from oracles.language.program import Function, FunctionKind, Parameter, Program
from oracles.language.types import VOID, FunctionType
from oracles.language.walk import children, descendants


def with_parameters(draft: Program, function: Function, positions: Sequence[int]) -> Program:
    """The function takes only these of its parameters, in this order."""

    def change(_: object, node: Any) -> object:
        if isinstance(node, s.Call) and node.function == function.key:
            return replace(node, arguments=tuple(node.arguments[each] for each in positions))
        return node

    parameters = tuple(function.parameters[each] for each in positions)
    return transform(with_function(draft, replace(function, parameters=parameters)), change)


def drop_unused_parameters(draft: Program) -> Iterator[Program]:
    for function in real_functions(draft):
        used = {"self", *(variable.name for variable in variables_in(function))}
        yield with_parameters(
            draft, function, [at for at, each in enumerate(function.parameters) if each.name in used]
        )


def drop_parameters(draft: Program) -> Iterator[Program]:
    for function in real_functions(draft):
        positions = tuple(range(len(function.parameters)))
        yield from (with_parameters(draft, function, without(positions, each)) for each in reversed(positions))


def drop_closure_parameters(draft: Program) -> Iterator[Program]:
    """From all closures and nested functions of one type, since any of them may reach a call of that type."""
    for type_ in types_in(draft):
        if isinstance(type_, FunctionType):
            yield from (_without_parameter(draft, type_, at) for at in reversed(range(len(type_.parameters))))


def _without_parameter(draft: Program, type_: FunctionType, position: int) -> Program:
    def change(old: object, new: Any) -> object:
        match old:
            case FunctionType() if old == type_:
                return replace(new, parameters=without(new.parameters, position))
            case s.Closure() if old.type == type_:
                return replace(new, parameters=without(new.parameters, position))
            case s.ValueCall(callee) if callee.type == type_:
                return replace(new, arguments=without(new.arguments, position))
        return new

    return transform(draft, change)


def order_parameters(draft: Program) -> Iterator[Program]:
    """By first use."""
    for function in real_functions(draft):
        names = [each.name for each in function.parameters]
        order = dict.fromkeys(["self", *(each.name for each in variables_in(function)), *names])
        yield with_parameters(draft, function, [names.index(name) for name in order if name in names])


def lift_into_parameters(draft: Program) -> Iterator[Program]:
    """What the entry computes becomes one more of its inputs, in place of those that it then does not use."""
    entry, name = draft.entry_function, next(fresh_names(draft))
    in_closures = {each for node in descendants(entry) if isinstance(node, s.Closure) for each in descendants(node)}
    for value in dict.fromkeys(descendants(entry)):
        if isinstance(value, s.Expression) and children(value) and value not in in_closures:
            lifted = _replaced(entry, value, s.Variable(name, value.type))
            lifted = replace(lifted, parameters=(*entry.parameters, Parameter(name, value.type)))
            points = [(*point, hole(value.type)) for point in points_of(draft)]
            yield next(drop_unused_parameters(with_points(with_function(draft, lifted), points)))


def _replaced(function: Function, old: s.Expression, new: s.Expression) -> Function:
    return transform(function, lambda before, after: new if before == old else after)


def simplify_results(draft: Program) -> Iterator[Program]:
    """A function returns nothing."""
    for function in real_functions(draft):
        if function.result != VOID:
            yield _without_result(draft, function)


def _without_result(draft: Program, function: Function) -> Program:
    returns = set(map(id, own_returns(function.body)))

    def change(old: object, new: Any) -> object:
        if isinstance(new, s.Call) and new.function == function.key:
            return replace(new, type=VOID)
        return s.Return() if id(old) in returns else new

    return transform(with_function(draft, replace(function, result=VOID)), change)


def as_free_function(method: Function, name: str) -> Function:
    """The name is for both the function and its receiver."""
    parameters = tuple(replace(each, name=name) if each.name == "self" else each for each in method.parameters)
    body = with_values(method.body, {"self": s.Variable(name, method.owner or VOID)})
    return replace(
        method, name=name, parameters=parameters, body=body, kind=FunctionKind.FREE, owner=None, accessor=None
    )


def simplify_functions(draft: Program) -> Iterator[Program]:
    """A method becomes a free function; a function loses an attribute or `throws`, and a parameter its `inout`."""
    name = next(fresh_names(draft))
    for function in real_functions(draft):
        if function.owner is not None:
            yield with_function(draft, as_free_function(function, name))
        if function.key != draft.entry:
            yield with_function(draft, replace(function, differentiable=False))
        if function.throws:
            yield with_function(draft, replace(function, throws=None))
        for at, parameter in enumerate(function.parameters):
            if parameter.inout:
                plain = (*function.parameters[:at], replace(parameter, inout=False), *function.parameters[at + 1 :])
                yield with_function(draft, replace(function, parameters=plain))
