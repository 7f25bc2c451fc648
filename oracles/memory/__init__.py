"""The memory oracle: what a trace of allocations, frees and checkpoints says about a run of the plan."""

from collections.abc import Sequence

from oracles.memory.costs import Costs, gradient_costs
from oracles.memory.ledger import Ledger
from oracles.memory.live_counts import growth, leak
from oracles.memory.misuse import misuses
from oracles.memory.population import Population, population
from oracles.observation import MemoryModel
from oracles.scenarios import Step
from oracles.symptoms import Symptom

__all__ = ["Costs", "Ledger", "Population", "gradient_costs", "memory_symptoms", "population"]


def memory_symptoms(
    ledger: Ledger, steps: Sequence[Step], model: MemoryModel, operations: Sequence[int | None]
) -> list[Symptom]:
    """The first of each kind. `operations` has, for each point, how many ran there, if that is known."""
    counted = (leak(ledger, steps), growth(ledger, steps, model, operations))
    return [*misuses(ledger, len(steps)), *filter(None, counted)]
