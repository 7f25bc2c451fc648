"""Events that must never happen: double frees, uses after free and bad accesses."""

from collections.abc import Iterator

import numpy as np

from oracles.memory.ledger import Ledger
from oracles.memory.stories import history, subject
from oracles.observation import BlockState, EventKind
from oracles.symptoms import Manner, Symptom
from oracles.verdicts import Verdict

_DONE = {
    EventKind.RETAIN: "retained",
    EventKind.RELEASE: "released",
    EventKind.FREE: "freed",
    EventKind.ACCESS: "read or written",
    EventKind.OVERRUN: "accessed past its ends",
}


def misuses(ledger: Ledger, step_count: int) -> Iterator[Symptom]:
    """The runtime's own flags count too: they are all there is once the trace has overflowed."""
    events, kinds, frees = ledger.events, ledger.kinds, ledger.frees
    states = events["state"]
    after_death = ledger.died[ledger.blocks] < np.arange(ledger.end)
    made_in = np.append(events["space"][ledger.born], 0)
    freed = ledger.blocks[frees]
    wrong_space = frees[(events["space"][frees] != made_in[freed]) & (freed != ledger.no_block)]
    suspect = after_death | (states != BlockState.LIVE.value) | (kinds == EventKind.OVERRUN.value)
    suspect[ledger.born] = suspect[ledger.checkpoints] = False
    if not (len(wrong_space) or suspect.any()):
        return

    dead = suspect & (after_death | (states == BlockState.FREED.value))
    is_free = kinds == EventKind.FREE.value
    stray = suspect & ~dead
    stray[wrong_space] = ~dead[wrong_space]
    for verdict, faulty in (
        (Verdict.DOUBLE_FREE, dead & is_free),
        (Verdict.USE_AFTER_FREE, dead & ~is_free),
        (Verdict.BAD_ACCESS, stray),
    ):
        if faulty.any():
            time = int(faulty.argmax())
            what = f"{subject(ledger, time)} was {_DONE[kinds[time]]}"
            manner = Manner.OVERRUN if kinds[time] == EventKind.OVERRUN.value else None
            if not manner and events["object"][time] == 0:
                manner = Manner.STRAY
            if dead[time]:
                what += " after it had been freed"
            elif time in wrong_space:
                what += f" in memory space {events['space'][time]}, but made in {made_in[ledger.blocks[time]]}"
                manner = Manner.WRONG_SPACE
            yield Symptom(verdict, min(ledger.step_at(time), step_count - 1), what + history(ledger, time), manner)
