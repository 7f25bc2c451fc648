"""Turns an expression into a closure that takes a frame and returns its value.

Code that may recurse calls Python functions only, and never with `*arguments`: any other call takes C stack.
"""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

from oracles.language import syntax
from oracles.language.syntax import Expression
from oracles.language.types import OptionalType, StructType, Type
from oracles.language.walk import descendants
from oracles.numeric.builtins import BUILTIN_RULES
from oracles.numeric.defects import Defect, DefectError
from oracles.numeric.places import Place, field_of
from oracles.numeric.rules import same
from oracles.numeric.scope import Scope
from oracles.numeric.values import Array, Code, Datum, Frame, ThrownError, constant


def expression(node: Expression, scope: Scope) -> Code:
    if type(node) is syntax.Variable:
        return itemgetter(node.name)
    if type(node) is syntax.Literal:
        return _literal(node, scope)
    scope.operations += 1
    return _TRANSLATORS[type(node)](node, scope)


def _each(nodes: Sequence[Expression], scope: Scope) -> list[Code]:
    return [expression(node, scope) for node in nodes]


def _list_of(parts: list[Code]) -> Code:
    return lambda frame: [part(frame) for part in parts]


def _literal(node: syntax.Literal, scope: Scope) -> Code:
    arithmetic = scope.linker.rules.arithmetic(scope.resolve(node.type))
    value = arithmetic.exact(node.value) if arithmetic else node.value
    return lambda frame: value


def _part(base: Code, position: int) -> Code:
    return lambda frame: base(frame)[position]


def _subscript(node: syntax.Subscript, scope: Scope) -> Code:
    base, index = expression(node.base, scope), expression(node.index, scope)
    return lambda frame: base(frame)[index(frame)]


def _operation(primitive: str, node: syntax.Operation | syntax.RequirementCall, scope: Scope) -> Code:
    rule = scope.linker.rules.find(primitive, scope.resolve(node.arguments[0].type), scope.resolve(node.type))
    operands = _each(node.arguments, scope)
    if len(operands) == 2:
        left, right = operands
        return lambda frame: rule(left(frame), right(frame))
    if len(operands) == 1:
        only = operands[0]
        return lambda frame: rule(only(frame))
    return lambda frame: rule(*[operand(frame) for operand in operands])


def _builtin(node: syntax.Builtin, scope: Scope) -> Code:
    rule = BUILTIN_RULES[node.builtin](scope.linker, scope.resolve(node.type))
    operands = _list_of(_each(node.arguments, scope))
    return lambda frame: rule(*operands(frame))


def _logical(node: syntax.Logical, scope: Scope) -> Code:
    left, right = expression(node.left, scope), expression(node.right, scope)
    if node.operator == "&&":
        return lambda frame: left(frame) and right(frame)
    return lambda frame: left(frame) or right(frame)


def choice(condition: Code, if_true: Code, if_false: Code, scope: Scope) -> Code:
    watcher = scope.linker.watcher
    first, second = watcher.event("branch", if_true), watcher.event("branch", if_false)
    return lambda frame: first(frame) if condition(frame) else second(frame)


def _ternary(node: syntax.Ternary, scope: Scope) -> Code:
    condition, if_true, if_false = _each((node.condition, node.if_true, node.if_false), scope)
    return choice(condition, if_true, if_false, scope)


def _make_array(node: syntax.MakeArray | syntax.MakeOptional, scope: Scope) -> Code:
    scope.operations += len(node.elements)
    elements = _list_of(_each(node.elements, scope))
    return lambda frame: Array.of(elements(frame))


def _coalesce(node: syntax.Coalesce, scope: Scope) -> Code:
    value, fallback = expression(node.value, scope), expression(node.fallback, scope)
    fallback = scope.linker.watcher.event("branch", fallback)
    return lambda frame: optional[0] if (optional := value(frame)).count else fallback(frame)


def _chain(node: syntax.Chain, scope: Scope) -> Code:
    assert isinstance(node.value.type, OptionalType)
    whole = syntax.Variable("", node.value.type.wrapped)
    value, (_, position) = (
        expression(node.value, scope),
        field_of(syntax.Member(whole, node.name, node.type), scope),
    )
    return lambda frame: Array.of([each[position] for each in value(frame).elements()])


def _attempt(node: syntax.Attempt, scope: Scope) -> Code:
    value = expression(node.value, scope)

    def attempt(frame: Frame) -> Datum:
        try:
            return value(frame) if node.forced else Array.of([value(frame)])
        except ThrownError:
            if node.forced:
                raise DefectError(Defect.TRAPS, "`try!` meets an error") from None
            return Array.of([])

    return attempt


def _make_struct(node: syntax.MakeStruct, scope: Scope) -> Code:
    varying = scope.linker.program.varying_fields(node.type.name)
    fields = list(zip(_each(node.arguments, scope), varying, strict=True))
    return lambda frame: [field(frame) if varies else constant(field(frame)) for field, varies in fields]


def _callee(key: str, type_arguments: Sequence[Type], scope: Scope) -> Code:
    body = scope.linker.function(key, tuple(scope.resolve(each) for each in type_arguments))
    return scope.linker.watcher.event("generic call", body) if type_arguments else body


def _call(key: str, type_arguments: Sequence[Type], arguments: Sequence[Expression], scope: Scope) -> Code:
    body = scope.linker.watcher.event("call", _callee(key, type_arguments, scope))
    operands: list[tuple[str, Code]] = []
    places: list[tuple[str, Place]] = []
    for parameter, argument in zip(scope.linker.program.function_by_key[key].parameters, arguments, strict=True):
        if parameter.inout:
            place = Place(argument, scope, expression)
            places.append((parameter.name, place))
            operands.append((parameter.name, place.locate))
        else:
            operands.append((parameter.name, expression(argument, scope)))
    if not places:
        return lambda frame: body({name: operand(frame) for name, operand in operands})
    produced = scope.product(same)

    def call_with_inout(frame: Frame) -> Datum:
        inner = {name: operand(frame) for name, operand in operands}
        located = [(name, place, inner[name]) for name, place in places]
        for name, place, path in located:
            inner[name] = place.load(frame, path)
        try:
            return body(inner)
        finally:  # what a callee wrote before it threw stays written
            for name, place, path in located:
                place.store(frame, path, produced(inner[name]))

    return call_with_inout


def _requirement_call(node: syntax.RequirementCall, scope: Scope) -> Code:
    conforming = scope.resolve(node.conforming)
    witness = scope.linker.program.witness(node.requirement, conforming)
    if witness.is_primitive:
        return _operation(witness.implementation, node, scope)
    type_arguments = conforming.arguments if isinstance(conforming, StructType) else ()
    return _call(witness.implementation, type_arguments, node.arguments, scope)


def _value_call(node: syntax.ValueCall, scope: Scope) -> Code:
    callee, arguments = expression(node.callee, scope), _list_of(_each(node.arguments, scope))
    return scope.linker.watcher.event("function value call", lambda frame: callee(frame)(arguments(frame)))


def _function_value(body: Code, parameters: Sequence[str], captured: Frame) -> Callable[[list[Datum]], Datum]:
    return lambda arguments: body(captured | dict(zip(parameters, arguments, strict=True)))


def _function_reference(node: syntax.FunctionReference, scope: Scope) -> Code:
    names = [each.name for each in scope.linker.program.function_by_key[node.function].parameters]
    value = _function_value(_callee(node.function, node.type_arguments, scope), names, {})
    return lambda frame: value


def _closure(node: syntax.Closure, scope: Scope) -> Code:
    """A captured number keeps its node, so the derivative flows through it."""
    body = scope.linker.closure(node.body, scope.bindings)
    if node.nested:  # no two variables share a name, so it can run in its parent's frame

        def in_frame(frame: Frame, arguments: list[Datum]) -> Datum:
            frame.update(zip(node.parameters, arguments, strict=True))
            return body(frame)

        return lambda frame: lambda arguments: in_frame(frame, arguments)
    named = {each.name for each in descendants(node.body) if type(each) is syntax.Variable}
    return lambda frame: _function_value(body, node.parameters, {n: frame[n] for n in named if n in frame})


_TRANSLATORS: dict[type, Callable[[Any, Scope], Code]] = {
    syntax.Member: lambda node, scope: _part(expression(node.base, scope), field_of(node, scope)[1]),
    syntax.Element: lambda node, scope: _part(expression(node.base, scope), node.position),
    syntax.Subscript: _subscript,
    syntax.Operation: lambda node, scope: _operation(node.primitive, node, scope),
    syntax.Builtin: _builtin,
    syntax.Logical: _logical,
    syntax.Ternary: _ternary,
    syntax.MakeTuple: lambda node, scope: _list_of(_each(node.elements, scope)),
    syntax.MakeArray: _make_array,
    syntax.MakeOptional: _make_array,
    syntax.Coalesce: _coalesce,
    syntax.Chain: _chain,
    syntax.Attempt: _attempt,
    syntax.MakeStruct: _make_struct,
    syntax.Call: lambda node, scope: _call(node.function, node.type_arguments, node.arguments, scope),
    syntax.RequirementCall: _requirement_call,
    syntax.ValueCall: _value_call,
    syntax.FunctionReference: _function_reference,
    syntax.Closure: _closure,
}
