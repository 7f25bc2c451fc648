"""Adds the Differentiable bounds that Swift infers.

Swift differentiates `func first<T>(_ a: T, _ b: T) -> T` when it is called with active Doubles, as if T were
bounded by Differentiable. In the tree only a stated bound lets a derivative through, so this states it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from oracles.language import syntax as s
from oracles.language.program import Function, Generic, Program
from oracles.language.types import StructType, parameters_in
from oracles.language.validate import InvalidProgramError, validate
from oracles.language.walk import descendants


def with_implicit_bounds(program: Program) -> Program:
    while needed := dict.fromkeys(_missing_bounds(program)):
        functions = [
            replace(
                each,
                generics=tuple(_bounded(generic, (each.key, generic.name) in needed) for generic in each.generics),
            )
            for each in program.functions
        ]
        culprit, name = program.function_by_key[next(iter(needed))[0]], next(iter(needed))[1]
        program = replace(program, functions=tuple(functions))
        if not any(_missing_bounds(program)):
            try:
                validate(program)
            except InvalidProgramError:
                message = f"'{name}' stands for differentiable types here; bound it by Differentiable"
                raise InvalidProgramError(message, culprit) from None
    return program


def _bounded(generic: Generic, is_needed: bool) -> Generic:
    return replace(generic, bounds=(*generic.bounds, "Differentiable")) if is_needed else generic


def _missing_bounds(program: Program) -> Iterator[tuple[str, str]]:
    """Each function's key and type parameter that lacks the bound, yet is given a differentiable type."""
    lacking = {function.key: names for function in program.functions if (names := _unbounded(function, program))}
    for caller in program.functions if lacking else ():
        for node in descendants(caller):
            if isinstance(node, s.Call | s.FunctionReference) and node.function in lacking:
                generics = program.function_by_key[node.function].generics
                for generic, argument in zip(generics, node.type_arguments, strict=True):
                    if generic.name in lacking[node.function] and program.is_differentiable(
                        argument, caller.generics
                    ):
                        yield node.function, generic.name


def _unbounded(function: Function, program: Program) -> set[str]:
    """Those inside a struct do not count: a field of such a type is a constant to Swift too."""
    passed = [each.type for each in function.parameters if not isinstance(each.type, StructType)]
    return {
        generic.name
        for generic in function.generics
        if "Differentiable" not in program.implied_bounds(generic.bounds)
        and any(generic.name in parameters_in(type_) for type_ in passed)
    }
