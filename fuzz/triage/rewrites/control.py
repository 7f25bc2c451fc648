"""Control flow, spelled another way."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from fuzz.reduce.editing import fresh_names
from fuzz.triage.sites import Site
from oracles.language import syntax as s
from oracles.language.program import Program
from oracles.language.types import BOOL, INT

_TRUE, _FALSE = s.Literal(True, BOOL), s.Literal(False, BOOL)


def runs_with_its_statement(site: Site) -> bool:
    """Whether an expression is evaluated exactly once each time, so that it can be worked out beforehand."""
    statement = site.statement
    if statement is None or statement is site or isinstance(statement.node, s.While | s.Repeat):
        return False
    inner = takewhile(lambda each: each is not statement, site.and_around())
    return not any(
        isinstance(each.parent and each.parent.node, s.Attempt)
        or each.field in ("if_true", "if_false", "right", "fallback", "place")
        for each in inner
    )


def repeat_as_while(site: Site) -> Iterator[Program]:
    if isinstance(loop := site.node, s.Repeat):
        first = s.Variable(next(fresh_names(site.program)), BOOL)
        again = s.While(s.Logical("||", first, loop.condition), (s.Assign(first, _FALSE), *loop.body), loop.label)
        yield site.replaced((s.Declare(first.name, BOOL, True, _TRUE), again))


def for_as_while(site: Site) -> Iterator[Program]:
    if isinstance(loop := site.node, s.For):
        fresh, step = fresh_names(site.program), loop.step or 1
        counter, stop = s.Variable(next(fresh), INT), s.Variable(next(fresh), INT)
        comparison = ("l" if step > 0 else "g") + ("e" if loop.closed else "t")
        own = [s.Declare(loop.variable, INT, False, counter)] if loop.variable else []
        body = (*own, s.Assign(counter, s.Literal(step, INT), "add"), *loop.body)
        bounds = s.Declare(counter.name, INT, True, loop.start), s.Declare(stop.name, INT, False, loop.stop)
        yield site.replaced((*bounds, s.While(s.Operation(comparison, (counter, stop), BOOL), body, loop.label)))


def condition_inside(site: Site) -> Iterator[Program]:
    if isinstance(loop := site.node, s.While) and loop.condition != _TRUE and not loop.binds:
        leave = s.If(s.Operation("not", (loop.condition,), BOOL), (s.Break(),))
        yield site.replaced((replace(loop, condition=_TRUE, body=(leave, *loop.body)),))


def guard_as_if(site: Site) -> Iterator[Program]:
    if isinstance(guard := site.node, s.Guard) and not guard.binds:
        yield site.replaced((s.If(s.Operation("not", (guard.condition,), BOOL), guard.otherwise),))


def ternary_as_if(site: Site) -> Iterator[Program]:
    if isinstance(site.node, s.Ternary) and runs_with_its_statement(site):
        result = s.Variable(next(fresh_names(site.program)), site.node.type)

        def assigning(value: s.Expression) -> s.Statement:
            if isinstance(value, s.Ternary):
                return s.If(value.condition, (assigning(value.if_true),), (assigning(value.if_false),))
            return s.Assign(result, value)

        yield site.replaced(result, before=(s.Declare(result.name, result.type, False, None), assigning(site.node)))


def return_in_place(site: Site) -> Iterator[Program]:
    """At the value of an assignment that ends a branch, where only the variable's `return` follows."""
    statement = site.statement
    if not (statement and site.parent is statement and site.field == "value" and (branch := statement.parent)):
        return
    is_last = branch.named(statement.field)[-1] is statement and isinstance(branch.node, s.If | s.Do)
    if is_last and isinstance(assign := statement.node, s.Assign) and not assign.primitive and branch.parent:
        ending = [each.node for each in branch.parent.named(branch.field)[-2:]]
        if ending == [branch.node, s.Return(assign.place)]:
            yield statement.replaced((s.Return(assign.value),))
