import struct

import numpy as np
import pytest

from fuzz.targets.watching.records import Record, Stop
from oracles.observation import EVENT, Ending


def observed(stop=Stop.FINISHED, numbers=(1, 7, 0), kind=4):
    summary = struct.pack("=10q", 0, stop, 1, 0, 1, 0, len(numbers), 1, 0, 0)
    data = summary + np.array(numbers, np.float64).tobytes() + np.array([(kind, 0, 0, 0, 0, 0)], EVENT).tobytes()
    return Record(data).observation(lambda number: ("", ""))


def test_a_sound_record_is_read():
    assert (observed().ending, observed().outputs) == (Ending.FINISHED, [[7], []])


@pytest.mark.parametrize(
    "damage", [{"stop": 20}, {"kind": 110}, *({"numbers": (1, 7, each)} for each in (-1, 0.5, 1, float("nan")))]
)
def test_a_record_that_the_program_wrote_over_is_its_crash(damage):
    seen = observed(**damage)
    assert (seen.ending, seen.signature, seen.outputs[0], seen.trace) == (Ending.CRASHED, "a wild write", [7], None)
