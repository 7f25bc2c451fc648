"""A trace, sorted out: when each block was made and freed, and how many were live after each step."""

import numpy as np
from numpy.typing import NDArray

from oracles.observation import EventKind, Trace

Indices = NDArray[np.intp]


class Ledger:
    """A time is an index in the trace. A block is an index in `born`: blocks are in order of allocation."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.events = events = trace.events
        self.kinds = np.ascontiguousarray(events["kind"])
        self.end = len(events)
        self.born = self.times_of(EventKind.ALLOC)
        self.frees = self.times_of(EventKind.FREE)
        self.checkpoints = self.times_of(EventKind.CHECKPOINT)

        # By time: the block that the event is about, or `no_block` if the trace does not hold its allocation.
        self.no_block = len(self.born)
        objects = np.ascontiguousarray(events["object"])
        numbers = objects[self.born]
        position = np.searchsorted(numbers, objects)
        self.blocks = np.where(np.append(numbers, 0)[position] == objects, position, self.no_block)
        self.blocks[self.checkpoints] = self.no_block

        # By block: its first free, or `end`. `no_block` has an entry too, and never dies.
        self.died = np.full(self.no_block + 1, self.end)
        np.minimum.at(self.died, self.blocks[self.frees], self.frees)
        self.died[self.no_block] = self.end

        if trace.overflowed:
            live = objects[self.checkpoints]
        else:
            deaths = np.sort(self.died)
            live = np.searchsorted(self.born, self.checkpoints) - np.searchsorted(deaths, self.checkpoints)
        self.live: list[int] = live.tolist()  # by finished step

    def times_of(self, kind: EventKind) -> Indices:
        return np.flatnonzero(self.kinds == kind.value)

    def step_at(self, time: int) -> int:
        return int(np.searchsorted(self.checkpoints, time))

    def start_of(self, step: int) -> int:
        return int(self.checkpoints[step - 1]) + 1 if step else 0

    def is_whole_through(self, step: int) -> bool:
        """Whether the trace surely holds all events up to the end of this step."""
        if step >= len(self.checkpoints):
            return False
        return not self.trace.overflowed or bool((self.born > self.checkpoints[step]).any())

    def survivors(self, first_step: int, last_step: int) -> Indices:
        """The blocks made in these steps and still live after them; none if the trace cannot tell."""
        if not self.is_whole_through(last_step):
            return self.born[:0]
        end = self.checkpoints[last_step]
        return np.flatnonzero((self.born >= self.start_of(first_step)) & (self.born < end) & (self.died[:-1] > end))
