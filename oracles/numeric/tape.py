"""The partial derivatives of one run, and the sweep that turns them into a Jacobian with bounds.

A derivative is a sum over the paths from an input to an output, each the product of its partials. A compiler
may take those sums and products in any order, so the bound charges every path, at its absolute size, with the
error of each partial on it and with a rounding for each term that it is summed with.
"""

import pickle
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from oracles.expectation import Reals
from oracles.numeric.precision import Precision

CONSTANT = 0  # the node of a number that has no derivative

# Up to this many outputs, a sweep in floats for each is quicker than one sweep in NumPy vectors.
_SCALAR_OUTPUTS = 10
_VECTOR_OUTPUTS = 512  # swept at once: 12 KB for each node that awaits its turn

# The precision, then the node, the partial and the partial's error for each of two operands.
Entry = tuple[Precision, int, float, float, int, float, float]


@dataclass(frozen=True, slots=True)
class Derivatives:
    jacobian: Reals
    bounds: Reals
    may_overflow: bool  # whether an adjoint on the way comes near the end of its type's range


class Tape:
    """Nodes count from 1, and the inputs come first. A long tape goes to a temporary file, so memory stays flat."""

    def __init__(self) -> None:
        self.length = 0
        self._entries: list[Entry] = []
        self._file: IO[bytes] | None = None
        self._spilled: list[tuple[int, int]] = []  # offset and size

    def input(self, precision: Precision) -> int:
        return self.record((precision, CONSTANT, 0.0, 0.0, CONSTANT, 0.0, 0.0))

    def record(self, entry: Entry) -> int:
        self._entries.append(entry)
        self.length = node = self.length + 1
        return node

    def spill(self) -> None:
        self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115 - `close` ends it
        offset = self._file.tell()
        self._spilled.append((offset, self._file.write(zlib.compress(pickle.dumps(self._entries), 1))))
        self._entries = []

    def close(self) -> None:
        if self._file:
            self._file.close()

    def extra_work(self, output_count: int) -> int:
        """How many nodes `derivatives` visits after its first sweep in vectors."""
        return output_count // _VECTOR_OUTPUTS * self.length

    def derivatives(self, outputs: Sequence[int], input_count: int) -> Derivatives:
        count = len(outputs)
        table = np.zeros((2, count, input_count))
        width = 1 if count <= _SCALAR_OUTPUTS else _VECTOR_OUTPUTS
        may_overflow = False
        with np.errstate(all="ignore"):
            for first in range(0, count, width):
                rows = min(width, count - first)
                units = [1.0] if width == 1 else np.eye(rows)
                # The other outputs are seeded with zero, since their terms lengthen the compiler's sums too.
                seeds = [0.0] * first + [*units] + [0.0] * (count - first - rows)
                inputs, overflows = self._sweep(outputs, seeds, input_count)
                may_overflow |= overflows
                for node, adjoint, error in inputs:
                    table[0, first : first + rows, node - 1] = adjoint
                    table[1, first : first + rows, node - 1] = error
        return Derivatives(table[0], table[1], may_overflow)

    def _sweep(
        self, outputs: Sequence[int], seeds: Sequence[Any], input_count: int
    ) -> tuple[list[tuple[int, Any, Any]], bool]:
        """Each input's node, adjoint and error; and whether an adjoint may overflow. A seed may be a vector."""
        # By node: its adjoint, the sum of its paths' absolute sizes, its error, and the number of its terms.
        pending: dict[int, tuple[Any, Any, Any, int]] = {}
        nothing = (0.0, 0.0, 0.0, 0)
        for node, seed in zip(outputs, seeds, strict=True):
            adjoint, size, error, terms = pending.get(node, nothing)
            pending[node] = (adjoint + seed, size + seed, error, terms + 1)

        inputs = []
        load: Any = 0.0
        lost: Any = 0.0  # what the outputs lose in forward mode, if every tangent on the way underflows
        node = self.length + 1
        for entries in self._newest_first():
            for precision, left, by_left, left_error, right, by_right, right_error in reversed(entries):
                node -= 1
                if node not in pending:
                    continue
                adjoint, size, error, terms = pending.pop(node)
                error = error + (terms + 1) * (precision.epsilon * (size + error) + precision.tiny)
                load = load + size * size / precision.huge
                lost = lost + size * precision.tiny
                # Written out for each operand, since this is the oracle's hottest loop.
                if left:
                    a, s, e, t = pending.get(left, nothing)
                    scale = abs(by_left)
                    e = e + error * scale + (size + error) * left_error
                    pending[left] = (a + adjoint * by_left, s + size * scale, e, t + 1)
                if right:
                    a, s, e, t = pending.get(right, nothing)
                    scale = abs(by_right)
                    e = e + error * scale + (size + error) * right_error
                    pending[right] = (a + adjoint * by_right, s + size * scale, e, t + 1)
                if node <= input_count:
                    inputs.append((node, adjoint, error + lost))
        # A formula may multiply an adjoint by an operand before it divides, so its square has to fit.
        return inputs, not np.all(load < 1.0)

    def _newest_first(self) -> Iterator[list[Entry]]:
        yield self._entries
        for offset, size in reversed(self._spilled):
            assert self._file
            self._file.seek(offset)
            yield pickle.loads(zlib.decompress(self._file.read(size)))
