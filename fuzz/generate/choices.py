"""Where the generator's decisions come from."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from random import Random
from typing import TypeVar

Item = TypeVar("Item")


class Choices(ABC):
    """A source implements `below`. 0 and False always stand for the simplest alternative."""

    @abstractmethod
    def below(self, count: int) -> int:
        """A number from 0 to `count - 1`. `count` is at least 1."""

    def chance(self, percent: int) -> bool:
        """Even at 100 it is False once in 10,000, so that a shrinker can always end a list."""
        return self.below(10_000) >= max(1, 100 * (100 - percent))

    def between(self, low: int, high: int) -> int:
        """Both ends are included."""
        return low + self.below(high - low + 1)

    def pick(self, items: Sequence[Item]) -> Item:
        return items[self.below(len(items))] if len(items) > 1 else items[0]

    def weighted(self, weights: Sequence[int]) -> int:
        """The index of one of the weights, of which at least one is positive."""
        totals = list(accumulate(weights))
        return bisect_right(totals, self.below(totals[-1]))


class _SeededChoices(Choices):
    def __init__(self, seed: int, index: int) -> None:
        # Of Random's methods, only random() is promised to give the same numbers in every Python.
        self._random = Random(f"{seed}:{index}").random

    def below(self, count: int) -> int:
        return int(self._random() * count)


def seeded_choices(seed: int, index: int) -> Choices:
    """The choices of a campaign's program number `index`."""
    return _SeededChoices(seed, index)
