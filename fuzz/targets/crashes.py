"""A compiler that is written in Python crashes by raising an exception."""

import traceback
from pathlib import Path

from oracles.observation import Ending, Observation


def crash_from(error: Exception) -> Observation:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    signature = f"{type(error).__name__} in {Path(frame.filename).name}, {frame.name}"
    return Observation(Ending.COMPILER_CRASHED, message=f"{signature}: {error}", signature=signature)
