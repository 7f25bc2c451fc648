"""The state of a program's run at one point."""

from oracles.numeric.defects import Defect, DefectError
from oracles.numeric.tape import Tape

_SPILL_INTERVAL = 100_000  # operations: their part of the tape takes about 25 MB
# Compiled code has an 8 MB stack, and an unoptimized derivative's frame may well take a kilobyte of it.
MAX_CALL_DEPTH = 5_000


class Run:
    """An operation is a statement, or an expression other than a name or a literal. A block is counted whole."""

    __slots__ = ("budget", "depth", "doubt", "next_stop", "operations", "path_is_sure", "tape")

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.start(Tape())

    def start(self, tape: Tape) -> None:
        self.tape = tape
        self.operations = 0
        self.next_stop = min(self.budget, _SPILL_INTERVAL)
        self.depth = 0
        self.doubt: str | None = None
        self.path_is_sure = True

    def charge(self, operations: int) -> None:
        self.operations += operations
        if self.operations > self.next_stop:
            if self.operations > self.budget:
                raise DefectError(Defect.OUT_OF_BUDGET, f"it runs for more than {self.budget:,} operations")
            self.tape.spill()
            self.next_stop = min(self.budget, self.operations + _SPILL_INTERVAL)

    def distrust(self, reason: str, *, path: bool = True) -> None:
        """The numbers cannot be judged here. With `path`, a right run may even execute other statements."""
        self.doubt = self.doubt or reason
        if path:
            self.path_is_sure = False

    def no_derivative(self, operation: str) -> None:
        """Even in dead code: zero times such a partial is NaN."""
        raise DefectError(Defect.NOT_FINITE, f"the derivative of {operation} is not finite")
