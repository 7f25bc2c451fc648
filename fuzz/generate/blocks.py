"""Filling blocks with statements, and closing them so that what they computed reaches the result."""

from collections.abc import Callable

from fuzz.generate.blending import blend, can_blend, lead_numbers, take_unread
from fuzz.generate.nodes import root
from fuzz.generate.rules import StatementRule
from fuzz.generate.scope import Scope
from fuzz.generate.values import any_value
from fuzz.generate.writes import accumulate, declare, writable
from oracles.language.syntax import Block, Expression, Return, Variable
from oracles.language.types import VOID


def fill(scope: Scope, odds: str = "one-more-statement") -> None:
    while scope.room > 0 and scope.maybe(odds):
        before = scope.draft.statements
        if len(scope.unread) > scope.bounds.unread_values and not scope.block_depth:
            _gather(scope)
        _statement(scope)
        if scope.draft.statements == before:
            scope.limit -= 1  # so that this ends even where no rule applies


def _statement(scope: Scope) -> None:
    draft = scope.draft
    room, may_nest = scope.room, scope.block_depth < scope.bounds.block_depth
    rules = [rule for rule in draft.statement_rules if rule.room <= room and (may_nest or not rule.nests)]
    weights = [_weight(scope, rule) for rule in rules]
    while any(weights):
        index = scope.choices.weighted(weights)
        if rules[index].emit(scope):
            draft.used_rules.add(rules[index].name)
            return
        weights[index] = 0


def _weight(scope: Scope, rule: StatementRule) -> int:
    weights = scope.draft.weights
    return weights[rule.name] * (1 if rule.name in scope.draft.used_rules else weights["unused-rule"])


def _gather(scope: Scope) -> None:
    """Replace some of the unread values by one."""
    scope.unread = [number for place in scope.unread for number in lead_numbers(scope, place)]
    usable = [place for place in scope.unread if can_blend(scope, place.type, scope.number)]
    if len(usable) > 1:
        sources = take_unread(scope, scope.number, usable[: scope.bounds.unread_values])
        declare(scope, blend(scope, scope.number, sources), mutable=scope.maybe("mutable"))


def nested_block(scope: Scope, opening: Callable[[], None] | None = None) -> Block:
    """A block that falls through. The caller has called `ensure_accumulator`."""
    outer = writable(scope)
    outer_names = scope.bindings
    with scope.nested(scope.choices.between(1, scope.bounds.block_statements)) as block:
        if opening:
            opening()
        writes = scope.writes
        fill(scope)
        local = [place for place in scope.unread if root(place).name not in outer_names]
        if local or (scope.writes == writes and scope.maybe("no-idle-block")):
            settle(scope, outer, local)
    return tuple(block)


def settle(scope: Scope, targets: list[Variable], sources: list[Expression]) -> None:
    """Accumulate the sources, or without any some other value, in one of the targets."""
    fitting = [each for each in targets if all(can_blend(scope, source.type, each.type) for source in sources)]
    if targets:
        target = scope.choices.pick(fitting or targets)
        accumulate(scope, target, take_unread(scope, target.type, sources))


def leave(scope: Scope) -> None:
    """Return, with all that is unread in the result or in the `inout` parameters."""
    names = [output.name for output in scope.outputs]
    if scope.result == VOID:
        if sources := [place for place in scope.unread if root(place).name not in names]:
            settle(scope, scope.outputs, sources)
        if scope.block_depth:
            scope.emit(Return())
        return
    scope.unread = [place for place in scope.unread if root(place).name not in names]
    numbers = sum(len(lead_numbers(scope, place)) for place in scope.unread if place.type != scope.result)
    if numbers > scope.bounds.unread_values + 1:
        _gather(scope)
    if len(scope.unread) > 1 or (scope.unread and (scope.block or scope.unread[0].type != scope.result)):
        result = blend(scope, scope.result, take_unread(scope, scope.result))
    else:
        result = any_value(scope, scope.result)
    scope.emit(Return(result))
