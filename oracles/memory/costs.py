"""What one gradient costs in allocations and reference counting."""

from dataclasses import dataclass

import numpy as np

from oracles.memory.ledger import Ledger
from oracles.observation import Category, EventKind, MemoryModel


@dataclass(frozen=True, slots=True)
class Costs:
    """Each is None where the target or the trace cannot tell."""

    allocations: int | None = None
    refcount_ops: int | None = None
    closure_allocations: int | None = None
    closure_refcount_ops: int | None = None


def gradient_costs(ledger: Ledger, consuming_step: int, model: MemoryModel) -> Costs:
    """Of this step and the one before it, which makes the pullback."""
    if not ledger.is_whole_through(consuming_step):
        return Costs()
    window = slice(ledger.start_of(consuming_step - 1), ledger.checkpoints[consuming_step])
    kinds = ledger.kinds[window]
    allocations = kinds == EventKind.ALLOC.value
    refcounts = (kinds == EventKind.RETAIN.value) | (kinds == EventKind.RELEASE.value)
    is_closure = np.append(ledger.events["category"][ledger.born] == Category.CLOSURE.value, False)
    closures = is_closure[ledger.blocks[window]]
    return Costs(
        *(
            int(np.count_nonzero(events)) if known else None
            for events, known in (
                (allocations, True),
                (refcounts, model.logs_refcounts),
                (allocations & closures, model.knows_closures),
                (refcounts & closures, model.logs_refcounts and model.knows_closures),
            )
        )
    )
