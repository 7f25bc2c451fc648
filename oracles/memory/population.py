"""How many objects were live over a run, in few enough numbers to store and to plot."""

from dataclasses import dataclass

import numpy as np

from oracles.memory.ledger import Ledger

MOST_STRETCHES = 120


@dataclass(frozen=True, slots=True)
class Population:
    """The run is cut into stretches with equally many allocations and frees."""

    least: tuple[int, ...]
    most: tuple[int, ...]
    failing_from: int  # the stretch in which the failing step begins


def population(ledger: Ledger, failing_step: int) -> Population | None:
    deaths = ledger.died[ledger.died < ledger.end]
    times = np.concatenate([ledger.born, deaths])
    if not len(times):
        return None
    order = np.argsort(times)
    live = np.cumsum(np.where(order < len(ledger.born), 1, -1))
    starts = np.linspace(0, len(live), min(len(live), MOST_STRETCHES), endpoint=False).astype(np.intp)
    begun = ledger.start_of(min(failing_step, len(ledger.checkpoints)))
    return Population(
        tuple(np.minimum.reduceat(live, starts).tolist()),
        tuple(np.maximum.reduceat(live, starts).tolist()),
        max(0, int(np.searchsorted(times[order][starts], begun, side="right")) - 1),
    )
