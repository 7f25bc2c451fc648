"""A Hypothesis strategy over the generator that campaigns use. docs/pytest.md has an example."""

from collections.abc import Iterable, Sequence
from typing import Any

from hypothesis import assume
from hypothesis import strategies as st
from hypothesis.internal.conjecture.data import ConjectureData

from fuzz.generate import generate_case
from fuzz.generate.choices import Choices
from fuzz.generate.profile import Profile
from fuzz.selection import Places, listed, select_features, select_targets
from fuzz.targets.registry import DEFAULT_FAMILY, declared_features, family_names
from fuzz.triage.avoiding import avoid
from fuzz.triage.causes import Cause, triggers_of
from fuzz.triage.known import read_known
from fuzz.triage.triggers import Trigger
from oracles.language.case import Case
from oracles.language.casefile import format_case
from oracles.numeric import evaluate

__all__ = ["programs"]

# Hypothesis never shrinks a certain choice, and wants weights to sum to less than 1.
_ALMOST_SURE = 0.9999


def programs(
    *,
    features: Iterable[str] | None = None,
    without: Iterable[str] = (),
    known: Places = (),
    target: str | None = None,
    faults: Sequence[str] = (),
) -> st.SearchStrategy[Case]:
    """Well-typed programs that end and stay finite, each with its points. They shrink towards one statement.

    They use only `features`, by default those of `target` or else of `native`, and none of `without`.
    They hold no trigger of the faults at the `known` paths that are `target`'s, or are the planted `faults`.
    """
    only = [] if features is None else [_listed(features)]
    causes: Iterable[Cause] = ()
    if known:
        names, options = select_targets([target] if target else [], listed(faults))
        causes = read_known(listed(known), names if target or faults else family_names(), options).causes
    chosen = select_features([], only, [_listed(without)])
    if features is None:
        chosen &= declared_features(target or DEFAULT_FAMILY, chosen)
    return _Programs(Profile(features=chosen), triggers_of(causes))


def _listed(names: Iterable[str]) -> str:
    return names if isinstance(names, str) else ",".join(names)


class _Programs(st.SearchStrategy[Case]):
    def __init__(self, profile: Profile, avoided: Sequence[Trigger]) -> None:
        super().__init__()
        self._profile, self._avoided = profile, avoided

    def __repr__(self) -> str:
        return "programs()"

    def do_draw(self, data: ConjectureData) -> Case:
        case = avoid(generate_case(_DrawnChoices(data), self._profile), self._avoided)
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
