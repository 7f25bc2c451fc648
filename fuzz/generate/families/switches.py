"""A `switch` with several cases, on an Int or on the enum that stands for one."""

from functools import partial, reduce

from fuzz.generate.blocks import nested_block
from fuzz.generate.families.branches import rejoin
from fuzz.generate.families.variables import bind_constant
from fuzz.generate.nodes import compare, whole
from fuzz.generate.reads import constants_of
from fuzz.generate.rules import statement_rule
from fuzz.generate.scope import Scope
from fuzz.generate.values import integer
from fuzz.generate.writes import ensure_accumulator
from oracles.language.switches import breaks
from oracles.language.syntax import Block, Expression, If, Logical, Switch
from oracles.language.types import INT

# The numbers of each case. The points and the loops reach all of them, and the `default`.
_CASES = (((0,), (1,)), ((1,), (2,)), ((0,), (1, 2)), ((0, 2), (1,)), ((0,), (1,), (2,)))


@statement_rule("switch", room=5, nests=True)
def switch_on_int(scope: Scope) -> bool:
    ensure_accumulator(scope)
    known = constants_of(scope, INT)
    subject = known[-1] if known else bind_constant(scope, "n", integer(scope))
    form = Switch.ON_ENUM if scope.maybe("switch-on-enum") else Switch.ON_VALUE

    def arm() -> Block:
        before = scope.unread.copy()
        block = nested_block(scope)
        rejoin(scope, before)
        return block

    arms = [(numbers, arm()) for numbers in scope.choices.pick(_CASES)]
    rest = arm() if scope.maybe("else") else ()
    can_switch = not any(map(breaks, (rest, *(block for _, block in arms))))
    for numbers, block in reversed(arms):
        tests: list[Expression] = [compare("eq", subject, whole(each)) for each in numbers]
        rest = (If(reduce(partial(Logical, "||"), tests), block, rest, switch=form if can_switch else None),)
    scope.draft.statements += len(arms) - 1
    scope.emit(rest[0])
    return True
