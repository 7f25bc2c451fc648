"""Lowering Optionals and errors. A function that throws gives an Optional, which is nil for the error."""

from collections.abc import Callable

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.builder import Builder
from fuzz.compiler.ir.core import Constant, Value
from fuzz.compiler.ir.types import BOOL, INT, Type, as_array
from fuzz.compiler.lower.body import Body, Handler, Path
from oracles.language import types as source
from oracles.language.program import Function


def result_of(function: Function) -> source.Type:
    return source.OptionalType(function.result) if function.throws else function.result


def has_value(builder: Builder, optional: Value) -> Value:
    return builder.emit(ops.OPS["ne"], [builder.emit(ops.COUNT, [optional], INT), Constant(INT, 0)], BOOL)


def unwrapped(builder: Builder, optional: Value) -> Value:
    return builder.emit(ops.ELEMENT, [optional, Constant(INT, 0)], as_array(optional.type).element)


def either(body: Body, optional: Value, if_some: Callable[[Value], Value], if_nil: Callable[[], Value]) -> Value:
    otherwise = body.fork(has_value(body, optional))
    paths = body.leave(if_some(unwrapped(body, optional)))
    body.join([otherwise])
    return body.join(paths + body.leave(if_nil()))[0]


def give(body: Body, result: Value) -> None:
    """Return normally."""
    body.leave_function(body.emit(ops.ARRAY, [result], _own_result(body)) if body.throws else result)


def throw(body: Body) -> None:
    if body.handlers:
        body.run_deferred(body.handlers[-1].deferred)
        body.handlers[-1].paths += body.leave()
    else:
        body.leave_function(body.emit(ops.ARRAY, [], _own_result(body)))


def checked(body: Body, outcome: Value) -> Value:
    """The result of a throwing call, on the path where it has one."""
    failed = body.fork(has_value(body, outcome))
    succeeded = body.leave()
    body.join([failed])
    throw(body)
    body.join(succeeded)
    return unwrapped(body, outcome)


def catching(body: Body, lower: Callable[[], list[Path]]) -> list[Path]:
    """Give the paths on which the code ends without an error, and go on where it ends with one."""
    body.handlers.append(handler := Handler(len(body.deferred)))
    paths = lower()
    body.handlers.pop()
    body.join(handler.paths)
    return paths


def _own_result(body: Body) -> Type:
    return body.function.signature.results[0].type
