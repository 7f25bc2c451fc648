"""SIMD vectors. Swift differentiates few of their operations, so each is made, changed and read here."""

from fuzz.generate.families.loops import now_or_in_a_block
from fuzz.generate.nodes import whole
from fuzz.generate.rules import statement_rule
from fuzz.generate.scope import Scope
from fuzz.generate.values import factor, leaf, operand, positive
from fuzz.generate.writes import declare, ensure_accumulator
from oracles.language.syntax import Assign, Builtin, Declare, Expression, Subscript, Variable
from oracles.language.types import VECTOR_WIDTHS, VectorType


@statement_rule("simd", room=5, nests=True)
def vector(scope: Scope) -> bool:
    if scope.generic:
        return False
    ensure_accumulator(scope)
    type_ = VectorType(scope.draft.real, scope.choices.pick(VECTOR_WIDTHS))
    variable = scope.fresh("w", type_)
    scope.emit(Declare(variable.name, type_, True, Builtin("splat", (operand(scope, type_.element),), type_)))

    def lane() -> Expression:
        return Subscript(variable, whole(scope.choices.below(type_.width)), type_.element)

    def change() -> None:
        scope.emit(
            Assign(lane(), leaf(scope, type_.element))
            if scope.flip()
            else Assign(variable, _changed(scope, variable, type_))
        )
        scope.writes += 1

    for _ in range(scope.choices.between(1, 2)):
        now_or_in_a_block(scope, change)
    declare(scope, lane() if scope.flip() else Builtin("sum", (variable,), type_.element))
    return True


def _changed(scope: Scope, old: Variable, type_: VectorType) -> Expression:
    """Swift adds only a scalar to a vector, but multiplies and divides by either."""
    name, real = scope.choices.pick(("add", "sub", "mul", "div")), type_.element
    other = leaf(scope, real) if name in ("add", "sub") else factor(scope, real)
    other = positive(other) if name == "div" else other
    if name in ("mul", "div") and scope.flip():
        other = Builtin("splat", (other,), type_)
    return Builtin(f"lanewise_{name}", (other, old) if name != "div" and scope.flip() else (old, other), type_)
