"""A Hypothesis strategy over the generator that campaigns use. docs/pytest.md has an example."""

from collections.abc import Iterable, Sequence
from typing import Any

from hypothesis import assume
from hypothesis import strategies as st
from hypothesis.internal.conjecture.data import ConjectureData

from fuzz.generate import generate_case
from fuzz.generate.choices import Choices
from fuzz.generate.profile import Profile
from fuzz.selection import select_features
from oracles.language.case import Case
from oracles.language.casefile import format_case
from oracles.numeric import evaluate

__all__ = ["programs"]

# Hypothesis never shrinks a certain choice, and wants weights to sum to less than 1.
_ALMOST_SURE = 0.9999


def programs(*, features: Iterable[str] | None = None, without: Iterable[str] = ()) -> st.SearchStrategy[Case]:
    """Well-typed programs that end and stay finite, each with its points. They shrink towards one statement.

    They use only `features` (default: all), and none of `without`. `gradsmith targets --json` lists the names.
    """
    only = [] if features is None else [_listed(features)]
    return _Programs(Profile(features=select_features([], only, [_listed(without)])))


def _listed(names: Iterable[str]) -> str:
    return names if isinstance(names, str) else ",".join(names)


class _Programs(st.SearchStrategy[Case]):
    def __init__(self, profile: Profile) -> None:
        super().__init__()
        self._profile = profile

    def __repr__(self) -> str:
        return "programs()"

    def do_draw(self, data: ConjectureData) -> Case:
        case = generate_case(_DrawnChoices(data), self._profile)
        assume(evaluate(case).expectation is not None)
        return _SwiftCase(case.program, case.points, case.header)


class _DrawnChoices(Choices):
    """Hypothesis favours small numbers, which would skew odds drawn through `below`, and it shrinks each number
    by a search of its range. So odds are drawn as such, though only its internal interface takes them."""

    def __init__(self, data: ConjectureData) -> None:
        self._data = data

    def below(self, count: int) -> int:
        return self._data.draw_integer(0, count - 1)

    def chance(self, percent: int) -> bool:
        return self._data.draw_boolean(min(percent / 100, _ALMOST_SURE))

    def weighted(self, weights: Sequence[int]) -> int:
        possible = [index for index, weight in enumerate(weights) if weight]
        scale = _ALMOST_SURE / sum(weights)
        odds = {position: weights[index] * scale for position, index in enumerate(possible)}
        return possible[self._data.draw_integer(0, len(possible) - 1, weights=odds)]


class _SwiftCase(Case):
    """Hypothesis shows it as its Swift text, in a form that can be pasted into `@example`."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f'parse_case("""\n{format_case(self)}""")'

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))
