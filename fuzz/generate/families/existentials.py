"""A requirement called on an existential. Swift differentiates that only where the existential is a constant."""

from fuzz.generate.rules import Sort, value_rule
from fuzz.generate.scope import Scope
from fuzz.generate.values import integer, operand
from oracles.language.syntax import Builtin, Expression
from oracles.language.types import DOUBLE, Type


@value_rule(Sort.REAL, needs=("existential",))
def scaled_by_any(scope: Scope, type_: Type, depth: int) -> Expression | None:
    if type_ is not DOUBLE:
        return None
    return Builtin("any_scale", (integer(scope), operand(scope, type_, depth)), type_)
