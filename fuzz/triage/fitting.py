"""Finds the trigger that best tells the programs which showed a fault from those which did not.

A program is taken to fail if any one of its sites matches. The evidence is noisy both ways: a matching site may
never run, and a failure may have another cause. So examples have weights, and each fact must earn its place.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzz.triage.facts import Facts, Survey, is_incidental
from fuzz.triage.triggers import Trigger
from fuzz.triage.vocabulary import VARIABLE
from oracles.language.program import Program
from oracles.language.syntax import Literal

# In the units of an example's weight: a near miss weighs 1, and by itself may be an accident.
COST_OF_A_FACT = 1.1
# A fact that is second best by itself is often half of the best pair.
BEAM = 4
MOST_FACTS = 6
# A reduced case has many incidental facts, and one of them often fits its few near misses by chance.
INCIDENTAL_MARKUP = 2
# A tiny case has few near misses, so "a literal" may fit as well as the truth. But steering rewrites every site
# that matches, so each match in one program beyond the first few has a cost.
FREE_MATCHES, COST_OF_A_MATCH = 8, 0.2
# What a trigger gains by having one of the `likely` nouns.
LIKELY_NOUN = 3.0
DECISIVE = 1e6  # more than any evidence can outweigh

_Rank = tuple[float, int, int]  # the least is best: the loss, less the examples matched, how far off the facts are


class Example(NamedTuple):
    sites: frozenset[frozenset[str]]
    failed: bool
    weight: float

    @classmethod
    def of(cls, program: Program, failed: bool, weight: float) -> "Example":
        survey = Survey(program)
        return cls(frozenset(frozenset(survey.facts(site)) for site in survey.sites), failed, weight)

    @property
    def constructs(self) -> frozenset[str]:
        """Its nouns, which are the facts that start with an article."""
        return frozenset(fact for site in self.sites for fact in site if fact.startswith(("a ", "an ")))

    def holds(self, trigger: Trigger) -> bool:
        return any(trigger.noun in site and site.issuperset(trigger.facts) for site in self.sites)


def fit(
    program: Program,
    examples: Sequence[Example],
    cost: float = COST_OF_A_FACT,
    likely: Collection[str] = (),
    odds: float = LIKELY_NOUN,
) -> Trigger:
    """It matches a site in one of the program's bodies, since only those can be rewritten.

    A higher cost for each fact gives a bolder guess. Of equally good ones it is the widest, since experiments soon
    show a trigger to be too wide, and then the one with the most particular words.
    """
    survey = Survey(program)
    # The reducer puts a literal in place of whatever does not matter.
    sites = [site for site in survey.sites if site.statement and not isinstance(site.node, Literal)] or survey.sites
    anchors = {survey.facts(site): len(site.nouns) for site in sites}
    table = _Table([Example.of(program, True, 1), *examples], [fact for facts in anchors for fact in facts], cost)
    fits = (each for facts, nouns in anchors.items() for each in table.fits(facts[:nouns], facts[nouns:]))

    def rank(found: tuple[tuple[_Rank, int], Trigger]) -> tuple[float, int, int, int]:
        ((loss, width, distance), breadth), trigger = found
        return loss - odds * (trigger.noun in likely), width, distance, breadth

    return min(fits, key=rank)[1]


class _Table:
    """A row for each fact, and a column for each site of each example."""

    def __init__(self, examples: Sequence[Example], facts: Sequence[str], cost: float) -> None:
        self._cost = cost
        sites = [site for example in examples for site in example.sites]
        self._rows = {fact: np.array([fact in site for site in sites]) for fact in dict.fromkeys(facts)}
        self._owners = np.repeat(np.arange(len(examples)), [len(each.sites) for each in examples])
        self._gains = np.array([each.weight if each.failed else -each.weight for each in examples])

    def fits(self, nouns: Facts, facts: Facts) -> Iterator[tuple[tuple[_Rank, int], Trigger]]:
        facts = tuple(dict.fromkeys(facts))
        costs = [self._cost * (INCIDENTAL_MARKUP if is_incidental(fact) else 1) for fact in facts]
        # The reducer turns every value that it can into a variable, so being one is no sign that it matters.
        for breadth, noun in enumerate(nouns[::-1] if VARIABLE in nouns else nouns):
            columns = np.flatnonzero(self._rows[noun])
            rows = np.array([self._rows[fact][columns] for fact in facts], bool).reshape(len(facts), len(columns))
            rank, chosen = self._search(rows, self._owners[columns], costs)
            yield (rank, breadth), Trigger(noun, tuple(facts[each] for each in chosen))

    def _search(
        self, rows: NDArray[np.bool_], owners: NDArray[np.intp], costs: Sequence[float]
    ) -> tuple[_Rank, tuple[int, ...]]:
        present, starts = np.unique(owners, return_index=True)
        gains = self._gains[present]

        def outcomes(matched: NDArray[np.bool_]) -> Iterator[tuple[float, int]]:
            """For each row of matching sites: what it gains, and how many examples it matches."""
            counts = np.add.reduceat(matched, starts, axis=1, dtype=int)
            crowding = COST_OF_A_MATCH * np.maximum(0, counts.max(axis=1) - FREE_MATCHES)
            return zip(((counts > 0) @ gains - crowding).tolist(), (counts > 0).sum(axis=1).tolist(), strict=True)

        [(gain, width)] = outcomes(np.ones((1, len(owners)), bool))
        best: tuple[_Rank, tuple[int, ...]] = (round(-gain, 6), -width, 0), ()
        beam: list[tuple[int, ...]] = [()]
        for size in range(1, min(MOST_FACTS, len(rows)) + 1):
            ranks: dict[tuple[int, ...], _Rank] = {}
            for chosen in beam:
                for row, (gain, width) in enumerate(outcomes(rows & rows[list(chosen)].all(axis=0))):
                    if row not in chosen:
                        loss = round(sum(costs[each] for each in chosen) + costs[row] - gain, 6)
                        ranks[tuple(sorted((*chosen, row)))] = loss, -width, sum(chosen) + row
            beam = sorted(ranks, key=ranks.__getitem__)[:BEAM]
            best = min(best, (ranks[beam[0]], beam[0]))
            if size > len(best[1]) + 1:
                break
        return best
