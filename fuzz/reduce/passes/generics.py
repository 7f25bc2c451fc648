"""Passes over type parameters and protocols."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeGuard

from fuzz.reduce.editing import (
    all_nodes,
    hole,
    real_functions,
    transform,
    types_in,
    with_function,
    with_types,
    without,
)
from oracles.language import syntax as s
from oracles.language.program import Function, Generic, Program, Struct, bind
from oracles.language.types import StructType, Type, parameters_in


def make_functions_concrete(draft: Program) -> Iterator[Program]:
    """A function's type parameter becomes a type that it is called with. Calls with another become holes."""
    for function in real_functions(draft):
        uses = [node for node in all_nodes(draft) if _uses(node, function)]
        inherited = len(function.owner.arguments) if isinstance(function.owner, StructType) else 0
        for position in range(inherited, len(function.generics)):
            for type_ in dict.fromkeys(use.type_arguments[position] for use in uses):
                if not parameters_in(type_):
                    yield _specialized(draft, function, position, type_)


def _uses(node: object, function: Function) -> TypeGuard[s.Call | s.FunctionReference]:
    return isinstance(node, s.Call | s.FunctionReference) and node.function == function.key


def _specialized(draft: Program, function: Function, position: int, type_: Type) -> Program:
    def change(_: object, node: object) -> object:
        if not _uses(node, function):
            return node
        if node.type_arguments[position] != type_:
            return hole(node.type)
        return replace(node, type_arguments=without(node.type_arguments, position))

    concrete = with_types(function, {function.generics[position].name: type_})
    return transform(with_function(draft, replace(concrete, generics=without(function.generics, position))), change)


def make_structs_concrete(draft: Program) -> Iterator[Program]:
    for type_ in types_in(draft):
        if isinstance(type_, StructType) and type_.arguments and not parameters_in(type_):
            yield with_concrete_struct(draft, type_)


def with_concrete_struct(draft: Program, type_: StructType) -> Program:
    count = len(type_.arguments)
    owners = {each.key: each.owner for each in draft.functions}
    methods = {key for key, owner in owners.items() if isinstance(owner, StructType) and owner.name == type_.name}

    def bound(declared: Any) -> Any:
        concrete = with_types(declared, bind(declared.generics[:count], type_.arguments))
        return replace(concrete, generics=declared.generics[count:])

    def change(_: object, new: object) -> object:
        match new:
            case StructType(type_.name):
                return StructType(type_.name)
            case Struct(type_.name):
                return bound(new)
            case Function(key) if key in methods:
                return bound(new)
            case s.Call(key, type_arguments) if key in methods:
                return replace(new, type_arguments=type_arguments[count:])
        return new

    return transform(draft, change)


def loosen_bounds(draft: Program) -> Iterator[Program]:
    """A type parameter loses a bound, or a type a conformance."""
    declarations: list[Function | Struct] = [*draft.functions, *draft.structs]
    for generic in dict.fromkeys(each for declared in declarations for each in declared.generics):
        yield _with_generic(draft, generic, Generic(generic.name, ("Differentiable",)))
        yield _with_generic(draft, generic, replace(generic, own_tangent=False))
        for position in range(len(generic.bounds)):
            yield _with_generic(draft, generic, replace(generic, bounds=without(generic.bounds, position)))
    for position in range(len(draft.conformances)):
        yield replace(draft, conformances=without(draft.conformances, position))


def _with_generic(draft: Program, old: Generic, new: Generic) -> Program:
    return transform(draft, lambda _, part: new if part == old else part)
