"""`break`, `continue` and early `return`, under an `if` or in a `guard`."""

from collections.abc import Callable

from fuzz.generate.blocks import leave, settle
from fuzz.generate.rules import statement_rule
from fuzz.generate.scope import Scope
from fuzz.generate.values import condition
from fuzz.generate.writes import writable
from oracles.language.syntax import Break, Continue, Guard, If


def exit_under_condition(scope: Scope, jump: Callable[[], None]) -> bool:
    forms = [form for form in ("if", "guard") if scope.has(form)]
    if not forms:
        return False
    form, test = scope.choices.pick(forms), condition(scope)
    before, writes = scope.unread.copy(), scope.writes
    with scope.nested(0) as block:
        jump()
    scope.writes = writes  # the path that does not jump has yet to do something
    for place in before:
        scope.mark_unread(place)
    scope.emit(If(test, tuple(block)) if form == "if" else Guard(test, tuple(block)))
    return True


def _loop_jump(scope: Scope, kind: type[Break | Continue]) -> bool:
    def jump() -> None:
        if scope.maybe("work-before-jump"):
            settle(scope, writable(scope)[:1], scope.unread[-1:])
        if not scope.maybe("labelled-jump" if len(scope.loops) == 1 else "jump-out-of-nest"):
            scope.emit(kind())
            return
        loop = scope.loops[0]
        loop.label = loop.label or f"loop{next(scope.numbers)}"
        scope.emit(kind(loop.label))

    return bool(scope.loops) and exit_under_condition(scope, jump)


@statement_rule("break", nests=True)
def break_out(scope: Scope) -> bool:
    return _loop_jump(scope, Break)


@statement_rule("continue", nests=True)
def continue_on(scope: Scope) -> bool:
    return _loop_jump(scope, Continue)


@statement_rule("early-return", room=2, nests=True)
def early_return(scope: Scope) -> bool:
    """Not near the start of the entry, where it would skip most of the program."""
    if not scope.call_depth and scope.draft.statements < scope.bounds.fewest_statements // 2:
        return False
    return exit_under_condition(scope, lambda: leave(scope))
