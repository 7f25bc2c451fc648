"""Prints the custom derivative of a function. `derivatives` says what that is."""

from __future__ import annotations

from dataclasses import replace

from oracles.language import syntax as s
from oracles.language.derivatives import as_closure, inputs_of
from oracles.language.expression_printer import ProgramNames
from oracles.language.program import SUBSCRIPT, Accessor, Function
from oracles.language.spelling import print_name, print_tangent, print_type
from oracles.language.statement_printer import INDENT, StatementPrinter


def derivative_text(function: Function, head: str, names: ProgramNames, depth: int) -> str:
    """`head` is the derivative's signature up to its result."""
    inputs, call = inputs_of(function, names.program), _differentiation(function, names, depth + 1)
    returned = f"({', '.join(print_tangent(each.type) for each in inputs if not each.inout)})"
    if written := next((each for each in inputs if each.inout), None):
        parts = {each.name: f"parts.{at}" if len(inputs) > 1 else "parts" for at, each in enumerate(inputs)}
        updated = f"let parts = pullback(seed); seed = {parts.pop(written.name)}"
        lines = [
            f"let (changed, pullback) = {call}",
            f"{print_name(written.name)} = changed",
            f"return ((), {{ seed in {updated}; return ({', '.join(parts.values())}) }})",
        ]
        result = f"(value: Void, pullback: (inout {print_tangent(written.type)}) -> {returned})"
    else:
        lines = [f"return {call}"]
        result = (
            f"(value: {print_type(function.result)}, pullback: ({print_tangent(function.result)}) -> {returned})"
        )
    margin = f"\n{INDENT * depth}"
    block = "".join(f"{margin}{INDENT}{line}" for line in lines)
    name = SUBSCRIPT if function.accessor and function.name == SUBSCRIPT else print_name(function.name)
    original = name + ".set" * (function.accessor is Accessor.SET)
    return f"@derivative(of: {original}){margin}{head} -> {result} {{{block}{margin}}}"


def _differentiation(function: Function, names: ProgramNames, depth: int) -> str:
    closure = as_closure(function, names.program)
    at = ", ".join(print_name(each.name) for each in inputs_of(function, names.program))
    parameters = zip(closure.parameters, closure.type.parameters, strict=True)
    typed = ", ".join(f"{print_name(name)}: {print_type(type_)}" for name, type_ in parameters)
    block = StatementPrinter(names, replace(function, body=(s.Evaluate(closure),)), depth).block(closure.body)
    return f"valueWithPullback(at: {at}, of: {{ ({typed}) -> {print_type(closure.type.result)} in{block[1:]})"
