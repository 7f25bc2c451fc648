"""What a target reports of one program: facts only. The oracles draw the conclusions."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto

import numpy as np
from numpy.typing import NDArray

from oracles.scenarios import USUAL_CONTRACT, Contract


class EventKind(IntEnum):
    ALLOC = 0
    RETAIN = 1
    RELEASE = 2
    FREE = 3
    CHECKPOINT = 4  # after each step: `site` is the step's index, `object` the count of live blocks (signed)
    ACCESS = 5  # a read or write of a block; a runtime need only log those of blocks that are not live
    OVERRUN = 6  # an access past a block's ends, or a damaged guard


class BlockState(IntEnum):
    """What the runtime found at the address, before the event."""

    LIVE = 0
    FREED = 1
    UNKNOWN = 2  # not a block at all


class Category(IntEnum):
    BLOCK = 0  # the target cannot tell
    CLOSURE = 1
    LOOP_CONTEXT = 2
    LOOP_ENTRY = 3
    ARRAY = 4
    TRACKED = 5


# `object` numbers the blocks from 1 as they are allocated, and is 0 for an address that is no block.
# `space` is the memory space of the allocator that was called: 0 is the host's.
EVENT = np.dtype(
    [("kind", "u1"), ("state", "u1"), ("category", "u1"), ("space", "u1"), ("site", "u4"), ("object", "i8")]
)


@dataclass(frozen=True, slots=True)
class Trace:
    """The events of one run of the plan, which starts with no live blocks.

    Once a trace has overflowed, the runtime logs only checkpoints, overruns and events on blocks that are not
    live. It may stop the run at the first event of the last two sorts.
    """

    events: NDArray[np.void]
    overflowed: bool = False
    sites: Sequence[str] = ()  # by site number: where in the program. With none, an allocation's `site` is its size


@dataclass(frozen=True, slots=True)
class MemoryModel:
    """What a target's traces hold, and what its pullbacks may cost."""

    logs_refcounts: bool
    knows_closures: bool
    # One live pullback may hold `objects_per_pullback + objects_per_operation * operations` blocks.
    objects_per_pullback: int
    objects_per_operation: int


class Ending(Enum):
    FINISHED = auto()
    UNSUPPORTED = auto()
    REJECTED = auto()
    COMPILER_CRASHED = auto()
    COMPILER_TIMED_OUT = auto()
    CRASHED = auto()  # a signal, a trap, or the runtime's stop at a memory fault
    TIMED_OUT = auto()  # past the limit on CPU time or on memory

    @property
    def is_compiler_failure(self) -> bool:
        return self in (Ending.COMPILER_CRASHED, Ending.COMPILER_TIMED_OUT)


@dataclass(frozen=True, slots=True)
class Observation:
    """`outputs` has one entry per finished step, so a run that ended early ended in step `len(outputs)`.

    Where the compiler failed, a target that translates gives the outputs and trace of the original, compiled alone.
    """

    ending: Ending
    outputs: Sequence[Sequence[float]] = ()
    trace: Trace | None = None  # None: memory could not be watched
    message: str = ""  # the diagnostic, the crash report or the signal
    signature: str = ""  # one line that is the same for crashes or diagnostics that look alike
    fired: Sequence[str] = ()  # the target's passes that changed this program
    contract: Contract = USUAL_CONTRACT  # it says which steps the plan had
    notes: tuple[str, ...] = ()  # what the user should know about the run, whatever the verdict
