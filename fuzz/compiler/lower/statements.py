"""Lowering statements, and with them whole bodies."""

from collections.abc import Iterator

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import NOTHING, Constant
from fuzz.compiler.ir.flow import order_blocks
from fuzz.compiler.ir.types import BOOL, INT, UNIT, Array
from fuzz.compiler.lower import optionals, places
from fuzz.compiler.lower.body import Body, Loop, Path
from fuzz.compiler.lower.expressions import lower_expression, lower_place, lower_primitive
from oracles.language import syntax, walk
from oracles.language.program import Program


def lower_body(body: Body, block: syntax.Block) -> None:
    """The function gets one `return`, and every block has a way to it."""
    _block(body, block)
    if body.reachable:
        result = body.function.signature.results[0].type
        # With a result to give, only `while true` leads here, and then never at run time.
        if result == (Array(UNIT) if body.throws else UNIT):
            optionals.give(body, NOTHING)
        else:
            body.leave_function(body.emit(ops.TRAP, [], result))
    body.terminate(ops.RETURN, body.join(body.returns))
    order_blocks(body.function)


def _block(body: Body, block: syntax.Block) -> None:
    outside = len(body.deferred)
    for statement in block:
        if body.reachable:
            body.line = statement.line
            _statement(body, statement)
    body.run_deferred(outside)
    del body.deferred[outside:]


def _statement(body: Body, node: syntax.Statement) -> None:
    match node:
        case syntax.Declare():
            if node.value is not None:
                body.variables[node.name] = lower_expression(body, node.value)
        case syntax.Assign():
            place, value = lower_place(body, node.place), lower_expression(body, node.value)
            if (primitive := node.primitive) is None:
                places.write(body, place, value)
            else:
                places.update(body, place, lambda old: lower_primitive(body, primitive, [old, value], old.type))
        case syntax.Append():
            place, value = lower_place(body, node.place), lower_expression(body, node.value)
            places.update(body, place, lambda old: body.emit(ops.APPEND, [old, value], old.type))
        case syntax.Destructure():
            elements = body.destructure(lower_expression(body, node.value))
            body.variables.update((name, each) for name, each in zip(node.names, elements, strict=True) if name)
        case syntax.Evaluate():
            lower_expression(body, node.value)
        case syntax.Return():
            optionals.give(body, NOTHING if node.value is None else lower_expression(body, node.value))
        case syntax.If():
            _if(body, node, node.then)
        case syntax.Guard():
            _if(body, node, ())
        case syntax.For():
            _for(body, node)
        case syntax.While():
            _while(body, node)
        case syntax.Repeat():
            _repeat(body, node)
        case syntax.Break() | syntax.Continue():
            loop = _enclosing_loop(body, node.label)
            body.run_deferred(loop.deferred)
            (loop.breaks if isinstance(node, syntax.Break) else loop.continues).extend(body.leave())
        case syntax.Throw():
            optionals.throw(body)
        case syntax.Do():
            paths = optionals.catching(body, lambda: _paths_through(body, node.body))
            body.join(paths + _paths_through(body, node.handler))
        case syntax.Defer():
            body.deferred.append(lambda: _block(body, node.body))


def _paths_through(body: Body, block: syntax.Block) -> list[Path]:
    _block(body, block)
    return body.leave()


def _test(body: Body, node: syntax.If | syntax.Guard | syntax.While) -> Path:
    """Go on where the condition holds, and give the path where it does not."""
    condition = lower_expression(body, node.condition)
    if node.binds is None:
        return body.fork(condition)
    if_nil = body.fork(optionals.has_value(body, condition))
    body.variables[node.binds] = optionals.unwrapped(body, condition)
    return if_nil


def _if(body: Body, node: syntax.If | syntax.Guard, then: syntax.Block) -> None:
    if_false = _test(body, node)
    paths = _paths_through(body, then)
    body.join([if_false])
    body.join(paths + _paths_through(body, node.otherwise))


def _for(body: Body, node: syntax.For) -> None:
    start, stop = lower_expression(body, node.start), lower_expression(body, node.stop)
    step = node.step or 1
    counter = f"counter {len(body.loops)}"  # no variable's name has a space
    body.variables[counter] = start
    header, carried = body.open_loop([counter, *_assigned(body, node)], "for")
    index = body.variables[counter]
    comparison = ("le" if node.closed else "lt") if step > 0 else ("ge" if node.closed else "gt")
    finished = body.fork(body.emit(ops.OPS[comparison], [index, stop], BOOL))
    if node.variable:
        body.variables[node.variable] = index
    breaks = _loop_body(body, node)
    if body.reachable:
        body.variables[counter] = body.emit(ops.ADD, [index, Constant(INT, step)], INT)
    for path in body.leave():
        body.jump(path, header, carried)
    body.join([finished, *breaks])
    body.variables.pop(counter, None)


def _while(body: Body, node: syntax.While) -> None:
    header, carried = body.open_loop(_assigned(body, node), "while")
    finished = _test(body, node)
    breaks = _loop_body(body, node)
    for path in body.leave():
        body.jump(path, header, carried)
    body.join([finished, *breaks])


def _repeat(body: Body, node: syntax.Repeat) -> None:
    header, carried = body.open_loop(_assigned(body, node), "repeat")
    exits = _loop_body(body, node)
    if body.reachable:
        exits.insert(0, body.fork(lower_expression(body, node.condition)))
    for path in body.leave():
        body.jump(path, header, carried)
    body.join(exits)


def _loop_body(body: Body, node: syntax.For | syntax.While | syntax.Repeat) -> list[Path]:
    """Go on where an iteration ends, and give the paths that break out."""
    loop = Loop(node.label, len(body.deferred))
    body.loops.append(loop)
    _block(body, node.body)
    body.loops.pop()
    body.line = node.line
    body.join(body.leave() + loop.continues)
    return loop.breaks


def _enclosing_loop(body: Body, label: str | None) -> Loop:
    return next(loop for loop in reversed(body.loops) if label in (None, loop.label))


def _assigned(body: Body, loop: syntax.Statement) -> dict[str, None]:
    """The names of the variables that a loop may write, in order."""
    names: dict[str, None] = {}
    for place in _written_places(body.module.program, loop):
        variable = walk.root_of(place)
        assert isinstance(variable, syntax.Variable)
        names[variable.name] = None
    return names


def _written_places(program: Program, statement: syntax.Statement) -> Iterator[syntax.Expression]:
    for node in walk.descendants(statement):
        if isinstance(node, syntax.Assign | syntax.Append):
            yield node.place
        yield from walk.inout_arguments(node, program).values()
