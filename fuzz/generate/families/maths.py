"""The maths functions, each with an argument that is inside its domain whatever the variables hold."""

from fuzz.generate.nodes import THRESHOLDS, number, operate
from fuzz.generate.rules import Sort, value_rule
from fuzz.generate.scope import Scope
from fuzz.generate.values import factor, leaf, operand, positive, value
from oracles.language.syntax import Expression
from oracles.language.types import Type

_MATHS = ("maths",)


def _fraction(scope: Scope, type_: Type) -> Expression:
    """Between -0.75 and 0.75."""
    return operate("mul", factor(scope, type_), number(0.75 / scope.bounds.largest_factor, type_))


@value_rule(Sort.REAL, needs=_MATHS)
def total_function(scope: Scope, type_: Type, depth: int) -> Expression:
    return operate(scope.choices.pick(("sin", "cos", "tanh", "atan", "asinh")), value(scope, type_, depth))


@value_rule(Sort.REAL, needs=_MATHS)
def steep_function(scope: Scope, type_: Type, depth: int) -> Expression:
    """These overflow, or their derivatives vanish, for a large argument."""
    return operate(
        scope.choices.pick(("exp", "exp2", "expm1", "sinh", "cosh", "erf", "erfc")), factor(scope, type_)
    )


@value_rule(Sort.REAL, needs=_MATHS)
def function_of_positive(scope: Scope, type_: Type, depth: int) -> Expression:
    name = scope.choices.pick(("sqrt", "log", "log2", "log10", "log1p", "acosh"))
    return operate(name, positive(leaf(scope, type_)))


@value_rule(Sort.REAL, needs=_MATHS)
def function_of_fraction(scope: Scope, type_: Type, depth: int) -> Expression:
    return operate(scope.choices.pick(("tan", "asin", "acos", "atanh")), _fraction(scope, type_))


@value_rule(Sort.REAL, needs=_MATHS)
def power(scope: Scope, type_: Type, depth: int) -> Expression:
    if scope.flip():
        return operate("pow", positive(factor(scope, type_)), _fraction(scope, type_))
    return operate("pow", positive(leaf(scope, type_)), number(scope.choices.pick((0.25, -0.5, 0.375)), type_))


@value_rule(Sort.REAL, needs=_MATHS)
def fused(scope: Scope, type_: Type, depth: int) -> Expression:
    return operate("fma", value(scope, type_, depth), factor(scope, type_), operand(scope, type_))


@value_rule(Sort.REAL, needs=_MATHS)
def modulo(scope: Scope, type_: Type, depth: int) -> Expression:
    """The shift keeps a constant away from the jumps."""
    shifted = operate("add", factor(scope, type_), number(THRESHOLDS[0], type_))
    return operate(scope.draft.choices.pick(("fmod", "remainder")), shifted, positive(leaf(scope, type_)))


@value_rule(Sort.REAL, needs=_MATHS)
def rounded(scope: Scope, type_: Type, depth: int) -> Expression:
    """Its derivative is zero, so it is only added. The shift keeps a constant away from the steps."""
    first = value(scope, type_, depth)
    with scope.peeking():
        shifted = operate("add", factor(scope, type_), number(THRESHOLDS[0], type_))
    return operate("add", first, operate(scope.choices.pick(("floor", "ceil", "round", "trunc")), shifted))


@value_rule(Sort.REAL, needs=("min-max",))
def extreme(scope: Scope, type_: Type, depth: int) -> Expression:
    """Only one operand counts at a point, so both stay unread."""
    with scope.peeking():
        first, second = value(scope, type_, depth), leaf(scope, type_)
    if first == second:
        second = operate("sub", number(THRESHOLDS[0], type_), second)
    return operate("maximum" if scope.flip() else "minimum", first, second)
