"""What a numeric oracle says that a program must give."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class PointExpectation:
    """Outputs and inputs are flat, as in `scenarios`. A right result lies within the bound of the expected one."""

    values: Reals  # outputs
    value_bounds: Reals
    jacobian: Reals  # outputs by inputs
    jacobian_bounds: Reals
    operations: int | None  # how many ran; None if the oracle cannot tell
    doubt: str | None = None  # why the numbers cannot be judged here; memory still is


@dataclass(frozen=True, slots=True)
class Expectation:
    oracle: str  # "dual numbers" or "differences"
    points: tuple[PointExpectation, ...]
    # The same point, worked out in high precision, to confirm a mismatch with.
    precise: Callable[[int], PointExpectation] | None = None
