"""Derivatives of the operations on numbers.

A rule runs in the derivative function, after the operation, and says for one operand what a tangent must be
multiplied by. The linear map does only that multiplication.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.builder import Builder
from fuzz.compiler.ir.core import Constant, Value
from fuzz.compiler.ir.ops import Op
from fuzz.compiler.ir.types import BOOL


@dataclass(slots=True)
class Term:
    """A value, with operators that emit instructions, so that a rule reads as a formula."""

    builder: Builder
    value: Value

    def call(self, name: str, *others: Term | float) -> Term:
        operands = [self.value, *(self._term(other).value for other in others)]
        return Term(self.builder, self.builder.emit(ops.OPS[name], operands, self.value.type))

    def compare(self, name: str, other: Term) -> Term:
        return Term(self.builder, self.builder.emit(ops.OPS[name], [self.value, other.value], BOOL))

    def _term(self, other: Term | float) -> Term:
        return other if isinstance(other, Term) else Term(self.builder, Constant(self.value.type, other))

    def __add__(self, other: Term | float) -> Term:
        return self.call("add", other)

    def __sub__(self, other: Term | float) -> Term:
        return self.call("sub", other)

    def __rsub__(self, other: float) -> Term:
        return self._term(other).call("sub", self)

    def __mul__(self, other: Term | float) -> Term:
        return self.call("mul", other)

    def __truediv__(self, other: Term | float) -> Term:
        return self.call("div", other)

    def __neg__(self) -> Term:
        return self.call("neg")


class Partial(NamedTuple):
    """A tangent becomes `op(tangent, residual)`, or stays as it is if there is no op."""

    op: Op | None = None
    residual: Value | None = None
    may_be_singular: bool = False  # it can be infinite or NaN where the operation itself is finite


def times(term: Term) -> Partial:
    return Partial(ops.MUL, term.value)


def over(term: Term) -> Partial:
    return Partial(ops.DIV, term.value)


def only_if(condition: Term) -> Partial:
    return Partial(ops.SELECT, condition.value)


def singular(partial: Partial) -> Partial:
    return partial._replace(may_be_singular=True)


def _gaussian(x: Term, sign: float) -> Partial:
    return times((-(x * x)).call("exp") * (sign * 2 / math.sqrt(math.pi)))


# For each operand, a function of the result `r` and of all the operands.
NumberRules = dict[Op, tuple[Callable[..., Partial], ...]]

_BY_NAME: dict[str, tuple[Callable[..., Partial], ...]] = {
    "add": (lambda r, x, y: Partial(), lambda r, x, y: Partial()),
    "sub": (lambda r, x, y: Partial(), lambda r, x, y: Partial(ops.NEG)),
    "mul": (lambda r, x, y: times(y), lambda r, x, y: times(x)),
    "div": (lambda r, x, y: over(y), lambda r, x, y: times(-(r / y))),
    "neg": (lambda r, x: Partial(ops.NEG),),
    "fma": (lambda r, x, y, z: times(y), lambda r, x, y, z: times(x), lambda r, x, y, z: Partial()),
    "pow": (
        lambda r, x, y: singular(times(y * x.call("pow", y - 1))),
        lambda r, x, y: singular(times(r * x.call("log"))),
    ),
    "fmod": (lambda r, x, y: Partial(), lambda r, x, y: times(-(x / y).call("trunc"))),
    "remainder": (lambda r, x, y: Partial(), lambda r, x, y: times(((r - x) / y).call("round"))),
    "minimum": (lambda r, x, y: only_if(x.compare("le", y)), lambda r, x, y: only_if(x.compare("gt", y))),
    "maximum": (lambda r, x, y: only_if(x.compare("gt", y)), lambda r, x, y: only_if(x.compare("le", y))),
    "exp": (lambda r, x: times(r),),
    "exp2": (lambda r, x: times(r * math.log(2)),),
    "expm1": (lambda r, x: times(x.call("exp")),),
    "log": (lambda r, x: over(x),),
    "log2": (lambda r, x: over(x * math.log(2)),),
    "log10": (lambda r, x: over(x * math.log(10)),),
    "log1p": (lambda r, x: over(x + 1),),
    "sqrt": (lambda r, x: singular(over(r * 2)),),
    "erf": (lambda r, x: _gaussian(x, 1),),
    "erfc": (lambda r, x: _gaussian(x, -1),),
    "sin": (lambda r, x: times(x.call("cos")),),
    "cos": (lambda r, x: times(-x.call("sin")),),
    "tan": (lambda r, x: times(r * r + 1),),
    "asin": (lambda r, x: singular(over((1 - x * x).call("sqrt"))),),
    "acos": (lambda r, x: singular(over(-(1 - x * x).call("sqrt"))),),
    "atan": (lambda r, x: over(x * x + 1),),
    "sinh": (lambda r, x: times(x.call("cosh")),),
    "cosh": (lambda r, x: times(x.call("sinh")),),
    "tanh": (lambda r, x: times(1 - r * r),),
    "asinh": (lambda r, x: over((x * x + 1).call("sqrt")),),
    "acosh": (lambda r, x: singular(over((x * x - 1).call("sqrt"))),),
    "atanh": (lambda r, x: over(1 - x * x),),
}
NUMBER_RULES: NumberRules = {ops.OPS[name]: partials for name, partials in _BY_NAME.items()}
