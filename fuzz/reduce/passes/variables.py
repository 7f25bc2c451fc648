"""Passes over variables and simple statements."""

from collections.abc import Iterator
from dataclasses import replace

from fuzz.reduce.editing import (
    declared_by,
    edit_blocks,
    edit_statements,
    fresh_names,
    variables_in,
    with_values,
    written_by,
)
from oracles.language import syntax as s
from oracles.language.program import Program
from oracles.language.types import TupleType
from oracles.language.walk import descendants


def inline_variables(draft: Program) -> Iterator[Program]:
    """A variable's value takes its place, up to the next statement that sets it; that one declares it instead."""

    def alternatives(block: s.Block) -> Iterator[s.Block]:
        for at, declared in enumerate(block):
            if not isinstance(declared, s.Declare):
                continue
            variable, rest = s.Variable(declared.name, declared.type), block[at + 1 :]
            values = {variable.name: declared.value} if declared.value else {}
            write = next((n for n, each in enumerate(rest) if variable in written_by(each, draft)), None)
            if write is None:
                yield block[:at] + with_values(rest, values)
            elif isinstance(assign := rest[write], s.Assign) and assign.place == variable:
                mutable = variable in written_by(rest[write + 1 :], draft)
                moved = replace(declared, mutable=mutable, value=_assigned_value(assign))
                yield block[:at] + with_values((*rest[:write], moved), values) + rest[write + 1 :]

    return edit_blocks(draft, alternatives)


def _assigned_value(assign: s.Assign) -> s.Expression:
    if assign.primitive is None:
        return assign.value
    return s.Operation(assign.primitive, (assign.place, assign.value), assign.place.type)


def assign_once(draft: Program) -> Iterator[Program]:
    """An assignment declares a new variable, which the rest of its block uses."""
    name = next(fresh_names(draft))

    def alternatives(block: s.Block) -> Iterator[s.Block]:
        for at, assign in enumerate(block):
            if isinstance(assign, s.Assign) and isinstance(old := assign.place, s.Variable):
                rest = block[at + 1 :]
                declaration = s.Declare(name, old.type, old in written_by(rest, draft), _assigned_value(assign))
                yield (*block[:at], declaration, *with_values(rest, {old.name: s.Variable(name, old.type)}))

    return edit_blocks(draft, alternatives)


def split_tuples(draft: Program) -> Iterator[Program]:
    """`let (a, b) = t` becomes a declaration of each variable that is used."""

    def alternatives(block: s.Block) -> Iterator[s.Block]:
        for at, whole in enumerate(block):
            if isinstance(whole, s.Destructure):
                used, value = variables_in(block[at + 1 :]), whole.value
                parts = tuple(
                    s.Declare(each.name, each.type, whole.mutable, _element(value, whole.names.index(each.name)))
                    for each in declared_by(whole)
                    if each in used
                )
                yield block[:at] + parts + block[at + 1 :]

    return edit_blocks(draft, alternatives)


def _element(whole: s.Expression, position: int) -> s.Expression:
    if isinstance(whole, s.MakeTuple):
        return whole.elements[position]
    assert isinstance(whole.type, TupleType)
    return s.Element(whole, position, whole.type.elements[position])


def simplify_statements(draft: Program) -> Iterator[Program]:
    """`var` becomes `let`, `+=` becomes `=`, and a statement gives way to a call that it holds."""

    def alternatives(statement: s.Statement) -> Iterator[s.Block]:
        if isinstance(statement, s.Declare | s.Destructure) and statement.mutable:
            yield (replace(statement, mutable=False),)
        if isinstance(statement, s.Assign) and statement.primitive:
            yield (replace(statement, primitive=None),)
            yield (replace(statement, primitive="add"),)
        for node in descendants(statement):
            if isinstance(node, s.Call | s.RequirementCall | s.ValueCall):
                yield (s.Evaluate(node),)
        match statement:
            case s.Assign(place, s.Operation(primitive, (left, right)), None) if place in (left, right):
                yield (s.Assign(place, right if place == left else left, primitive),)
        if isinstance(statement, s.Declare | s.Destructure | s.Assign | s.Append) and statement.value:
            yield (s.Evaluate(statement.value),)

    return edit_statements(draft, alternatives)
