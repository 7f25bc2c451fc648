"""Typing rules that the type checker and the validator share."""

from __future__ import annotations

from collections.abc import Sequence

from oracles.language.primitives import ARITHMETIC, C_MATHS, COMPARISONS
from oracles.language.program import Function, Generic, Program
from oracles.language.spelling import is_operator
from oracles.language.types import (
    BOOL,
    INT,
    REALS,
    SELF,
    ArrayType,
    OptionalType,
    ScalarType,
    StructType,
    TrackedType,
    Type,
    TypeParameter,
    VectorType,
    substitute,
)

STANDARD_BOUNDS = ("Differentiable", "Comparable", "FloatingPoint")
NUMBERS = (*REALS, INT)
INT_RANGE = range(-(2**63), 2**63)

_ON_REALS = frozenset((*C_MATHS, "minimum", "maximum"))


class Rules:
    """The rules where these type parameters are in scope."""

    def __init__(self, program: Program, generics: Sequence[Generic] = ()) -> None:
        self.program = program
        self.generics = {generic.name: generic for generic in generics}

    def conforms(self, type_: Type, bound: str) -> bool:
        if isinstance(type_, TypeParameter):
            return bound in self.program.implied_bounds(self.generics[type_.name].bounds)
        match bound:
            case "Differentiable" if isinstance(type_, ArrayType):
                return self.conforms(type_.element, bound)
            case "Differentiable" if isinstance(type_, OptionalType):
                return self.conforms(type_.wrapped, bound)
            case "Differentiable" if isinstance(type_, StructType):
                return self.program.struct_by_name[type_.name].differentiable
            case "Differentiable":
                return type_ in REALS or isinstance(type_, TrackedType | VectorType)
            case "Comparable":
                return _is_arithmetic(type_)
            case "FloatingPoint":
                return type_ in REALS
        return any(each.protocol == bound and same_head(each.type, type_) for each in self.program.conformances)

    def unmet_bound(self, generic: Generic, argument: Type) -> str | None:
        """What the argument lacks to stand for the type parameter, if anything."""
        for bound in generic.bounds:
            if not self.conforms(argument, bound):
                return f"conform to {bound}"
        if isinstance(argument, TypeParameter):
            own_tangent, tangent = self.generics[argument.name].own_tangent, self.generics[argument.name].tangent
        else:
            own_tangent = argument in REALS or isinstance(argument, TrackedType)
            tangent = argument if isinstance(argument, ScalarType) else None
        if generic.tangent not in (None, tangent):
            return "have another TangentVector"
        return "be its own TangentVector" if generic.own_tangent and not own_tangent else None

    def result_of(self, primitive: str, operand: Type) -> Type | None:
        """The type of a primitive whose operands all have this type; None if there is no such operation.

        `convert` has no one result: it gives any of NUMBERS.
        """
        if primitive in ARITHMETIC or primitive == "neg":
            return operand if _is_arithmetic(operand) else None
        if primitive in COMPARISONS:
            equates_bools = operand == BOOL and primitive in ("eq", "ne")
            return BOOL if equates_bools or self.conforms(operand, "Comparable") else None
        if primitive in _ON_REALS:
            is_generic = primitive in ("sqrt", "fma") and self.conforms(operand, "FloatingPoint")
            return operand if is_generic or operand in REALS else None
        match primitive, operand:
            case ("without_derivative", _) | ("concatenate", ArrayType()):
                return operand
            case ("not", ScalarType("Bool")) | ("is_empty", ArrayType()) | ("has_value", OptionalType()):
                return BOOL
            case "unwrap", OptionalType(wrapped):
                return wrapped
            case ("rem", ScalarType("Int")) | ("count", ArrayType()):
                return INT
            case "abs" | "min" | "max" | "convert", _ if operand in NUMBERS:
                return operand
            case "track", ScalarType() if operand in REALS:
                return TrackedType(operand)
            case "untrack", TrackedType(scalar):
                return scalar
        return None

    def holds_literal(self, type_: Type, value: float) -> bool:
        if isinstance(value, bool) or type_ == BOOL:
            return isinstance(value, bool) and type_ == BOOL
        if type_ in REALS:
            return True
        if type_ == INT:
            return isinstance(value, int) and value in INT_RANGE
        return isinstance(type_, TypeParameter) and self.conforms(type_, "FloatingPoint") and value % 1 == 0


def _is_arithmetic(type_: Type) -> bool:
    return isinstance(type_, TrackedType) or (isinstance(type_, ScalarType) and type_.name != "Bool")


def same_head(first: Type | None, second: Type) -> bool:
    """Whether they are one type, but for a struct's arguments."""
    if isinstance(first, StructType) and isinstance(second, StructType):
        return first.name == second.name
    return first == second


def signature_of(function: Function, self_type: Type = SELF) -> tuple[object, ...]:
    """All that tells a function from its overloads, and that a witness shares with its requirement."""
    bindings = {SELF.name: self_type}
    parameters = [(each.label, substitute(each.type, bindings), each.inout) for each in function.parameters]
    return function.name, substitute(function.result, bindings), *parameters


def types_closed_to(function: Function) -> str | None:
    """If it is an operator that would change what the library's own mean, the types on which it would."""
    if not is_operator(function.name):
        return None
    kinds = {type(each.type) for each in function.parameters}
    if function.name == "??" or OptionalType in kinds:
        return "Optionals"
    return "plain numbers" if kinds == {ScalarType} else "Tracked alone" if kinds == {TrackedType} else None
