"""Passes over control flow."""

from collections.abc import Iterator
from dataclasses import replace

from fuzz.reduce.editing import bound_by, copy_of, edit_blocks, edit_statements, fresh_names, with_values
from oracles.language import syntax as s
from oracles.language.program import Program
from oracles.language.types import BOOL, INT
from oracles.language.walk import blocks

# Two trips are enough to show most of what goes wrong between one trip and the next.
_TRIPS = (1, 2, 3)


def flatten(draft: Program) -> Iterator[Program]:
    """A branch becomes one of its arms, and a loop its body."""
    return edit_statements(draft, flattened)


def flattened(statement: s.Statement) -> Iterator[s.Block]:
    if isinstance(statement, s.For) and statement.variable:
        yield with_values(statement.body, {statement.variable: statement.start})
    elif isinstance(statement, s.If | s.Guard | s.While) and (bound := bound_by(statement)):
        value = s.Operation("unwrap", (statement.condition,), bound[0].type)
        inside = () if isinstance(statement, s.Guard) else blocks(statement)[0]
        yield (s.Declare(bound[0].name, value.type, False, value), *inside)
        yield from filter(None, blocks(statement))
    else:
        yield from filter(None, blocks(statement))


def simplify_control(draft: Program) -> Iterator[Program]:
    """A loop is unrolled or becomes a plain `for`; a `guard` becomes an `if`, and an `if` loses its `else`."""
    fresh = fresh_names(draft)

    def alternatives(statement: s.Statement) -> Iterator[s.Block]:
        match statement:
            case s.For() | s.While() | s.Repeat():
                yield statement.body + copy_of(statement.body, fresh)
                counter = statement.variable if isinstance(statement, s.For) else None
                for name in dict.fromkeys((None, counter)):
                    for trips in _TRIPS:
                        bounds = s.Literal(0, INT), s.Literal(trips, INT)
                        yield (s.For(name, *bounds, statement.body, label=statement.label),)
                if isinstance(statement, s.Repeat):
                    yield (s.While(statement.condition, statement.body, statement.label),)
            case s.Guard(condition, otherwise):
                yield (s.If(condition, otherwise),)
                yield (s.If(s.Literal(True, BOOL), otherwise),)
                yield (s.If(condition, (), otherwise),)
            case s.If(condition, then, otherwise) if otherwise:
                yield (s.If(condition, then), *otherwise)
                yield (s.If(condition, otherwise), *then)
                yield (s.If(s.Literal(True, BOOL), otherwise), *then)
                yield (s.If(s.Literal(True, BOOL), otherwise, then),)
            case s.Continue(label):
                yield (s.Break(label),)
        if isinstance(statement, s.If | s.Guard | s.While) and statement.binds:
            yield (
                s.If(
                    statement.condition,
                    () if isinstance(statement, s.Guard) else blocks(statement)[0],
                    (),
                    statement.binds,
                ),
            )
        if isinstance(statement, s.Break | s.Continue) and statement.label:
            yield (replace(statement, label=None),)

    return edit_statements(draft, alternatives)


def order_statements(draft: Program) -> Iterator[Program]:
    def swaps(block: s.Block) -> Iterator[s.Block]:
        for at in range(len(block) - 1):
            yield (*block[:at], block[at + 1], block[at], *block[at + 2 :])

    return edit_blocks(draft, swaps)
