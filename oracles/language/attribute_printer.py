"""Prints a function's `@differentiable`: whether it can have one, its `wrt:` and its `where`."""

from collections.abc import Sequence
from dataclasses import replace

from oracles.language import syntax as s
from oracles.language.program import Function, Generic, Program
from oracles.language.spelling import print_name
from oracles.language.types import VOID, FunctionType, StructType, TupleType, Type, component_types, parameters_in
from oracles.language.walk import descendants


def can_be_marked_differentiable(function: Function, program: Program, generics: Sequence[Generic]) -> bool:
    """Swift refuses the attribute without a differentiable input and output. It counts no tuple as an input."""

    def is_output(type_: Type) -> bool:
        if isinstance(type_, TupleType):
            return all(map(is_output, type_.elements))
        return program.is_differentiable(type_, generics)

    inputs = [each for each in function.parameters if not isinstance(each.type, TupleType) and is_output(each.type)]
    if function.result == VOID:
        return any(each.inout for each in inputs)
    return bool(inputs) and is_output(function.result)


def print_attribute(function: Function, program: Program, generics: Sequence[Generic]) -> str | None:
    if not (function.differentiable and can_be_marked_differentiable(function, program, generics)):
        return None
    inputs = [each for each in function.parameters if program.is_differentiable(each.type, generics)]
    named = [print_name(each.name) for each in inputs if each.inout or not each.outside_wrt]
    is_subset = 0 < len(named) < len(inputs) and not any(isinstance(each.type, TupleType) for each in inputs)
    subset = f", wrt: ({', '.join(named)})" if is_subset and not function.accessor else ""
    bounds = ", ".join(f"{each.name}: Differentiable" for each in generics) if is_conditional(function) else ""
    return f"@differentiable(reverse{subset}{bounds and f' where {bounds}'})"


def declared_generics(function: Function, program: Program) -> Sequence[Generic]:
    """Its own type parameters, without the bounds that its attribute states."""
    own = function.generics[len(function.owner.arguments) if isinstance(function.owner, StructType) else 0 :]
    if is_conditional(function) and print_attribute(function, program, function.generics):
        return [
            replace(each, bounds=tuple(name for name in each.bounds if name != "Differentiable")) for each in own
        ]
    return own


def is_conditional(function: Function) -> bool:
    """Whether it asks to be, and compiles without the bounds."""
    if not (function.conditional and function.generics) or function.owner:
        return False
    if any("Differentiable" not in each.bounds or each.own_tangent or each.tangent for each in function.generics):
        return False
    nodes = list(descendants(function))
    types = [
        function.result,
        *(each.type for each in function.parameters),
        *(getattr(each, "type", VOID) for each in nodes),
    ]
    needs_bounds = (
        part for each in types for part in component_types(each) if isinstance(part, StructType | FunctionType)
    )
    calls_generic = any(isinstance(each, s.Builtin) or getattr(each, "type_arguments", ()) for each in nodes)
    return not (calls_generic or any(map(parameters_in, needs_bounds)))
