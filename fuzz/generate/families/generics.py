"""Generic functions, and what their bounds let them compute."""

from dataclasses import replace

from fuzz.generate.blending import is_floating, join
from fuzz.generate.families.calls import free_function
from fuzz.generate.functions import can_define, define, emit_call, name_parameters
from fuzz.generate.nodes import operate
from fuzz.generate.palette import (
    FLOATING,
    GENERIC_STRUCT,
    ORDERED,
    OWN_TANGENT,
    PINNED,
    PLAIN,
    satisfies,
    type_argument,
    waiting_type,
)
from fuzz.generate.protocols import CONFORMING, MEASURE, call_requirement, offers
from fuzz.generate.rules import Sort, statement_rule, value_rule
from fuzz.generate.scope import Scope, T
from fuzz.generate.values import factor, has_factor, leaf, operand, value
from oracles.language.program import Generic
from oracles.language.syntax import Expression, Literal
from oracles.language.types import INT, VOID, ArrayType, FunctionType, StructType, TupleType, Type

# Each style of generic code: its type parameter, and the feature that it needs.
_STYLES = {
    "plain-generic": (PLAIN, "generic"),
    "comparable-generic": (ORDERED, "generic"),
    "floating-point-generic": (FLOATING, "maths"),
    "protocol-generic": (CONFORMING, "protocol"),
    "own-tangent-generic": (OWN_TANGENT, "generic"),
    "pinned-generic": (PINNED, "generic"),
}
_WITHOUT_ARITHMETIC = (PLAIN, ORDERED, OWN_TANGENT, PINNED)


@statement_rule("generic", room=2)
def new_generic_function(scope: Scope) -> bool:
    if not can_define(scope):
        return False
    styles = [
        style
        for style, (generic, feature) in _STYLES.items()
        if scope.has(feature) and (not scope.generic or satisfies(scope, T, generic))
    ]
    generic = _STYLES[scope.choose(styles)][0]
    argument = type_argument(scope, generic, waiting_type(scope) if not scope.generic else T)
    writes = scope.has("inout") and scope.maybe("generic-inout")
    types = [_shape(scope, generic, argument), *generic_parameter_types(scope, generic)]
    result = VOID if writes and not scope.maybe("inout-with-result") else generic_result(scope, generic, argument)
    head = free_function(scope, name_parameters(scope, types, inout=int(writes)), result)
    return emit_call(scope, define(scope, replace(head, generics=(generic,))), argument)


def generic_parameter_types(scope: Scope, generic: Generic) -> list[Type]:
    """Besides the first. Code that cannot look at a T needs a number to branch on."""
    types: list[Type] = [T]
    if generic not in (ORDERED, FLOATING) or scope.maybe("steering-parameter"):
        types.append(INT if scope.flip() else scope.draft.real)
    odds = "function-for-plain-generic" if generic in _WITHOUT_ARITHMETIC else "function-for-generic"
    if scope.has("function-value") and scope.maybe(odds):
        types.append(FunctionType((T, T) if generic in _WITHOUT_ARITHMETIC else (T,), T))
    return types


def generic_result(scope: Scope, generic: Generic, argument: Type | None = None) -> Type:
    if generic is CONFORMING and MEASURE in scope.draft.offered_requirements and scope.flip():
        return scope.draft.real
    return _shape(scope, generic, argument)


def _shape(scope: Scope, generic: Generic, argument: Type | None) -> Type:
    """T, or a type that holds some."""
    box = scope.draft.generic_struct
    boxed = box in (generic, PLAIN) and not (isinstance(argument, StructType) and argument.arguments)
    shapes: dict[str, Type] = {"real-type": T}
    if scope.has("array"):
        shapes["array-type"] = ArrayType(T)
    if scope.has("tuple"):
        shapes["tuple-type"] = TupleType((T, T))
    if boxed:
        shapes["generic-struct-type"] = StructType(GENERIC_STRUCT, (T,))
    return shapes[scope.choose(list(shapes))]


@value_rule(Sort.PARAMETER)
def generic_sum(scope: Scope, type_: Type, depth: int) -> Expression:
    return join(scope, value(scope, T, depth), operand(scope, T))


@value_rule(Sort.PARAMETER, needs=("protocol",))
def generic_product(scope: Scope, type_: Type, depth: int) -> Expression | None:
    if not offers(scope, "mul") or not has_factor(scope, T):
        return None
    return call_requirement(scope.draft, "mul", value(scope, T, depth), factor(scope, T))


@value_rule(Sort.PARAMETER, needs=("protocol",))
def generic_scaling(scope: Scope, type_: Type, depth: int) -> Expression | None:
    if not offers(scope, "scaled"):
        return None
    return call_requirement(scope.draft, "scaled", value(scope, T, depth), factor(scope, scope.draft.real))


@value_rule(Sort.PARAMETER, needs=("maths",))
def generic_length(scope: Scope, type_: Type, depth: int) -> Expression | None:
    if not is_floating(scope):
        return None
    side = leaf(scope, T)
    return operate("sqrt", operate("fma", side, side, Literal(scope.choices.between(1, 2), T)))
