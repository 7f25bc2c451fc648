"""What passes between the process that keeps the books and the one that runs native code.

Jobs and replies go over a socket. What must outlive a crash goes in a shared mapping: the runner's phase, the
outputs of the finished steps, and the trace.
"""

from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from fuzz.compiler.ir.types import Signature
from oracles.scenarios import Contract

if TYPE_CHECKING:  # the language takes longer to load than all else that the runner needs
    from oracles.language.case import Point

CONTRACT = Contract(forward=True)

# The mapping is sparse: only what a run writes takes up memory.
PHASE_OFFSET = 0
OUTPUTS_OFFSET = 8  # a count of the doubles that follow; each step gives its length, then its numbers
TRACE_OFFSET = 1 << 28
TRACE_HEADER = 16
# A run of an everyday program logs a few ten thousand. Checkpoints and the last event have room beyond this.
TRACE_CAPACITY = 1 << 21
MAPPING_BYTES = TRACE_OFFSET + (1 << 26)

# CPU seconds. An everyday step takes microseconds, and one with a loop of a million trips under a second.
STEP_SECONDS = 5.0
# LLVM at O2 takes a few seconds on a case of 3,000 statements.
COMPILE_SECONDS = 120.0


class Phase(IntEnum):
    IDLE = 0
    COMPILING = 1
    RUNNING = 2


class ExitCode(IntEnum):
    """Why a runner ended itself."""

    STOPPED = 70  # the runtime saw a misuse of memory
    OUT_OF_MEMORY = 71
    RETIRED = 72


class Job(NamedTuple):
    llvm: str
    llvm_level: int
    exports: dict[str, tuple[str, Signature]]
    points: tuple["Point", ...]


class Done(NamedTuple):
    llvm_error: str = ""


class Died(NamedTuple):
    exit_code: int  # negative: a signal
    phase: Phase
