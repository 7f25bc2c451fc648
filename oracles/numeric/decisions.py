"""Operations on real numbers that jump or bend. A rounding error can change their outcome: that is a doubt."""

import math
from collections.abc import Callable

from oracles.numeric.arithmetic import Arithmetic, are_one
from oracles.numeric.run import Run
from oracles.numeric.tape import CONSTANT
from oracles.numeric.values import Number

Relation = Callable[[float, float], bool]


def _is_settled(a: Number, b: Number) -> bool:
    """Whether every correct compiler puts the two in the same order."""
    error = a[1] + b[1]
    return abs(a[0] - b[0]) > error or not error or are_one(a, b)


def comparison(relation: Relation, arithmetic: Arithmetic) -> Callable[[Number, Number], bool]:
    run = arithmetic.run

    def compare(a: Number, b: Number) -> bool:
        if not _is_settled(a, b):
            run.distrust(f"{float(a[0]):.9g} and {float(b[0]):.9g} are compared, and rounding may decide")
        return relation(a[0], b[0])

    return compare


def selection(
    prefers: Relation, arithmetic: Arithmetic, *, differentiable: bool
) -> Callable[[Number, Number], Number]:
    run = arithmetic.run

    def select(a: Number, b: Number) -> Number:
        value, error, node = a if prefers(a[0], b[0]) else b
        settled = _is_settled(a, b)
        if differentiable and a[2] != b[2] and (a[0] == b[0] or not settled):
            run.distrust(f"minimum or maximum has a kink at {float(value):.9g}", path=False)
        return (value, error if settled else a[1] + b[1], node if differentiable else CONSTANT)

    return select


def magnitude(a: Number) -> Number:
    return (abs(a[0]), a[1], CONSTANT)


def _round(x: float) -> int:
    """Halves go away from zero."""
    whole = int(x)
    return whole + int(2 * (x - whole))


ROUNDINGS: dict[str, Callable[[float], int]] = {
    "trunc": int,
    "round": _round,
    "floor": lambda x: int(x) - (x < int(x)),
    "ceil": lambda x: int(x) + (x > int(x)),
}


def to_whole(rounding: Callable[[float], int], run: Run, a: Number) -> int:
    x, error, _ = a
    if error and not (math.isfinite(error) and rounding(x - error) == rounding(x + error)):
        run.distrust(f"{float(x):.9g} is made a whole number, and rounding may decide which")
    return rounding(x)


def step(name: str, arithmetic: Arithmetic) -> Callable[[Number], Number]:
    rounding = ROUNDINGS[name]
    return lambda a: arithmetic.from_int(to_whole(rounding, arithmetic.run, a))


def remainder(rounding: Callable[[float], int], arithmetic: Arithmetic, a: Number, b: Number) -> Number:
    """What is left of a once b is taken off as many times as their rounded quotient says."""
    quotient, error, _ = arithmetic.div((a[0], a[1], CONSTANT), (b[0], b[1], CONSTANT))
    if b[2]:  # on a jump, the derivative by b may be that of either side
        error += arithmetic.precision.epsilon * abs(quotient) * 2
    times = to_whole(rounding, arithmetic.run, (quotient, error, CONSTANT))
    return arithmetic.fma(arithmetic.from_int(-times), b, a)
