"""Arithmetic on real numbers, with running error bounds.

The bound is on how far a correct compiler's value may lie from ours. It is zero only where every correct
compiler gets the very same number. A partial's error covers the errors of the operands that it is taken at.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from oracles.numeric.defects import Defect, DefectError
from oracles.numeric.precision import Precision
from oracles.numeric.run import Run
from oracles.numeric.tape import CONSTANT
from oracles.numeric.values import Number


@dataclass(frozen=True, slots=True)
class Library:
    """What the oracle itself computes with: floats and `math`, or mpmath. Both pass for `float` here."""

    functions: ModuleType
    number: Callable[[Any], float]


def _is_sum(x: float, y: float, total: float) -> bool:
    return total - x == y and total - y == x


def is_product(x: float, y: float, product: float) -> bool:
    (a, b), (c, d), (e, f) = x.as_integer_ratio(), y.as_integer_ratio(), product.as_integer_ratio()
    return a * c * f == e * b * d


def _is_quotient(x: float, y: float, quotient: float) -> bool:
    return is_product(quotient, y, x)


def are_one(a: Number, b: Number) -> bool:
    """Whether they are copies of one result. Every operation makes a new object for its value or for its bound."""
    return a[0] is b[0] and a[1] is b[1]


class Arithmetic:
    """The operations whose result has one precision."""

    __slots__ = ("library", "precision", "run")

    def __init__(self, precision: Precision, library: Library, run: Run) -> None:
        self.precision, self.library, self.run = precision, library, run

    def exact(self, value: float, node: int = CONSTANT) -> Number:
        """A literal or an input: it stands for the nearest number of its type."""
        nearest = self.precision.nearest(value)
        if not math.isfinite(nearest):
            raise self.overflow(str(value))
        return (self.library.number(nearest), 0.0, node)

    def overflow(self, what: str) -> DefectError:
        return DefectError(Defect.NOT_FINITE, f"{what} is not a finite {self.precision.name}")

    def rounded(self, value: float, error: float, is_exact: Callable[..., bool], x: float, y: float) -> float:
        """The bound of a result, given the error that its operands x and y bring."""
        precision = self.precision
        size = abs(value)
        if not size < precision.huge:
            raise self.overflow(f"{float(value):.6g}")
        if not error and is_exact(float(x), float(y), float(value)) and precision.nearest(value) == value:
            return 0.0
        return error + precision.epsilon * size + precision.tiny

    def add(self, a: Number, b: Number) -> Number:
        x, x_error, left = a
        y, y_error, right = b
        value = x + y
        node = (left or right) and self.run.tape.record((self.precision, left, 1.0, 0.0, right, 1.0, 0.0))
        return (value, self.rounded(value, x_error + y_error, _is_sum, x, y), node)

    def sub(self, a: Number, b: Number) -> Number:
        x, x_error, left = a
        y, y_error, right = b
        value = x - y
        error = x_error + y_error if value or not are_one(a, b) else 0.0
        node = (left or right) and self.run.tape.record((self.precision, left, 1.0, 0.0, right, -1.0, 0.0))
        return (value, self.rounded(value, error, _is_sum, x, -y), node)

    def mul(self, a: Number, b: Number) -> Number:
        x, x_error, left = a
        y, y_error, right = b
        value = x * y
        error = x_error * (abs(y) + y_error) + y_error * abs(x)
        node = (left or right) and self.run.tape.record((self.precision, left, y, y_error, right, x, x_error))
        return (value, self.rounded(value, error, is_product, x, y), node)

    def div(self, a: Number, b: Number) -> Number:
        x, x_error, left = a
        y, y_error, right = b
        if not y:
            raise self.overflow(f"{float(x):.6g} / 0")
        size = abs(y)
        least = size - y_error
        if not least > 0.0:
            self.run.distrust(f"the divisor {float(y):.3g} is within its error of zero")
            least = size
        value = x / y
        error = (x_error + abs(value) * y_error) / least
        bound = self.rounded(value, error, _is_quotient, x, y)
        if not (left or right):
            return (value, bound, CONSTANT)

        precision = self.precision
        by_left, by_right = 1.0 / y, -value / y
        # Swift's formula is -x / (y * y), so that square has to be a normal number.
        in_range = not right or (precision.tiny < y * y < precision.huge and abs(by_right) < precision.huge)
        if not (in_range and abs(by_left) < precision.huge):
            self.run.no_derivative(f"{float(x):.6g} / {float(y):.6g}")
        left_error = (y_error / least + precision.epsilon) / size + precision.tiny
        right_error = (bound + abs(by_right) * y_error) / least + 2 * precision.epsilon * abs(by_right)
        entry = (precision, left, by_left, left_error, right, by_right, right_error + precision.tiny)
        return (value, bound, self.run.tape.record(entry))

    def fma(self, a: Number, b: Number, c: Number) -> Number:
        """It rounds once, so the bound for two roundings holds."""
        return self.add(self.mul(a, b), c)

    def neg(self, a: Number) -> Number:
        return (-a[0], a[1], self.chain(a[2], -1.0, 0.0))

    def chain(self, operand: int, partial: float, error: float) -> int:
        """The node of a function of one operand."""
        return operand and self.run.tape.record((self.precision, operand, partial, error, CONSTANT, 0.0, 0.0))

    def widen(self, a: Number) -> Number:
        return (a[0], a[1], self.chain(a[2], 1.0, 0.0))

    def narrow(self, a: Number) -> Number:
        return (a[0], self.rounded(a[0], a[1], _is_sum, a[0], 0.0), self.chain(a[2], 1.0, 0.0))

    def from_int(self, whole: int) -> Number:
        nearest = self.precision.nearest(whole)
        error = 0.0 if nearest == whole else self.precision.epsilon * abs(nearest)
        return (self.library.number(whole), error, CONSTANT)
