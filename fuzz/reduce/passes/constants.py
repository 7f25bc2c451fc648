"""Passes over literals and points."""

from collections.abc import Iterator
from itertools import cycle

from fuzz.reduce.drafts import points_of, with_points
from fuzz.reduce.editing import POINTS, edit_expressions, transform, with_function, without
from fuzz.reduce.passes.expressions import literals
from oracles.language import syntax as s
from oracles.language.program import Program
from oracles.language.types import BOOL, INT, REALS

# A larger Int is likely to be the length of a loop, which every later candidate would pay for.
_LARGE_INTEGER = 16


def shrink_large_integers(draft: Program) -> Iterator[Program]:
    def alternatives(old: s.Expression) -> Iterator[s.Expression]:
        if isinstance(old, s.Literal) and old.type == INT and old.value > _LARGE_INTEGER:
            yield from literals(INT, (2, old.value // _LARGE_INTEGER, old.value // 2))

    yield from edit_expressions(draft, alternatives)
    yield from edit_expressions(draft, alternatives, in_points=True)


def keep_one_point(draft: Program) -> Iterator[Program]:
    """Some failures need two: a pullback from each."""
    points = tuple(points_of(draft))
    yield from (with_points(draft, [point]) for point in points)
    yield from (with_points(draft, without(points, position)) for position in range(len(points)))


def simplify_literals(draft: Program) -> Iterator[Program]:
    return edit_expressions(draft, _plainer)


def simplify_points(draft: Program) -> Iterator[Program]:
    """All the numbers at once, then one at a time."""

    def filled(numbers: Iterator[float]) -> Program:
        def change(_: object, node: object) -> object:
            if isinstance(node, s.Literal) and node.type in REALS:
                return s.Literal(next(numbers), node.type)
            return node

        return with_function(draft, transform(draft.function_by_key[POINTS], change))

    yield from (filled(cycle(pattern)) for pattern in ((1.0,), (2.0,), (1.0, 2.0), (2.0, 1.0)))
    yield from edit_expressions(draft, _plainer, in_points=True)


def _plainer(old: s.Expression) -> Iterator[s.Expression]:
    if isinstance(old, s.Literal):
        yield from literals(old.type, (1, 0) if old.type == BOOL else (1, 2, 0, 3))
        if old.type in REALS:
            yield from literals(old.type, (-1, 0.5, round(old.value, 0), round(old.value, 1)))
