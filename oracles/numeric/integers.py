"""Arithmetic on Int, which traps where Swift's does."""

from collections.abc import Callable

from oracles.numeric.defects import Defect, DefectError


def checked(value: int) -> int:
    if not -(2**63) <= value < 2**63:
        raise DefectError(Defect.TRAPS, f"{value:.6g} does not fit in an Int")
    return value


def _quotient(a: int, b: int) -> int:
    if not b:
        raise DefectError(Defect.TRAPS, "an Int is divided by zero")
    size = abs(a) // abs(b)
    return checked(size if (a < 0) == (b < 0) else -size)


INTEGER_RULES: dict[str, Callable[..., int]] = {
    "add": lambda a, b: checked(a + b),
    "sub": lambda a, b: checked(a - b),
    "mul": lambda a, b: checked(a * b),
    "div": _quotient,
    "rem": lambda a, b: a - b * _quotient(a, b),
    "neg": lambda a: checked(-a),
    "abs": lambda a: checked(abs(a)),
    "min": min,
    "max": max,
}
