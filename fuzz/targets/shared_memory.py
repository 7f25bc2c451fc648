"""Reads what a program left in memory that it shares with us. Wrong code can write there too."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from oracles.observation import BlockState, Category, Ending, EventKind, Observation

_FIELDS = {"kind": EventKind, "state": BlockState, "category": Category}


def split_outputs(numbers: list[float]) -> tuple[list[list[float]], bool]:
    """Each step's output is a count and that many numbers. Gives those that are whole, and whether all are."""
    outputs, at = [], 0
    while at < len(numbers) and numbers[at].is_integer() and 0 <= numbers[at] < len(numbers) - at:
        end = at + 1 + int(numbers[at])
        outputs.append(numbers[at + 1 : end])
        at = end
    return outputs, at == len(numbers)


def are_events(events: NDArray[np.void]) -> bool:
    return all(events[name].max(initial=0) < len(values) for name, values in _FIELDS.items())


def wild_write(outputs: Sequence[Sequence[float]]) -> Observation:
    message = "it wrote to memory that is not its own, and damaged the record of its run"
    return Observation(Ending.CRASHED, outputs, message=message, signature="a wild write")
