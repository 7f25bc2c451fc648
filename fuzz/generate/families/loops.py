"""Loops. Each ends by a counter that nothing else writes, and that steps before any `continue` can run."""

from collections.abc import Callable

from fuzz.generate.blocks import nested_block
from fuzz.generate.families.branches import rejoin
from fuzz.generate.nodes import THRESHOLDS, compare, number, whole
from fuzz.generate.rules import statement_rule
from fuzz.generate.scope import Binding, Loop, Scope
from fuzz.generate.values import condition, factor, integer
from fuzz.generate.writes import ensure_accumulator, step
from oracles.language.syntax import Block, Declare, Expression, For, If, Logical, Repeat, Variable, While
from oracles.language.types import INT

Counting = tuple[Expression, Callable[[], None]]  # the condition, and what steps the counter


def can_loop(scope: Scope) -> bool:
    return scope.loop_depth < scope.bounds.loop_depth


def loop_body(scope: Scope, opening: Callable[[], None] | None) -> tuple[Block, str | None]:
    """The body, and the loop's label if a jump names it."""
    before = scope.unread.copy()
    scope.loops.append(Loop())
    body = nested_block(scope, opening)
    rejoin(scope, before)
    return body, scope.loops.pop().label


def for_loop(scope: Scope, opening: Callable[[], None] | None = None) -> None:
    start, stop, closed, stride = _range(scope)
    index = scope.fresh("i", INT) if scope.maybe("loop-variable") else None

    def begin() -> None:
        if index:
            scope.bind(Binding(index, constant=True))
        if opening:
            opening()

    body, label = loop_body(scope, begin)
    scope.emit(For(index.name if index else None, start, stop, body, closed, stride, label))


def now_or_in_a_block(scope: Scope, emit: Callable[[], None]) -> None:
    """Straight away, under an `if` or in a loop. The caller has called `ensure_accumulator`."""
    if scope.has("for") and can_loop(scope) and scope.flip():
        for_loop(scope, emit)
    elif scope.has("if") and scope.flip():
        test, before = condition(scope), scope.unread.copy()
        scope.emit(If(test, nested_block(scope, emit)))
        rejoin(scope, before)
    else:
        emit()


def _range(scope: Scope) -> tuple[Expression, Expression, bool, int | None]:
    end = integer(scope)
    match scope.choose(("half-open-range", "closed-range", "stride")):
        case "closed-range":
            return whole(0), end, True, None
        case "stride" if scope.flip():
            return end, whole(0), scope.flip(), -1
        case "stride":
            return whole(scope.choices.below(2)), end, scope.flip(), scope.choices.between(1, 2)
    return whole(0), end, False, None


@statement_rule("for", room=2, nests=True)
def for_range(scope: Scope) -> bool:
    if not can_loop(scope):
        return False
    ensure_accumulator(scope)
    for_loop(scope)
    return True


@statement_rule("while", room=4, nests=True)
def while_loop(scope: Scope) -> bool:
    if not can_loop(scope):
        return False
    test, advance = _counting(scope)
    scope.emit(While(test, *loop_body(scope, advance)))
    return True


@statement_rule("repeat", room=4, nests=True)
def repeat_loop(scope: Scope) -> bool:
    if not can_loop(scope):
        return False
    test, advance = _counting(scope)
    body, label = loop_body(scope, advance)
    scope.emit(Repeat(body, test, label))
    return True


def _counting(scope: Scope) -> Counting:
    ensure_accumulator(scope)
    by_real = not scope.generic and scope.maybe("real-counter")
    test, advance = _real_counter(scope) if by_real else _int_counter(scope)
    return (Logical("&&", test, condition(scope, 0)) if scope.maybe("second-loop-condition") else test), advance


def declare_counter(scope: Scope, start: Expression) -> Variable:
    counter = scope.fresh("i" if start.type is INT else "t", start.type)
    scope.emit(Declare(counter.name, counter.type, True, start))
    return counter


def _int_counter(scope: Scope) -> Counting:
    end = integer(scope)
    counter = declare_counter(scope, whole(0))

    def advance() -> None:
        scope.bind(Binding(counter))  # in the body only: after the loop it would be the same at every point
        step(scope, counter, whole(1))

    return compare("lt", counter, end), advance


def _real_counter(scope: Scope) -> Counting:
    """An active counter: the number of trips depends on the input with no Int in between."""
    real = scope.draft.real
    counter = declare_counter(scope, factor(scope, real))
    scope.bind(Binding(counter))
    scope.unread.append(counter)
    # From the lowest factor, this takes `largest_int` trips or one more.
    amount = number(scope.bounds.largest_factor / scope.bounds.largest_int, real)
    return compare("lt", counter, number(max(THRESHOLDS), real)), lambda: step(scope, counter, amount)
