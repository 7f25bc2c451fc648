"""What Float and Double can hold."""

from ctypes import c_float
from dataclasses import dataclass

import numpy as np

from oracles.language.types import DOUBLE, FLOAT, ScalarType, TrackedType, Type


@dataclass(frozen=True, slots=True)
class Precision:
    name: str
    # What one rounding is charged, relatively. It is twice the most it can be: the oracle rounds too.
    epsilon: float
    # What one underflow is charged. It is the least normal number, so a target may flush to zero.
    tiny: float
    # A little under the greatest number, so that a target's own rounding cannot take a value past that.
    huge: float

    def nearest(self, value: float) -> float:
        return c_float(value).value if self.name == FLOAT.name else float(value)


def _precision(name: str, limits: "np.finfo[np.float32] | np.finfo[np.float64]") -> Precision:
    return Precision(name, float(limits.eps), float(limits.smallest_normal), 0.99 * float(limits.max))


PRECISIONS = {
    FLOAT.name: _precision(FLOAT.name, np.finfo(np.float32)),
    DOUBLE.name: _precision(DOUBLE.name, np.finfo(np.float64)),
}


def precision_of(type_: Type) -> Precision | None:
    """None unless it is a Float, a Double or a Tracked one."""
    scalar = type_.scalar if type(type_) is TrackedType else type_
    return PRECISIONS.get(scalar.name) if type(scalar) is ScalarType else None
