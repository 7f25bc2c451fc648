"""What the record of a Swift program's run means, the file's own top-level code included."""

import re
import signal
from dataclasses import replace

from fuzz.errors import HarnessError
from fuzz.targets.swift.reports import runtime_failure
from fuzz.targets.watching.records import OVERSTEPS, Record, Stop
from oracles.observation import Ending, Observation


def read_record(data: bytes, errors: str, forward: bool) -> Observation:
    """`errors` is what the program wrote to standard error."""
    record = Record(data)
    if record.stop is Stop.UNREADABLE_TYPE:
        return Observation(Ending.UNSUPPORTED, message=errors.splitlines()[-1])
    # Swift says only at run time that it lacks a differential. In reverse mode nothing may ask for one.
    if forward and re.search("Fatal error: (JVP does not exist|Unimplemented JVP)", errors):
        return Observation(Ending.UNSUPPORTED, message="a library function in it has no derivative in forward mode")
    if not record.summary.started and record.stop in OVERSTEPS:
        return Observation(
            Ending.UNSUPPORTED, message=f"the file's top-level code does not end: {OVERSTEPS[record.stop]}"
        )
    if not record.summary.started:
        raise HarnessError(f"the Swift driver could not start a program (status {record.status}): {errors.strip()}")
    observation = record.observation(lambda number: runtime_failure(number, errors))
    return replace(observation, notes=_top_level_notes(record.summary.top_level_end))


def _top_level_notes(end: int) -> tuple[str, ...]:
    if not end:
        return ()
    how = f"crashed with {signal.Signals(end).name}" if end > 0 else "called exit"
    return (f"the file's own top-level code {how}, and set up no global after that",)


def top_level_crash(observation: Observation) -> str | None:
    """The name of the signal."""
    return next(iter(re.findall(r"top-level code crashed with (\w+)", "\n".join(observation.notes))), None)
