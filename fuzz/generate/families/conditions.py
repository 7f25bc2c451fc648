"""Conditions. Most compare a value with a threshold that the points lie on both sides of."""

from fuzz.generate.nodes import THRESHOLDS, compare, count_of, number, operate, whole
from fuzz.generate.palette import FLOATING, ORDERED
from fuzz.generate.reads import constants_of, holds, project, variables_of
from fuzz.generate.rules import Sort, value_rule
from fuzz.generate.scope import Scope, T
from fuzz.generate.values import condition
from oracles.language.syntax import Expression, Logical
from oracles.language.types import INT, ArrayType, TrackedType, Type

_ORDERINGS = ("lt", "gt", "le", "ge")


def _numbers(scope: Scope) -> list[Expression]:
    """For preference the small ones, which are close to the inputs and so differ from point to point."""
    real = scope.draft.real
    sources = [
        each for each in scope.bindings.values() if not each.constant and holds(scope, each.variable.type, real)
    ]
    small = [each for each in sources if each.magnitude <= scope.bounds.largest_factor]
    return [each.variable for each in (small if small and scope.maybe("condition-on-input") else sources)]


@value_rule(Sort.CONDITION)
def threshold(scope: Scope, type_: Type, depth: int) -> Expression | None:
    sources = _numbers(scope)
    if not sources:
        return None
    source = scope.choices.pick(sources)
    tracked = isinstance(source.type, TrackedType) and scope.flip()
    left = source if tracked else project(scope, source, scope.draft.real)
    ordering = scope.choices.pick(_ORDERINGS)
    if not tracked and scope.maybe("absolute-condition"):
        return compare(ordering, operate("abs", left), number(max(THRESHOLDS), left.type))
    return compare(ordering, left, number(scope.choices.pick(THRESHOLDS), left.type))


@value_rule(Sort.CONDITION)
def comparison(scope: Scope, type_: Type, depth: int) -> Expression | None:
    """Of two parameters or constants: two variables that are written may well hold the same value."""
    compared = T if scope.generic in (ORDERED, FLOATING) else scope.draft.real
    sources = [each for each in variables_of(scope, compared) if not scope.bindings[each.name].writable]
    if len(sources) < 2:
        return None
    return compare(scope.choices.pick(_ORDERINGS), sources[0], scope.choices.pick(sources[1:]))


@value_rule(Sort.CONDITION, Sort.BOOL)
def int_comparison(scope: Scope, type_: Type, depth: int) -> Expression | None:
    known = constants_of(scope, INT)
    if not known:
        return None
    source = scope.choices.pick(known[::-1])
    if scope.flip():
        return compare("ne" if scope.flip() else "eq", operate("rem", source, whole(2)), whole(0))
    return compare(scope.choices.pick((*_ORDERINGS, "eq")), source, whole(scope.choices.between(1, 2)))


@value_rule(Sort.CONDITION, needs=("array",))
def count_comparison(scope: Scope, type_: Type, depth: int) -> Expression | None:
    arrays = [each.variable for each in scope.bindings.values() if isinstance(each.variable.type, ArrayType)]
    return (
        compare("gt", count_of(scope.choices.pick(arrays)), whole(scope.draft.shortest_array)) if arrays else None
    )


@value_rule(Sort.CONDITION)
def logic(scope: Scope, type_: Type, depth: int) -> Expression | None:
    if depth == 0:
        return None
    operator = scope.choices.pick(("!", "&&", "||"))
    if operator == "!":
        return operate("not", condition(scope, 0))
    return Logical(operator, condition(scope, 0), condition(scope, 0))


@value_rule(Sort.BOOL, needs=("without-derivative",))
def stored_condition(scope: Scope, type_: Type, depth: int) -> Expression:
    return operate("without_derivative", condition(scope, 0))
