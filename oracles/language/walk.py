"""Visiting and rebuilding the typed tree. A new kind of node needs one line in `_PARTS`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from operator import attrgetter, is_
from typing import Any, TypeVar

from oracles.language import syntax as s
from oracles.language.program import Function, Program
from oracles.language.syntax import Block, Expression, Statement

Node = Expression | Statement
Parent = TypeVar("Parent", bound=Node | Function)

# The fields that hold nodes, in source order. Each holds a node, a tuple of nodes or None.
_PARTS: dict[type, tuple[str, ...]] = {
    s.Literal: (),
    s.Variable: (),
    s.Member: ("base",),
    s.Element: ("base",),
    s.Subscript: ("base", "index"),
    s.Operation: ("arguments",),
    s.Builtin: ("arguments",),
    s.Logical: ("left", "right"),
    s.Ternary: ("condition", "if_true", "if_false"),
    s.MakeTuple: ("elements",),
    s.MakeArray: ("elements",),
    s.MakeOptional: ("elements",),
    s.Coalesce: ("value", "fallback"),
    s.Chain: ("value",),
    s.Attempt: ("value",),
    s.MakeStruct: ("arguments",),
    s.Call: ("arguments",),
    s.RequirementCall: ("arguments",),
    s.ValueCall: ("callee", "arguments"),
    s.FunctionReference: (),
    s.Closure: ("body",),
    s.Declare: ("value",),
    s.Destructure: ("value",),
    s.Assign: ("place", "value"),
    s.Append: ("place", "value"),
    s.Evaluate: ("value",),
    s.If: ("condition", "then", "otherwise"),
    s.Guard: ("condition", "otherwise"),
    s.For: ("start", "stop", "body"),
    s.While: ("condition", "body"),
    s.Repeat: ("body", "condition"),
    s.Break: (),
    s.Continue: (),
    s.Return: ("value",),
    s.Throw: (),
    s.Do: ("body", "handler"),
    s.Defer: ("body",),
    Function: ("body",),
}
_BLOCK_FIELDS = frozenset({"body", "then", "otherwise", "handler"})
_GETTERS = {kind: tuple(map(attrgetter, names)) for kind, names in _PARTS.items()}


def children(node: Node | Function) -> list[Node]:
    """The expressions and statements directly inside a node, in source order."""
    found: list[Node] = []
    for getter in _GETTERS[type(node)]:
        part = getter(node)
        if type(part) is tuple:
            found += part
        elif part is not None:
            found.append(part)
    return found


def named_children(node: Node | Function) -> Iterator[tuple[str, Node]]:
    """The same, each with the name of the field that holds it."""
    for name in _PARTS[type(node)]:
        part = getattr(node, name)
        for child in part if type(part) is tuple else () if part is None else (part,):
            yield name, child


def descendants(root: Node | Function | Block) -> Iterator[Node]:
    """The node itself and all below it, closures included, parents first. For a function, those of its body."""
    top = root.body if isinstance(root, Function) else root
    pending: list[Node] = list(reversed(top)) if isinstance(top, tuple) else [top]
    while pending:
        node = pending.pop()
        yield node
        if _PARTS[type(node)]:
            pending += reversed(children(node))


def blocks(node: Node | Function) -> list[Block]:
    """The blocks directly inside a node."""
    return [getattr(node, name) for name in _PARTS[type(node)] if name in _BLOCK_FIELDS]


def map_children(
    node: Parent, on_expression: Callable[[Expression], Expression], on_block: Callable[[Block], Block]
) -> Parent:
    """The node with its direct parts replaced; the same object if none changes."""
    changes: dict[str, Any] = {}
    for name in _PARTS[type(node)]:
        old = getattr(node, name)
        if type(old) is tuple:
            new = on_block(old) if name in _BLOCK_FIELDS else tuple([on_expression(each) for each in old])
            if len(new) != len(old) or not all(map(is_, new, old)):
                changes[name] = new
        elif old is not None and (expression := on_expression(old)) is not old:
            changes[name] = expression
    return replace(node, **changes) if changes else node


def rewrite(
    node: Parent,
    on_expression: Callable[[Expression], Expression] = lambda expression: expression,
    on_statement: Callable[[Statement], Block] = lambda statement: (statement,),
) -> Parent:
    """Rebuild all that is below a node, from the leaves up. A statement may become any number of statements."""

    def expression(old: Expression) -> Expression:
        return on_expression(map_children(old, expression, block))

    def block(old: Block) -> Block:
        return tuple([new for each in old for new in on_statement(map_children(each, expression, block))])

    return map_children(node, expression, block)


def count_statements(program: Program) -> int:
    """Declarations, assignments, calls, jumps and control-flow heads in the bodies of functions and closures."""
    return sum(isinstance(node, s.Located) for function in program.functions for node in descendants(function))


def declared_names(node: Node) -> tuple[str, ...]:
    """The variables that this node itself introduces."""
    match node:
        case s.Declare(name) | s.For(str(name)):
            return (name,)
        case s.If(binds=str(name)) | s.Guard(binds=str(name)) | s.While(binds=str(name)):
            return (name,)
        case s.Destructure(names):
            return tuple(name for name in names if name is not None)
        case s.Closure(parameters):
            return parameters
    return ()


def base_of(part: Node) -> Expression | None:
    """The whole of which it is a field, an element, or the unwrapped value."""
    if isinstance(part, s.Member | s.Element | s.Subscript):
        return part.base
    return part.arguments[0] if isinstance(part, s.Operation) and part.primitive == "unwrap" else None


def root_of(place: Expression) -> Expression:
    """The whole that is part of no other; for a place, its Variable."""
    while base := base_of(place):
        place = base
    return place


def is_stored(value: Expression) -> bool:
    """Whether it is a variable, or a field of one."""
    return isinstance(value, s.Variable) or (isinstance(value, s.Member) and is_stored(value.base))


def inout_arguments(node: Node, program: Program) -> dict[int, Expression]:
    """The places that a call passes `inout`, by position. Any other node has none."""
    if isinstance(node, s.Call):
        callee = program.function_by_key[node.function]
    elif isinstance(node, s.RequirementCall):
        callee = program.requirement_by_key[node.requirement]
    else:
        return {}
    return {at: node.arguments[at] for at, each in enumerate(callee.parameters) if each.inout}


def throwing_calls(expression: Expression, program: Program) -> Iterator[s.Call | s.ValueCall]:
    """Those whose errors leave the expression."""
    pending: list[Node] = [expression]
    while pending:
        node = pending.pop()
        if (type(node) is s.Call and (callee := program.function_by_key.get(node.function)) and callee.throws) or (
            type(node) is s.ValueCall and getattr(node.callee.type, "throws", False)
        ):
            yield node
        if not isinstance(node, s.Attempt | s.Closure):
            pending += children(node)
