"""The smooth maths functions, with their partials and bounds."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from oracles.numeric.arithmetic import Arithmetic, is_product
from oracles.numeric.tape import CONSTANT
from oracles.numeric.values import Number

# In units of epsilon. A libm function errs by a few ulps, and the oracle calls one too.
_LIBM_ERROR = 6
# A partial's formula may square a libm function's result, and then rounds a few times more.
_FORMULA_ERROR = 2 * _LIBM_ERROR + 2
# The partial is sampled at the ends of the argument's interval. That bounds it only if the interval is short.
_SHORT = 0.05

Formula = Callable[[Any, float], float]  # of the library of functions and the argument


@dataclass(frozen=True, slots=True)
class Smooth:
    value: Formula
    partial: Formula
    domain: tuple[float, float] = (-math.inf, math.inf)
    # Of the argument and the partial's size: what to take its rounding errors as relative to. Where a usual
    # formula cancels or magnifies an error, as 1 - tanh(x)^2 does, this is more than the partial itself.
    scale: Callable[[float, float], float] = lambda x, partial: partial
    periodic: bool = False
    squares: bool = False  # its formula goes wrong if the argument's square overflows


_POSITIVE = (0.0, math.inf)
_UNIT = (-1.0, 1.0)


def _bell(m: Any, x: float) -> Any:
    return 2 / m.sqrt(m.pi) * m.exp(-x * x)


def _bell_scale(x: float, partial: float) -> float:
    return partial * (1 + x * x)


def _arc_scale(x: float, partial: float) -> float:
    return partial * (1 + (x * partial) ** 2)


SMOOTH = {
    "exp": Smooth(lambda m, x: m.exp(x), lambda m, x: m.exp(x)),
    "exp2": Smooth(lambda m, x: 2.0**x, lambda m, x: 2.0**x * m.log(2), scale=lambda x, p: p * (1 + abs(x))),
    "expm1": Smooth(lambda m, x: m.expm1(x), lambda m, x: m.exp(x), scale=lambda x, p: p + 1),
    "log": Smooth(lambda m, x: m.log(x), lambda m, x: 1 / x, _POSITIVE),
    "log2": Smooth(lambda m, x: m.log(x, 2), lambda m, x: 1 / x / m.log(2), _POSITIVE),
    "log10": Smooth(lambda m, x: m.log10(x), lambda m, x: 1 / x / m.log(10), _POSITIVE),
    "log1p": Smooth(lambda m, x: m.log1p(x), lambda m, x: 1 / (1 + x), (-1.0, math.inf)),
    "sqrt": Smooth(lambda m, x: m.sqrt(x), lambda m, x: 0.5 / m.sqrt(x), _POSITIVE),
    "erf": Smooth(lambda m, x: m.erf(x), _bell, scale=_bell_scale),
    "erfc": Smooth(lambda m, x: m.erfc(x), lambda m, x: -_bell(m, x), scale=_bell_scale),
    "sin": Smooth(lambda m, x: m.sin(x), lambda m, x: m.cos(x), periodic=True),
    "cos": Smooth(lambda m, x: m.cos(x), lambda m, x: -m.sin(x), periodic=True),
    "tan": Smooth(lambda m, x: m.tan(x), lambda m, x: m.cos(x) ** -2, periodic=True),
    "asin": Smooth(lambda m, x: m.asin(x), lambda m, x: 1 / m.sqrt((1 - x) * (1 + x)), _UNIT, _arc_scale),
    "acos": Smooth(lambda m, x: m.acos(x), lambda m, x: -1 / m.sqrt((1 - x) * (1 + x)), _UNIT, _arc_scale),
    "atan": Smooth(lambda m, x: m.atan(x), lambda m, x: 1 / (1 + x * x)),
    "sinh": Smooth(lambda m, x: m.sinh(x), lambda m, x: m.cosh(x)),
    "cosh": Smooth(lambda m, x: m.cosh(x), lambda m, x: m.sinh(x)),
    "tanh": Smooth(lambda m, x: m.tanh(x), lambda m, x: 1 - m.tanh(x) ** 2, scale=lambda x, p: 1.0),
    "asinh": Smooth(lambda m, x: m.asinh(x), lambda m, x: 1 / m.hypot(1, x), squares=True),
    "acosh": Smooth(
        lambda m, x: m.acosh(x),
        lambda m, x: 1 / m.sqrt(x - 1) / m.sqrt(x + 1),
        (1.0, math.inf),
        _arc_scale,
        squares=True,
    ),
    "atanh": Smooth(lambda m, x: m.atanh(x), lambda m, x: 1 / ((1 - x) * (1 + x)), _UNIT, lambda x, p: p * p),
}


def _attempt(formula: Callable[..., float], *arguments: Any) -> float:
    """Infinity at a pole or an overflow, as in C."""
    try:
        return formula(*arguments)
    except (ArithmeticError, ValueError):
        return math.inf


def _is_prescribed(name: str, x: float, value: float) -> bool:
    """Whether IEEE 754 fixes this result, as it does sin(0), log(1) and sqrt(4)."""
    return is_product(value, value, x) if name == "sqrt" else x in (0.0, 1.0) and value in (0.0, 1.0)


def smooth(name: str, arithmetic: Arithmetic) -> Callable[[Number], Number]:
    function = SMOOTH[name]
    low, high = function.domain
    precision, run, m = arithmetic.precision, arithmetic.run, arithmetic.library.functions

    def apply(a: Number) -> Number:
        x, x_error, operand = a
        value = _attempt(function.value, m, x) if low <= x <= high else math.nan
        if not abs(value) < precision.huge:
            raise arithmetic.overflow(f"{name}({float(x):.6g})")
        error = _LIBM_ERROR * precision.epsilon * abs(value) + precision.tiny
        if not x_error:
            if _is_prescribed(name, float(x), float(value)):
                error = 0.0
            if not operand:
                return (value, error, CONSTANT)

        partial = _attempt(function.partial, m, x)
        size = abs(partial)
        if operand and (not size < precision.huge or (function.squares and x * x > precision.huge)):
            run.no_derivative(f"{name}({float(x):.6g})")
        partial_error = _FORMULA_ERROR * precision.epsilon * function.scale(x, size) + precision.tiny
        if x_error:
            below, above = x - x_error, x + x_error
            if low < below and above < high and x_error < _SHORT * (1.0 if function.periodic else 1.0 + abs(x)):
                partial_error += max(
                    abs(_attempt(function.partial, m, below) - partial),
                    abs(_attempt(function.partial, m, above) - partial),
                )
            else:
                run.distrust(f"the argument of {name}, {float(x):.6g}, may be off by {float(x_error):.3g}")
            error += x_error * (size + partial_error)
        return (value, error, arithmetic.chain(operand, partial, partial_error))

    return apply


def power(arithmetic: Arithmetic, a: Number, b: Number) -> Number:
    x, x_error, left = a
    y, y_error, right = b
    precision, run = arithmetic.precision, arithmetic.run
    value = _attempt(pow, x, y) if x >= 0 or y == int(y) else math.nan
    if not abs(value) < precision.huge:
        raise arithmetic.overflow(_power_text(x, y))

    # Over the operands' intervals, log |x| moves by `drift` at most, and the power's logarithm by `shift`.
    logarithm = arithmetic.library.functions.log(abs(x)) if x else 0.0
    drift = x_error / (abs(x) - x_error) if abs(x) > x_error else 0.0
    shift = drift * (abs(y) + y_error) + y_error * abs(logarithm)
    if (x_error and not abs(x) > 2 * x_error) or (y_error and x <= 0) or not shift < _SHORT:
        run.distrust(f"the operands of {_power_text(x, y)} are too uncertain")
    # Doubling covers the higher orders. A compiler may take it as exp(y log x), or round y - 1.
    relative = 2 * shift + precision.epsilon * (_FORMULA_ERROR + (1 + abs(y)) * abs(logarithm))
    error = relative * abs(value) + precision.tiny
    if not (left or right):
        return (value, error, CONSTANT)

    lower = _attempt(pow, x, y - 1) if left else 0.0
    by_left, by_right = y * lower, value * logarithm if right else 0.0
    if not abs(lower) + abs(by_left) + abs(by_right) < precision.huge or (right and x <= 0):
        run.no_derivative(_power_text(x, y))
    # The last term is for y * pow(x, y) / x, where the power underflows.
    left_error = (relative + 2 * drift) * abs(by_left) + 2 * y_error * abs(lower)
    left_error += precision.tiny * (1 + abs(y)) * (1 + 1 / abs(x) if x else 1)
    right_error = error * (abs(logarithm) + drift) + drift * abs(value) + precision.tiny
    return (value, error, run.tape.record((precision, left, by_left, left_error, right, by_right, right_error)))


def _power_text(x: float, y: float) -> str:
    return f"pow({float(x):.6g}, {float(y):.6g})"
