"""Ints. Each lies between 0 and `Bounds.largest_int`, and none is made from an active value in Swift's sight."""

from fuzz.generate.nodes import THRESHOLDS, count_of, number, operate, whole
from fuzz.generate.reads import constants_of, read
from fuzz.generate.rules import Sort, value_rule
from fuzz.generate.scope import Scope
from fuzz.generate.values import condition, literal, squash
from oracles.language.syntax import Expression, Operation, Ternary
from oracles.language.types import INT, ArrayType, Type


@value_rule(Sort.INT, Sort.BOOL)
def steering_literal(scope: Scope, type_: Type, depth: int) -> Expression:
    return literal(scope, type_)


@value_rule(Sort.INT, Sort.BOOL, Sort.CONDITION)
def steering_variable(scope: Scope, type_: Type, depth: int) -> Expression | None:
    known = constants_of(scope, type_)
    return scope.choices.pick(known) if known else None


@value_rule(Sort.INT)
def int_arithmetic(scope: Scope, type_: Type, depth: int) -> Expression | None:
    known = constants_of(scope, INT)
    if not known:
        return None
    source = scope.choices.pick(known)
    match scope.choices.below(4):
        case 0:
            return operate("sub", whole(scope.bounds.largest_int), source)
        case 1:
            return operate("div", source, whole(2))
        case 2:
            return operate("max" if scope.flip() else "min", source, whole(2))
    return _wrapped(scope, operate("add", operate("mul", source, whole(2)), whole(1)))


@value_rule(Sort.INT, needs=("ternary",))
def chosen_int(scope: Scope, type_: Type, depth: int) -> Expression:
    few, many = scope.choices.below(2), scope.choices.between(2, scope.bounds.largest_int)
    return Ternary(condition(scope, 0), whole(few), whole(many), INT)


@value_rule(Sort.INT, needs=("without-derivative",))
def truncated_real(scope: Scope, type_: Type, depth: int) -> Expression | None:
    real = scope.draft.real
    source = read(scope, real)
    if source is None:
        return None
    shifted = operate("add", squash(scope, source), number(scope.bounds.largest_factor + THRESHOLDS[0], real))
    return _wrapped(scope, operate("without_derivative", Operation("convert", (shifted,), INT)))


@value_rule(Sort.INT, needs=("array", "without-derivative"))
def array_count(scope: Scope, type_: Type, depth: int) -> Expression | None:
    arrays = [each.variable for each in scope.bindings.values() if isinstance(each.variable.type, ArrayType)]
    return _wrapped(scope, operate("without_derivative", count_of(scope.choices.pick(arrays)))) if arrays else None


def _wrapped(scope: Scope, source: Expression) -> Expression:
    return operate("rem", source, whole(scope.bounds.largest_int))
