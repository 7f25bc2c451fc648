"""Turns the Record that the driver keeps of a run (driver/driver.h) into an Observation."""

import os
import re
import signal
import struct
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzz.errors import HarnessError
from fuzz.targets.swift.reports import runtime_failure
from fuzz.targets.swift.workspace import check_not_killed
from oracles.observation import EVENT, BlockState, Ending, EventKind, Observation, Trace


class Stop(IntEnum):
    NOT_STOPPED = 0
    FINISHED = 1
    MEMORY_FAULT = 2
    OUT_OF_TIME = 3
    OUT_OF_MEMORY = 4
    BLOCKED = 5
    UNREADABLE_TYPE = 6


class _Summary(NamedTuple):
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


_SUMMARY = struct.Struct(f"={len(_Summary._fields)}q")
_OVERSTEPS = {
    Stop.OUT_OF_TIME: "one step went past the limit on CPU time",
    Stop.OUT_OF_MEMORY: "it went past the limit on memory",
    Stop.BLOCKED: "it waits for something that does not come",
}


def read_record(data: bytes, errors: str) -> Observation:
    """`errors` is what the program wrote to standard error."""
    summary = _Summary(*_SUMMARY.unpack_from(data))
    stop, status = Stop(summary.stop), os.waitstatus_to_exitcode(summary.wait_status)
    check_not_killed(status, "a program")
    if stop is Stop.UNREADABLE_TYPE:
        return Observation(Ending.UNSUPPORTED, message=errors.splitlines()[-1])
    if not summary.started and stop in _OVERSTEPS:
        return Observation(
            Ending.UNSUPPORTED, message=f"the file's top-level code does not end: {_OVERSTEPS[stop]}"
        )
    if not summary.started:
        raise HarnessError(f"the Swift driver could not start a program (status {status}): {errors.strip()}")

    numbers = np.frombuffer(data, np.float64, summary.output_count, _SUMMARY.size)
    events = np.frombuffer(data, EVENT, summary.event_count, _SUMMARY.size + numbers.nbytes)
    if summary.warming_up:
        events = _without_metadata(events, summary.events_before_warm_up)
    outputs = _outputs(numbers.tolist())
    trace = Trace(events, bool(summary.overflowed)) if summary.watched else None
    ending, message, signature = _ending(stop, status, errors)
    return Observation(ending, outputs, trace, message, signature, notes=_top_level_notes(summary.top_level_end))


def _ending(stop: Stop, status: int, errors: str) -> tuple[Ending, str, str]:
    """With its message and its signature."""
    if stop is Stop.FINISHED:
        return Ending.FINISHED, "", ""
    if stop in _OVERSTEPS:
        return Ending.TIMED_OUT, _OVERSTEPS[stop], _OVERSTEPS[stop]
    if stop is Stop.MEMORY_FAULT:
        return Ending.CRASHED, "it was stopped at a memory fault", "a memory fault"
    return Ending.CRASHED, *runtime_failure(-status if status < 0 else None, errors)


def _top_level_notes(end: int) -> tuple[str, ...]:
    if not end:
        return ()
    how = f"crashed with {signal.Signals(end).name}" if end > 0 else "called exit"
    return (f"the file's own top-level code {how}, and set up no global after that",)


def top_level_crash(observation: Observation) -> str | None:
    """The name of the signal."""
    return next(iter(re.findall(r"top-level code crashed with (\w+)", "\n".join(observation.notes))), None)


def _outputs(numbers: list[float]) -> list[list[float]]:
    outputs = []
    at = 0
    while at < len(numbers):
        end = at + 1 + int(numbers[at])
        outputs.append(numbers[at + 1 : end])
        at = end
    return outputs


def _without_metadata(events: NDArray[np.void], start: int) -> NDArray[np.void]:
    """What a warm-up allocates for good would look like a leak. Of its blocks, keep only one that is at fault."""
    warm_up = events[start:]
    faulty = (warm_up["state"] != BlockState.LIVE.value) | (warm_up["kind"] == EventKind.OVERRUN.value)
    kept = np.isin(warm_up["object"], warm_up["object"][faulty]) | (warm_up["kind"] == EventKind.CHECKPOINT.value)
    return np.concatenate((events[:start], warm_up[kept]))
