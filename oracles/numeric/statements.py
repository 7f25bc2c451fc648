"""Turns a statement into a closure that takes a frame and returns None, or the signal of a jump."""

from collections.abc import Callable
from typing import Any

from oracles.language import syntax
from oracles.language.syntax import Block
from oracles.numeric.defects import Defect, DefectError
from oracles.numeric.expressions import choice, expression
from oracles.numeric.places import Place
from oracles.numeric.scope import Loop, Scope
from oracles.numeric.values import Code, Frame, ThrownError

# Neither can be the name of a variable.
RESULT = "<result>"  # where `return` leaves its value; also its signal
_UNNAMED = "<unnamed>"


def block(statements: Block, scope: Scope, extra_operations: int = 0) -> Code:
    outer = scope.operations, scope.statement
    scope.operations = len(statements) + extra_operations
    codes = []
    for position, statement in enumerate(statements):
        scope.statement = statement
        if type(statement) is syntax.Defer:
            codes.append(_deferring(block(statement.body, scope), block(statements[position + 1 :], scope)))
            break
        codes.append(_TRANSLATORS[type(statement)](statement, scope))
    operations, charge = scope.operations, scope.linker.run.charge
    scope.operations, scope.statement = outer

    def execute(frame: Frame) -> object:
        charge(operations)
        for code in codes:
            try:
                signal = code(frame)
            except DefectError as error:
                error.line = error.line or statements[codes.index(code)].line
                raise
            if signal:
                return signal
        return None

    return execute if operations else _nothing


def _deferring(deferred: Code, rest: Code) -> Code:
    def execute(frame: Frame) -> object:
        try:
            signal = rest(frame)
        except ThrownError:
            deferred(frame)
            raise
        result = frame.get(RESULT)
        deferred(frame)
        frame[RESULT] = result  # a nested function leaves its own result there too
        return signal

    return execute


def _throw(frame: Frame) -> None:
    raise ThrownError


def _do(node: syntax.Do, scope: Scope) -> Code:
    body, handler = block(node.body, scope), scope.linker.watcher.event("branch", block(node.handler, scope))

    def execute(frame: Frame) -> object:
        try:
            return body(frame)
        except ThrownError:
            pass
        return handler(frame)

    return execute


def _test(node: syntax.If | syntax.Guard | syntax.While | syntax.Repeat, scope: Scope) -> Code:
    condition, name = expression(node.condition, scope), getattr(node, "binds", None)

    def bind(frame: Frame) -> bool:
        optional = condition(frame)
        if optional.count and name:
            frame[name] = optional[0]
        return bool(optional.count)

    return bind if name else condition


def _nothing(frame: Frame) -> None:
    return None


def _setting(name: str, value: Code, signal: object = None) -> Code:
    def set_variable(frame: Frame) -> object:
        frame[name] = value(frame)
        return signal

    return set_variable


def _declare(node: syntax.Declare, scope: Scope) -> Code:
    return _setting(node.name, scope.product(expression(node.value, scope))) if node.value else _nothing


def _destructure(node: syntax.Destructure, scope: Scope) -> Code:
    names, value = [name or _UNNAMED for name in node.names], scope.product(expression(node.value, scope))
    return lambda frame: frame.update(zip(names, value(frame), strict=True))


def _assign(node: syntax.Assign, scope: Scope) -> Code:
    if node.primitive:
        type_ = scope.resolve(node.place.type)
        scope.operations += 1
        combine = scope.product(scope.linker.rules.find(node.primitive, type_, type_))
        return _update(node.place, expression(node.value, scope), combine, scope)
    value = scope.product(expression(node.value, scope))
    if isinstance(node.place, syntax.Variable):
        return _setting(node.place.name, value)
    return _update(node.place, value, lambda old, new: new, scope)


def _append(node: syntax.Append, scope: Scope) -> Code:
    run, value = scope.linker.run, scope.product(expression(node.value, scope))
    return _update(node.place, value, lambda array, element: array.extended([element], run), scope)


def _update(target: syntax.Expression, value: Code, combine: Callable[[Any, Any], Any], scope: Scope) -> Code:
    if isinstance(target, syntax.Variable):
        name = target.name

        def update_variable(frame: Frame) -> None:
            operand = value(frame)
            frame[name] = combine(frame[name], operand)

        return update_variable
    place = Place(target, scope, expression)

    def update_part(frame: Frame) -> None:
        path = place.locate(frame)
        operand = value(frame)
        place.store(frame, path, combine(place.load(frame, path), operand))

    return update_part


def _evaluate(node: syntax.Evaluate, scope: Scope) -> Code:
    return _setting(_UNNAMED, scope.product(expression(node.value, scope)))


def _return(node: syntax.Return, scope: Scope) -> Code:
    value = scope.product(expression(node.value, scope)) if node.value else lambda frame: []
    return _setting(RESULT, value, signal=RESULT)


def _branch(node: syntax.If | syntax.Guard, scope: Scope) -> Code:
    then = node.then if isinstance(node, syntax.If) else ()
    return choice(_test(node, scope), block(then, scope), block(node.otherwise, scope), scope)


def _loop_body(node: syntax.For | syntax.While | syntax.Repeat, scope: Scope, head: int) -> tuple[Loop, Code]:
    """`head` is the number of operations that each trip takes outside the body."""
    loop = Loop(node.label)
    scope.loops.append(loop)
    body = block(node.body, scope, head + 1)
    scope.loops.pop()
    return loop, scope.linker.watcher.event("loop", body)


def _for(node: syntax.For, scope: Scope) -> Code:
    start, stop = expression(node.start, scope), expression(node.stop, scope)
    loop, body = _loop_body(node, scope, 0)
    name, step = node.variable or _UNNAMED, node.step or 1
    overshoot = (1 if step > 0 else -1) if node.closed else 0

    def execute(frame: Frame) -> object:
        first, last = start(frame), stop(frame)
        if node.step is None and last < first:
            raise DefectError(Defect.TRAPS, f"a range goes backwards, from {first} to {last}")
        for index in range(first, last + overshoot, step):
            frame[name] = index
            signal = body(frame)
            if signal and signal is not loop.continues:
                return None if signal is loop.breaks else signal
        return None

    return execute


def _conditional_loop(node: syntax.While | syntax.Repeat, scope: Scope) -> Code:
    before = scope.operations
    condition = _test(node, scope)
    loop, body = _loop_body(node, scope, scope.operations - before)
    runs_once = isinstance(node, syntax.Repeat)

    def execute(frame: Frame) -> object:
        goes_on = runs_once or condition(frame)
        while goes_on:
            signal = body(frame)
            if signal and signal is not loop.continues:
                return None if signal is loop.breaks else signal
            goes_on = condition(frame)
        return None

    return execute


def _jump(node: syntax.Break | syntax.Continue, scope: Scope) -> Code:
    loop = next(each for each in reversed(scope.loops) if node.label in (None, each.label))
    signal = loop.breaks if isinstance(node, syntax.Break) else loop.continues
    return lambda frame: signal


_TRANSLATORS: dict[type, Callable[[Any, Scope], Code]] = {
    syntax.Declare: _declare,
    syntax.Destructure: _destructure,
    syntax.Assign: _assign,
    syntax.Append: _append,
    syntax.Evaluate: _evaluate,
    syntax.If: _branch,
    syntax.Guard: _branch,
    syntax.For: _for,
    syntax.While: _conditional_loop,
    syntax.Repeat: _conditional_loop,
    syntax.Break: _jump,
    syntax.Continue: _jump,
    syntax.Return: _return,
    syntax.Throw: lambda node, scope: _throw,
    syntax.Do: _do,
}
