"""A program as a tree of sites: its nodes, each of which knows where it stands."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import Any

from fuzz.reduce.editing import POINTS, with_function
from fuzz.triage.vocabulary import nouns_of
from oracles.language import syntax as s
from oracles.language.program import Function, Program
from oracles.language.walk import base_of, map_children, named_children


class Site:
    """A function, a parameter, a statement or an expression. One node may stand at several sites."""

    def __init__(self, node: Any, field: str, parent: Site | None, program: Program, every: list[Site]) -> None:
        self.node, self.field, self.parent, self.program = node, field, parent, program
        self.nouns = nouns_of(node)
        self.function: Function = parent.function if parent else node
        self.is_statement = parent is not None and isinstance(node, s.Located)
        # `flow` sets these. For a statement they are about what it writes.
        self.varied = False  # it depends on an input
        self.useful = False  # the function's outputs may depend on it
        self.always_useful = False  # they do on every path from here
        self.used_again = False  # a variable that is read again later
        every.append(self)
        self.parts: list[Site] = []
        if field != "parameters":
            self.parts = [Site(child, name, self, program, every) for name, child in named_children(node)]

    def named(self, field: str) -> list[Site]:
        return [part for part in self.parts if part.field == field]

    def and_around(self) -> Iterator[Site]:
        """Itself, and then outwards up to its function."""
        site: Site | None = self
        while site:
            yield site
            site = site.parent

    def and_below(self) -> Iterator[Site]:
        pending = [self]
        while pending:
            yield (site := pending.pop())
            pending += site.parts

    @property
    def root(self) -> Site:
        """The whole that is part of no other."""
        site = self
        while base_of(site.node):
            site = site.parts[0]
        return site

    @property
    def statement(self) -> Site | None:
        return next((each for each in self.and_around() if each.is_statement), None)

    def replaced(self, new: s.Expression | s.Block, *, before: s.Block = ()) -> Program:
        """The program with this in the site's place. `before` goes ahead of the statement that holds it."""
        rebuilt: Any = new
        for site in self.and_around():
            if site.is_statement:
                rebuilt, before = (*before, *(rebuilt if type(rebuilt) is tuple else (rebuilt,))), ()
            if site.parent:
                rebuilt = _with_child(site.parent.node, site.parent.parts.index(site), rebuilt)
        return with_function(self.program, rebuilt)


def sites_of(program: Program) -> list[Site]:
    """In source order, each before its parts. A draft's points have none."""
    every: list[Site] = []
    for function in program.functions:
        if function.key != POINTS:
            top = Site(function, "", None, program, every)
            for parameter in function.parameters:
                Site(parameter, "parameters", top, program, every)
    return every


def _with_child(node: Any, position: int, new: Any) -> Any:
    positions = count()

    def expression(old: s.Expression) -> Any:
        return new if next(positions) == position else old

    def block(old: s.Block) -> s.Block:
        return tuple([each for statement in old for each in (new if next(positions) == position else (statement,))])

    return map_children(node, expression, block)
