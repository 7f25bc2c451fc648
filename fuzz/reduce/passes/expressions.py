"""Passes over expressions."""

from collections.abc import Iterator
from dataclasses import replace

from fuzz.reduce.editing import edit_expressions, hole, real_functions, variables_in, without
from oracles.language import syntax as s
from oracles.language.builtins import LANEWISE
from oracles.language.primitives import ARITHMETIC, COMPARISONS, UNARY_MATHS
from oracles.language.program import Program
from oracles.language.types import BOOL, INT, REALS, ArrayType, Type
from oracles.language.walk import children

_MIRRORED = ("gt", "ge")
# Trying each of a long program's variables at each place would take quadratically many candidates.
_VARIABLES_TRIED = 3


def hoist_operands(draft: Program) -> Iterator[Program]:
    """An expression gives way to one of the outermost of its own type inside it."""
    return edit_expressions(draft, operands_in_place_of)


def operands_in_place_of(old: s.Expression) -> Iterator[s.Expression]:
    def inner(node: s.Expression) -> Iterator[s.Expression]:
        for child in children(node):
            if isinstance(child, s.Expression):
                yield from (child,) if child.type == old.type else inner(child)

    if children(old):
        yield hole(old.type)
    yield from inner(old)


def replace_with_leaves(draft: Program) -> Iterator[Program]:
    """An expression gives way to a literal, or to one of the first variables of its type."""
    known = [each for function in real_functions(draft) for each in variables_in(function)]

    def alternatives(old: s.Expression) -> Iterator[s.Expression]:
        if isinstance(old, s.Literal):
            return
        if old.type in (*REALS, INT, BOOL):
            yield from literals(old.type, (1, 0) if old.type not in REALS else (2,))
        yield hole(old.type)
        yield from list(dict.fromkeys(each for each in known if each.type == old.type))[:_VARIABLES_TRIED]

    return edit_expressions(draft, alternatives)


def literals(type_: Type, numbers: tuple[float, ...]) -> list[s.Literal]:
    kind = bool if type_ == BOOL else int if type_ == INT else float
    return [s.Literal(kind(number), type_) for number in numbers]


def shorten_arrays(draft: Program) -> Iterator[Program]:
    """In the program and in its points."""

    def alternatives(old: s.Expression) -> Iterator[s.Expression]:
        if isinstance(old, s.MakeArray) and (elements := old.elements):
            half = len(elements) // 2
            for shorter in (elements[:1], elements[:half], elements[half:], elements[:-1], without(elements, 0)):
                yield replace(old, elements=shorter)

    yield from edit_expressions(draft, alternatives)
    yield from edit_expressions(draft, alternatives, in_points=True)


def simplify_operations(draft: Program) -> Iterator[Program]:
    """An operation gives way to the plainest of its kind."""

    def alternatives(old: s.Expression) -> Iterator[s.Expression]:
        match old:
            case s.Operation(primitive, arguments) if primitive in COMPARISONS:
                yield replace(old, primitive="lt", arguments=arguments[:: -1 if primitive in _MIRRORED else 1])
                yield replace(old, primitive="lt", arguments=arguments[:: 1 if primitive in _MIRRORED else -1])
            case s.Coalesce(value, _, type_):
                yield s.Operation("unwrap", (value,), type_)
            case s.Builtin("repeating", (element, _), ArrayType() as type_):
                yield s.MakeArray((element,), type_)
            case s.Builtin(name) if name in LANEWISE:
                yield replace(old, builtin=next(iter(LANEWISE)))
            case s.MakeOptional((_,), type_):
                yield s.MakeOptional((), type_)
            case s.Operation(primitive) if primitive in UNARY_MATHS:
                yield replace(old, primitive="sin")
            case s.Operation(_, (first, second, *_)) | s.Call(_, _, (first, second, *_)) if old.type in REALS:
                yield from (s.Operation(each, (first, second), old.type) for each in ("add", "mul"))
            case s.Operation(primitive) if primitive in ARITHMETIC:
                yield from (replace(old, primitive=each) for each in ("add", "mul"))

    return edit_expressions(draft, alternatives)


def order_operands(draft: Program) -> Iterator[Program]:
    def alternatives(old: s.Expression) -> Iterator[s.Expression]:
        match old:
            case s.Operation(_, (first, second)) | s.Call(_, _, (first, second)) | s.MakeStruct((first, second)):
                yield replace(old, arguments=(second, first))
            case s.MakeArray(elements) | s.MakeTuple(elements):
                yield replace(old, elements=elements[::-1])
            case s.Ternary(s.Literal(value), first, second, type_):
                yield s.Ternary(s.Literal(not value, BOOL), second, first, type_)
        if isinstance(old, s.Ternary):
            yield replace(old, if_true=old.if_false, if_false=old.if_true)

    return edit_expressions(draft, alternatives)
