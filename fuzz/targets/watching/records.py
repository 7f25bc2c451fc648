"""Turns the Record that is kept of a run (c/watch.h) into an Observation."""

import os
import struct
from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzz.targets.shared_memory import are_events, split_outputs, wild_write
from fuzz.targets.watching.workspace import check_not_killed
from oracles.observation import EVENT, BlockState, Ending, EventKind, Observation, Trace


class Stop(IntEnum):
    NOT_STOPPED = 0
    FINISHED = 1
    MEMORY_FAULT = 2
    OUT_OF_TIME = 3
    OUT_OF_MEMORY = 4
    BLOCKED = 5
    UNREADABLE_TYPE = 6
    DAMAGED = 7  # the record lies in the program's address space, where a wild write can hit it


class Summary(NamedTuple):
    wait_status: int
    stop: int
    started: int
    top_level_end: int  # 0 if it ran to its end, a signal, or negative if it called exit
    watched: int
    overflowed: int
    output_count: int
    event_count: int
    warming_up: int
    events_before_warm_up: int


_SUMMARY = struct.Struct(f"={len(Summary._fields)}q")
OVERSTEPS = {
    Stop.OUT_OF_TIME: "one step went past the limit on CPU time",
    Stop.OUT_OF_MEMORY: "it went past the limit on memory",
    Stop.BLOCKED: "it waits for something that does not come",
}


class Record:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self.summary = Summary(*_SUMMARY.unpack_from(data))
        self.stop = Stop(self.summary.stop) if self.summary.stop in list(Stop) else Stop.DAMAGED
        self.status = os.waitstatus_to_exitcode(self.summary.wait_status)  # negative: a signal
        check_not_killed(self.status, "a program")

    def observation(self, describe_crash: Callable[[int | None], tuple[str, str]]) -> Observation:
        """Of a run that started. `describe_crash` gives the message and signature for a signal, or for an exit."""
        summary = self.summary
        numbers = np.frombuffer(self._data, np.float64, summary.output_count, _SUMMARY.size)
        events = np.frombuffer(self._data, EVENT, summary.event_count, _SUMMARY.size + numbers.nbytes)
        outputs, is_whole = split_outputs(numbers.tolist())
        if self.stop is Stop.DAMAGED or not (is_whole and are_events(events)):
            return wild_write(outputs)
        if summary.warming_up:
            events = _without_metadata(events, summary.events_before_warm_up)
        ran = outputs, Trace(events, bool(summary.overflowed)) if summary.watched else None
        if self.stop is Stop.FINISHED:
            return Observation(Ending.FINISHED, *ran)
        if self.stop in OVERSTEPS:
            return Observation(Ending.TIMED_OUT, *ran, OVERSTEPS[self.stop], OVERSTEPS[self.stop])
        if self.stop is Stop.MEMORY_FAULT:
            return Observation(Ending.CRASHED, *ran, "it was stopped at a memory fault", "a memory fault")
        return Observation(Ending.CRASHED, *ran, *describe_crash(-self.status if self.status < 0 else None))


def _without_metadata(events: NDArray[np.void], start: int) -> NDArray[np.void]:
    """What a warm-up allocates for good would look like a leak. Of its blocks, keep only one that is at fault."""
    warm_up = events[start:]
    faulty = (warm_up["state"] != BlockState.LIVE.value) | (warm_up["kind"] == EventKind.OVERRUN.value)
    kept = np.isin(warm_up["object"], warm_up["object"][faulty]) | (warm_up["kind"] == EventKind.CHECKPOINT.value)
    return np.concatenate((events[:start], warm_up[kept]))
