"""How many objects may be live at each checkpoint: leaks, and tapes that outgrow the work done."""

from collections.abc import Iterator, Sequence

from oracles.memory.ledger import Ledger
from oracles.memory.stories import census
from oracles.observation import MemoryModel
from oracles.scenarios import Action, Step
from oracles.symptoms import Symptom
from oracles.verdicts import Verdict


def _checkpoints(ledger: Ledger, steps: Sequence[Step]) -> Iterator[tuple[int, int, dict[int, int], int]]:
    """For each finished step: its index, the live count, and the point of each live pullback, by slot.

    Last comes the first step since no pullback was alive.
    """
    alive: dict[int, int] = {}
    start = 0
    for index, (step, live) in enumerate(zip(steps, ledger.live, strict=False)):
        if step.action is Action.MAKE:
            alive[step.slot] = step.point
        elif step.action is Action.CONSUME or step.action is Action.DROP:
            del alive[step.slot]
        yield index, live, alive, start
        if not alive:
            start = index + 1


def leak(ledger: Ledger, steps: Sequence[Step]) -> Symptom | None:
    for index, live, alive, start in _checkpoints(ledger, steps):
        if not alive and live > 0:
            what = f"expected no live objects afterwards, saw {live:,}"
            return Symptom(Verdict.LEAK, index, what + census(ledger, ledger.survivors(start, index)))
        if steps[index].action is steps[index - 1].action is Action.CALL and live > ledger.live[index - 1]:
            what = f"live objects grew from {ledger.live[index - 1]:,} after one call to {live:,} after the next"
            return Symptom(Verdict.LEAK, index, what + census(ledger, ledger.survivors(index, index)))
    return None


def growth(
    ledger: Ledger, steps: Sequence[Step], model: MemoryModel, operations: Sequence[int | None]
) -> Symptom | None:
    allowances = [
        float("inf") if count is None else model.objects_per_pullback + model.objects_per_operation * count
        for count in operations
    ]
    for index, live, alive, start in _checkpoints(ledger, steps):
        # What earlier scenarios leaked is no pullback's.
        held = live - (ledger.live[start - 1] if start else 0)
        if alive and held > (allowed := sum([allowances[point] for point in alive.values()])):
            work = sum(operations[point] or 0 for point in alive.values())
            what = f"expected at most {allowed:,} live objects for {work:,} operations, saw {held:,}"
            return Symptom(Verdict.MEMORY_GROWTH, index, what + census(ledger, ledger.survivors(start, index)))
    return None
