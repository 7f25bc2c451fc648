"""Lowering expressions."""

from collections.abc import Callable, Sequence

from fuzz.compiler.errors import UnsupportedError
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.builder import Builder
from fuzz.compiler.ir.core import Constant, Function, Value
from fuzz.compiler.ir.types import BOOL, F64, INT, Array, Opaque, Type
from fuzz.compiler.lower import optionals, places
from fuzz.compiler.lower.body import Body, Path
from fuzz.compiler.lower.places import Observed, Place
from oracles.language import syntax, walk
from oracles.language import types as source
from oracles.language.program import Access, Parameter


def lower_expression(body: Body, node: syntax.Expression) -> Value:
    if isinstance(node, syntax.Variable):
        return body.variables[node.name]
    type_ = body.lower_type(node.type)
    match node:
        case syntax.Operation():
            return lower_primitive(body, node.primitive, _each(body, node.arguments), type_)
        case syntax.Builtin(name):
            raise UnsupportedError(f"it uses the builtin {name}")
        case syntax.Literal():
            if isinstance(type_, Opaque):
                return lower_primitive(body, "convert", [Constant(F64, node.value)], type_)
            return Constant(type_, node.value)
        case syntax.Member() | syntax.Element():
            return body.emit(ops.EXTRACT, [lower_expression(body, node.base)], type_, _position(body, node))
        case syntax.Subscript():
            return body.emit(ops.ELEMENT, _each(body, (node.base, node.index)), type_)
        case syntax.MakeTuple():
            return body.emit(ops.TUPLE, _each(body, node.elements), type_)
        case syntax.MakeStruct():
            return body.emit(ops.TUPLE, _each(body, node.arguments), type_)
        case syntax.MakeArray() | syntax.MakeOptional():
            return body.emit(ops.ARRAY, _each(body, node.elements), type_)
        case syntax.Coalesce(value, fallback):
            optional = lower_expression(body, value)
            return optionals.either(body, optional, lambda each: each, lambda: lower_expression(body, fallback))
        case syntax.Chain():
            return _chain(body, node, type_)
        case syntax.Attempt():
            return _attempt(body, node, type_)
        case syntax.Ternary():
            return _choose(body, node.condition, node.if_true, node.if_false)
        case syntax.Logical():
            if node.operator == "&&":
                return _choose(body, node.left, node.right, syntax.Literal(False, source.BOOL))
            return _choose(body, node.left, syntax.Literal(True, source.BOOL), node.right)
        case syntax.Call():
            return _direct_call(body, node.function, node.type_arguments, node.arguments, type_)
        case syntax.RequirementCall():
            return _requirement_call(body, node, type_)
        case syntax.ValueCall():
            return body.emit(ops.APPLY_BUNDLE, _each(body, (node.callee, *node.arguments)), type_)
        case syntax.FunctionReference():
            types = body.module.type_arguments(node.type_arguments)
            return _function_value(body, body.module.function(node.function), types, [], type_)
        case syntax.Closure():
            return _closure(body, node, type_)


def lower_place(body: Body, node: syntax.Expression) -> Place:
    """Evaluates the indices, but does not yet read the variable."""
    type_ = body.lower_type(node.type)
    if isinstance(node, syntax.Variable):
        return Place(node.name, (), type_)
    if isinstance(node, syntax.Operation):  # a forced unwrapping
        outer = lower_place(body, node.arguments[0])
        return Place(outer.variable, (*outer.accessors, None), type_)
    assert isinstance(node, syntax.Member | syntax.Element | syntax.Subscript)
    outer = lower_place(body, node.base)
    accessor = lower_expression(body, node.index) if isinstance(node, syntax.Subscript) else _written(body, node)
    return Place(outer.variable, (*outer.accessors, accessor), type_)


def _written(body: Body, node: syntax.Member | syntax.Element) -> int | Observed:
    position, whole = _position(body, node), node.base.type
    fields = body.module.program.struct_by_name[whole.name].fields if isinstance(whole, source.StructType) else ()
    return Observed(position) if fields and fields[position].access is Access.KEEPS_OLD else position


def lower_primitive(body: Body, name: str, operands: Sequence[Value], type_: Type) -> Value:
    """On a type parameter, a primitive is a requirement of one of the standard library's protocols."""
    subject = type_ if isinstance(type_, Opaque) else operands[0].type
    if isinstance(subject, Opaque) and name not in ("without_derivative", "unwrap"):
        requirement = body.module.primitive_requirement(name, subject, [each.type for each in operands], type_)
        return body.call(requirement, (subject,), operands)[0]
    return emit_primitive(body, name, operands, type_)


def emit_primitive(builder: Builder, name: str, operands: Sequence[Value], type_: Type) -> Value:
    if name in ("unwrap", "has_value"):
        return (optionals.unwrapped if name == "unwrap" else optionals.has_value)(builder, operands[0])
    if name == "is_empty":
        return builder.emit(ops.OPS["eq"], [builder.emit(ops.COUNT, operands, INT), Constant(INT, 0)], BOOL)
    return builder.emit(ops.OPS[name], operands, type_)


def _each(body: Body, nodes: Sequence[syntax.Expression]) -> list[Value]:
    return [lower_expression(body, node) for node in nodes]


def _position(body: Body, node: syntax.Member | syntax.Element) -> int:
    if isinstance(node, syntax.Element):
        return node.position
    assert isinstance(node.base.type, source.StructType)
    return body.module.program.struct_by_name[node.base.type.name].position(node.name)


def _choose(
    body: Body, condition: syntax.Expression, if_true: syntax.Expression, if_false: syntax.Expression
) -> Value:
    otherwise = body.fork(lower_expression(body, condition))
    paths = body.leave(lower_expression(body, if_true))
    body.join([otherwise])
    return body.join(paths + body.leave(lower_expression(body, if_false)))[0]


def _chain(body: Body, node: syntax.Chain, type_: Type) -> Value:
    assert isinstance(node.value.type, source.OptionalType)
    member = syntax.Member(syntax.Variable("", node.value.type.wrapped), node.name, node.type.wrapped)

    def field(whole: Value) -> Value:
        part = body.emit(ops.EXTRACT, [whole], body.lower_type(member.type), _position(body, member))
        return body.emit(ops.ARRAY, [part], type_)

    return optionals.either(
        body, lower_expression(body, node.value), field, lambda: body.emit(ops.ARRAY, [], type_)
    )


def _attempt(body: Body, node: syntax.Attempt, type_: Type) -> Value:
    def succeed() -> list[Path]:
        value = lower_expression(body, node.value)
        return body.leave(value if node.forced else body.emit(ops.ARRAY, [value], type_))

    paths = optionals.catching(body, succeed)
    if body.reachable:
        paths += body.leave(body.emit(ops.TRAP if node.forced else ops.ARRAY, [], type_))
    return body.join(paths)[0]


def _direct_call(
    body: Body,
    key: str,
    type_arguments: Sequence[source.Type],
    arguments: Sequence[syntax.Expression],
    result: Type,
) -> Value:
    callee = body.module.program.function_by_key[key]
    types = body.module.type_arguments(type_arguments)
    given = Array(result) if callee.throws else result
    outcome = _call(body, body.module.function(key), types, callee.parameters, arguments, given)
    return optionals.checked(body, outcome) if callee.throws else outcome


def _requirement_call(body: Body, node: syntax.RequirementCall, result: Type) -> Value:
    program, conforming = body.module.program, node.conforming
    if isinstance(conforming, source.TypeParameter):
        parameters = program.requirement_by_key[node.requirement].parameters
        requirement = body.module.requirement(node.requirement)
        return _call(body, requirement, (body.lower_type(conforming),), parameters, node.arguments, result)
    witness = program.witness(node.requirement, conforming)
    if witness.is_primitive:
        return lower_primitive(body, witness.implementation, _each(body, node.arguments), result)
    type_arguments = conforming.arguments if isinstance(conforming, source.StructType) else ()
    return _direct_call(body, witness.implementation, type_arguments, node.arguments, result)


def _call(
    body: Body,
    callee: Function,
    types: tuple[Type, ...],
    parameters: Sequence[Parameter],
    arguments: Sequence[syntax.Expression],
    result: Type,
) -> Value:
    lowered: list[Place | Value] = []
    for parameter, argument in zip(parameters, arguments, strict=True):
        lower: Callable[[Body, syntax.Expression], Place | Value]
        lower = lower_place if parameter.inout else lower_expression
        lowered.append(lower(body, argument))
    inouts = [each for each in lowered if isinstance(each, Place)]
    operands = [places.take(body, each) if isinstance(each, Place) else each for each in lowered]
    result_types = [result, *(place.type for place in inouts)]
    value, *changed = body.emit_many(ops.CALL, operands, result_types, symbol=callee.name, types=types)
    for place, new_value in zip(inouts, changed, strict=True):
        places.write(body, place, new_value)
    return value


def _closure(body: Body, node: syntax.Closure, type_: Type) -> Value:
    named = (each.name for each in walk.descendants(node) if isinstance(each, syntax.Variable))
    captured = {name: body.variables[name] for name in named if name in body.variables}
    function = body.module.closure(body.function, node, captured)
    return _function_value(body, function, function.own_types, list(captured.values()), type_)


def _function_value(
    body: Body, function: Function, types: tuple[Type, ...], captures: Sequence[Value], type_: Type
) -> Value:
    return body.emit_many(ops.DIFFERENTIABLE_CLOSURE, captures, [type_], symbol=function.name, types=types)[0]
