"""Declarations and assignments."""

from fuzz.generate.blending import join
from fuzz.generate.magnitudes import magnitude
from fuzz.generate.nodes import is_numeric, operate, root
from fuzz.generate.palette import any_type, differentiable_type
from fuzz.generate.rules import statement_rule
from fuzz.generate.scope import Binding, Scope
from fuzz.generate.shapes import Aggregate
from fuzz.generate.values import any_value, factor, integer, leaf, literal, positive, stop, value
from fuzz.generate.writes import assign, declare, declare_accumulator, keep, places_in, writable
from oracles.language.syntax import Declare, Evaluate, Expression
from oracles.language.types import BOOL


@statement_rule()
def declaration(scope: Scope) -> bool:
    keep(scope, any_value(scope, any_type(scope)))
    return True


@statement_rule(room=3)
def accumulator(scope: Scope) -> bool:
    declare_accumulator(scope, any_type(scope))
    return True


def _places(scope: Scope) -> list[Expression]:
    return [place for variable in writable(scope) for place in places_in(scope, variable)]


@statement_rule()
def update(scope: Scope) -> bool:
    """A new value that depends on the old one."""
    places = [place for place in _places(scope) if not isinstance(place.type, Aggregate)]
    if not places:
        return False
    place = scope.choices.pick(places)
    type_ = place.type
    scope.unread = [each for each in scope.unread if each != place]
    match scope.choose(
        ("update-by-sum", "update-by-product", "update-by-quotient") if is_numeric(type_) else ("update-by-sum",)
    ):
        case "update-by-product":
            assign(scope, place, operate("mul", place, factor(scope, type_)))
        case "update-by-quotient":
            assign(scope, place, operate("div", place, positive(leaf(scope, type_))))
        case _:
            assign(scope, place, join(scope, place, value(scope, type_, 1)))
    return True


@statement_rule()
def overwrite(scope: Scope) -> bool:
    """A new value that need not depend on the old one, which has been read."""
    waiting = [root(place).name for place in scope.unread]
    places = [place for place in _places(scope) if root(place).name not in waiting]
    if not places:
        return False
    place = scope.choices.pick(places)
    assign(scope, place, any_value(scope, place.type))
    return True


@statement_rule()
def unread_result(scope: Scope) -> bool:
    """A value that nothing has to read, so that zero tangents flow."""
    with scope.peeking():
        made = any_value(scope, any_type(scope))
        if scope.flip():
            scope.emit(Evaluate(made))
        else:
            declare(scope, made)
    return True


@statement_rule(room=2)
def named_constant(scope: Scope) -> bool:
    if scope.generic:
        return False
    scope.mark_unread(declare_constant(scope))
    return True


def declare_constant(scope: Scope) -> Expression:
    """A `let` that depends on no differentiable parameter, or only through `withoutDerivative`."""
    type_ = scope.draft.real if scope.generic else differentiable_type(scope)
    stopped = stop(scope, type_) if scope.flip() else None
    return bind_constant(scope, "c", stopped or literal(scope, type_))


@statement_rule(room=3)
def named_steering(scope: Scope) -> bool:
    bind_constant(scope, "n", value(scope, BOOL, 1) if scope.maybe("bool-parameter") else integer(scope))
    return True


def bind_constant(scope: Scope, prefix: str, made: Expression) -> Expression:
    variable = scope.fresh(prefix, made.type)
    scope.emit(Declare(variable.name, made.type, False, made))
    scope.bind(Binding(variable, magnitude(scope, made), constant=True))
    return variable
