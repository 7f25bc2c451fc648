"""Custom derivatives that are right by construction: each has the compiler differentiate a copy of the body.

A derivative that someone wrote would go stale as the program is reduced. So these are the only ones in the tree.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import count

from oracles.language import syntax as s
from oracles.language.program import Function, Parameter, Program
from oracles.language.rules import Rules
from oracles.language.spelling import is_operator
from oracles.language.types import VOID, FunctionType, TupleType
from oracles.language.walk import declared_names, descendants, rewrite

_MOST_INPUTS = 3  # as many as `valueWithPullback` takes
_LOCALS = ("changed", "pullback", "parts", "seed")  # of the derivative of a function with an `inout`


def derivative_name(function: Function) -> str:
    return f"{function.name}Derivative"


def inputs_of(function: Function, program: Program) -> list[Parameter]:
    return [each for each in function.parameters if Rules(program).conforms(each.type, "Differentiable")]


def can_have_derivative(function: Function, program: Program) -> bool:
    """It gives one differentiable result, or else changes one `inout` parameter and runs to its end."""
    names = [each.name for each in program.functions]
    if function.generics or function.throws or is_operator(function.name) or names.count(function.name) > 1:
        return False
    if derivative_name(function) in names or any(
        isinstance(each.type, FunctionType | TupleType) for each in function.parameters
    ):
        return False
    inputs, written = inputs_of(function, program), [each for each in function.parameters if each.inout]
    if not 0 < len(inputs) <= _MOST_INPUTS:
        return False
    if not written:
        return Rules(program).conforms(function.result, "Differentiable")
    if any(each.name in _LOCALS for each in function.parameters):
        return False
    runs_to_its_end = not any(isinstance(node, s.Return | s.Defer) for node in descendants(function))
    return len(written) == 1 and written[0] in inputs and function.result == VOID and runs_to_its_end


def as_closure(function: Function, program: Program) -> s.Closure:
    """The body as a function of the differentiable parameters. It returns the `inout` one, if there is one."""
    taken = {name for node in descendants(function) for name in declared_names(node)}
    taken.update(each.name for each in function.parameters)
    fresh = (name for number in count(1) if (name := f"own{number}") not in taken)
    inputs = inputs_of(function, program)
    names = {each.name: next(fresh) if each.inout or each.name == "self" else each.name for each in inputs}

    def renamed(node: s.Expression) -> s.Expression:
        return replace(node, name=names.get(node.name, node.name)) if isinstance(node, s.Variable) else node

    body, result, parameters = rewrite(function, renamed).body, function.result, dict(names)
    for each in (each for each in inputs if each.inout):
        result, parameters[each.name] = each.type, next(fresh)
        start = s.Declare(names[each.name], result, True, s.Variable(parameters[each.name], result))
        body = (start, *body, s.Return(s.Variable(start.name, result)))
    return s.Closure(tuple(parameters.values()), body, FunctionType(tuple(each.type for each in inputs), result))
