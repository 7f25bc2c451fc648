"""The operators on Float, Double and Tracked."""

from fuzz.generate.nodes import convert, operate
from fuzz.generate.reads import variables_of
from fuzz.generate.rules import Sort, value_rule
from fuzz.generate.scope import Scope
from fuzz.generate.values import constant, factor, leaf, operand, positive, squash, stop, value
from oracles.language.syntax import Expression
from oracles.language.types import DOUBLE, FLOAT, INT, Type


def _either_order(scope: Scope, primitive: str, first: Expression, second: Expression) -> Expression:
    return operate(primitive, second, first) if scope.flip() else operate(primitive, first, second)


@value_rule(Sort.REAL, Sort.TRACKED)
def sum_or_difference(scope: Scope, type_: Type, depth: int) -> Expression:
    first, second = value(scope, type_, depth), operand(scope, type_)
    return _either_order(scope, "sub" if first != second and scope.flip() else "add", first, second)


@value_rule(Sort.REAL, Sort.TRACKED)
def product(scope: Scope, type_: Type, depth: int) -> Expression:
    first = value(scope, type_, depth)
    second = squash(scope, constant(scope, type_)) if scope.maybe("constant-operand") else factor(scope, type_)
    return _either_order(scope, "mul", first, second)


@value_rule(Sort.REAL, Sort.TRACKED)
def quotient(scope: Scope, type_: Type, depth: int) -> Expression:
    return operate("div", operand(scope, type_, depth), positive(leaf(scope, type_)))


@value_rule(Sort.REAL)
def negation(scope: Scope, type_: Type, depth: int) -> Expression:
    return operate("neg", value(scope, type_, depth))


@value_rule(Sort.REAL, needs=("float",))
def other_precision(scope: Scope, type_: Type, depth: int) -> Expression:
    return convert(value(scope, FLOAT if type_ is DOUBLE else DOUBLE, depth), type_)


@value_rule(Sort.TRACKED)
def tracking(scope: Scope, type_: Type, depth: int) -> Expression:
    return convert(value(scope, scope.draft.real, depth), type_)


@value_rule(Sort.REAL)
def with_int(scope: Scope, type_: Type, depth: int) -> Expression | None:
    """In a loop, this makes each trip differ from the last."""
    counters = variables_of(scope, INT)
    if not counters:
        return None
    counter = convert(counters[-1], type_)
    first = value(scope, type_, depth)
    return operate("div", first, positive(counter)) if scope.flip() else operate("add", first, counter)


@value_rule(Sort.REAL, Sort.TRACKED, needs=("without-derivative",))
def with_stopped(scope: Scope, type_: Type, depth: int) -> Expression | None:
    stopped = stop(scope, type_)
    return stopped and _either_order(scope, "mul", value(scope, type_, depth), squash(scope, stopped))
