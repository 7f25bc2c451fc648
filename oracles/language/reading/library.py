"""What the standard library offers: literals, operators, functions and members, each lowered to primitives."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce

from lark import Token

from oracles.language import syntax as s
from oracles.language.primitives import C_MATHS, COMPARISONS, PRIMITIVES, Form
from oracles.language.reading import builtins
from oracles.language.reading.operands import UNKNOWN, Loose, Operand, combine, common_type, mismatch, settle
from oracles.language.reading.overloads import Argument
from oracles.language.reading.refusal import Node, RefusalError, Where, unsupported
from oracles.language.rules import INT_RANGE, NUMBERS, Rules
from oracles.language.spelling import print_type
from oracles.language.types import (
    BOOL,
    DOUBLE,
    FLOAT,
    INT,
    REALS,
    ArrayType,
    OptionalType,
    TrackedType,
    Type,
    VectorType,
)
from oracles.language.walk import descendants

FUNCTIONS = {
    **{each.spelling: each.name for each in PRIMITIVES.values() if each.form in (Form.FUNCTION, Form.LABELLED_AT)},
    "fabs": "abs",
}
MODULES = ("Swift", "Glibc", "Darwin", "Foundation")
CONSTANTS = {"M_PI": math.pi, "M_E": math.e}

_OPERATORS = {
    (each.spelling, each.arity): each.name
    for each in PRIMITIVES.values()
    if each.form in (Form.INFIX, Form.PREFIX) and each.name != "concatenate"
}
_PROPERTIES = {"value": "untrack", "count": "count", "isEmpty": "is_empty", "magnitude": "abs"}
_STATIC_VALUES: dict[Type, dict[str, float]] = {
    DOUBLE: {"pi": math.pi, "ulpOfOne": 2.0**-52, "infinity": math.inf, "nan": math.nan},
    FLOAT: {"pi": 3.141592502593994, "ulpOfOne": 2.0**-23, "infinity": math.inf, "nan": math.nan},  # pi rounds down
    INT: {"max": INT_RANGE[-1], "min": INT_RANGE[0]},
}
_MAX_DIGITS = 400  # more than any Double needs


def operator_primitive(sign: str, arity: int, operand: Type | None) -> str | None:
    return "concatenate" if sign == "+" and isinstance(operand, ArrayType) else _OPERATORS.get((sign, arity))


def _number(token: Token) -> float:
    text = token.replace("_", "")
    try:
        if len(text) > _MAX_DIGITS:
            raise ValueError
        if text[:2] in ("0x", "0o", "0b"):
            return float.fromhex(text) if "p" in text.lower() else int(text, 0)
        return int(text) if text.isdigit() else float(text)
    except (ValueError, OverflowError):
        raise RefusalError(token, "this is not a valid number") from None


class Library:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def literal(self, token: Token, negated: bool = False) -> Operand:
        if token.type == "NIL":
            return Loose(None, lambda type_: _nil(type_, token))
        if token.type == "BOOLEAN":
            return s.Literal(token == "true", BOOL)
        value = -_number(token) if negated else _number(token)
        return Loose(INT if isinstance(value, int) else DOUBLE, lambda type_: self._literal(value, type_, token))

    def _literal(self, value: float, type_: Type, where: Where) -> s.Expression:
        if isinstance(type_, TrackedType):
            return s.Operation("track", (self._literal(value, type_.scalar, where),), type_)
        if not self.rules.holds_literal(type_, value) or (isinstance(value, int) and value.bit_length() > 1023):
            raise mismatch(where, type_, f"the number {value}")
        return s.Literal(float(value) if type_ in REALS else value, type_)

    def operation(self, primitive: str, operands: Sequence[Operand], where: Where) -> Operand:
        """A primitive whose operands share one type."""

        def build(type_: Type) -> s.Expression:
            name = "concatenate" if primitive == "add" and isinstance(type_, ArrayType) else primitive
            result = self.rules.result_of(name, type_)
            if result is None:
                spelling = PRIMITIVES[name].spelling or name
                raise RefusalError(where, f"'{spelling}' on {print_type(type_)} is not supported")
            return s.Operation(name, tuple([settle(each, type_, where) for each in operands]), result)

        if primitive in (*COMPARISONS, "untrack", "count", "is_empty", "unwrap", "has_value"):
            return build(common_type(operands) or settle(operands[0], None, where).type)
        result = combine(operands, build)
        if isinstance(result, Loose) and result.type == INT and primitive in C_MATHS:
            result.type = DOUBLE
        return result

    def operator(self, sign: Token, operands: Sequence[Operand]) -> Operand:
        if sign in ("&&", "||"):
            left, right = (settle(each, BOOL, sign) for each in operands)
            return s.Logical(sign.value, left, right)
        if sign == "??":
            return _coalesce(sign, *operands)
        if sign == "+" and len(operands) == 1:
            return operands[0]
        if lanewise := builtins.operator(sign.value, operands, sign):
            return lanewise
        if primitive := operator_primitive(sign.value, len(operands), None):
            return self.operation(primitive, operands, sign)
        if sign in ("..<", "..."):
            raise unsupported(sign, "ranges and slices outside the head of a for loop")
        raise RefusalError(sign, "`&` belongs before an argument" if sign == "&" else "an assignment has no value")

    def function(self, name: Token, arguments: Sequence[Argument]) -> Operand:
        if name.value not in FUNCTIONS:
            raise RefusalError(name, f"the function '{name}' is unknown or not supported")
        primitive = PRIMITIVES[FUNCTIONS[name.value]]
        if name in ("min", "max") and len(arguments) > 2:
            first, *rest = _operands(arguments, [None] * len(arguments), name)
            return reduce(lambda one, other: self.operation(primitive.name, (one, other), name), rest, first)
        labels: list[str | None] = ["at"] if primitive.form is Form.LABELLED_AT else [None] * primitive.arity
        operands = _operands(arguments, labels, name)
        if name == "fabs" and operands[0].type == INT:
            operands = [settle(operands[0], DOUBLE, name)]
        return self.operation(primitive.name, operands, name)

    def property(self, base: s.Expression, name: Token) -> Operand:
        if name.value not in _PROPERTIES or (name == "magnitude" and base.type == INT):
            raise _no_member(base.type, name)
        return self.operation(_PROPERTIES[name.value], (base,), name)

    def method(self, base: Operand, name: Token, arguments: Sequence[Argument]) -> Operand:
        if builtin := builtins.method(base, name.value, arguments, name):
            return builtin
        match name.value, arguments:
            case "squareRoot", []:
                return self.operation("sqrt", (base,), name)
            case "addingProduct", [_, _]:
                product = self.operation("fma", (*_operands(arguments, [None, None], name), base), name)
                calls = () if isinstance(product, Loose) else descendants(product)
                if any(isinstance(node, s.Call | s.RequirementCall) for node in calls):  # fma has another order
                    raise unsupported(name, "calls among the operands of addingProduct")
                return product
            case "isMultiple", [Argument(Loose() as operand, _, "of")]:
                divisor = settle(operand, INT, name)
                if isinstance(divisor, s.Literal) and divisor.value > 0:
                    remainder = self.operation("rem", (base, divisor), name)
                    return self.operation("eq", (remainder, s.Literal(0, INT)), name)
        raise _no_member(settle(base, None, name).type, name)

    def static_value(self, type_: Type, name: Token) -> s.Expression:
        if name == "none":
            return _nil(type_, name)
        if name == "zero" and type_ != BOOL and self.rules.conforms(type_, "Comparable"):
            return self._literal(0, type_, name)
        if name.value not in _STATIC_VALUES.get(type_, ()):
            raise _no_member(type_, name)
        return s.Literal(_STATIC_VALUES[type_][name.value], type_)

    def static_method(self, type_: Type, name: Token, arguments: Sequence[Argument]) -> Operand:
        if name == "some" and isinstance(type_, OptionalType):
            return self.initializer(type_, arguments, name)
        if name not in ("minimum", "maximum"):
            raise _no_member(type_, name)
        operands = [settle(each, type_, name) for each in _operands(arguments, [None, None], name)]
        return self.operation(name.value, operands, name)

    def initializer(self, type_: Type, arguments: Sequence[Argument], where: Where) -> Operand:
        if builtin := builtins.initializer(type_, arguments, where):
            return builtin
        if isinstance(type_, ArrayType) and type_.element != UNKNOWN and not arguments:
            return s.MakeArray((), type_)
        if (
            isinstance(type_, ArrayType | VectorType)
            or len(arguments) != 1
            or arguments[0].label
            or arguments[0].inout
        ):
            raise RefusalError(where, f"this initializer of {print_type(type_)} is not supported")
        (argument,) = arguments
        operand = argument.operand
        if isinstance(type_, TrackedType):
            return self._track(operand, type_, where)
        if isinstance(type_, OptionalType):
            return _some(operand, type_, where)
        if isinstance(operand, Loose) and _is_number(argument.where) and (type_ != INT or operand.type == INT):
            return settle(operand, type_, where)  # Swift reads `Float(0.1)` as a literal of that type
        value = settle(operand, None, where)
        if value.type == type_:
            return value
        if value.type not in NUMBERS or type_ not in NUMBERS:
            raise RefusalError(
                where, f"converting {print_type(value.type)} to {print_type(type_)} is not supported"
            )
        return s.Operation("convert", (value,), type_)

    def _track(self, operand: Operand, type_: TrackedType, where: Where) -> Operand:
        def build(tracked: Type) -> s.Expression:
            if not isinstance(tracked, TrackedType):
                raise mismatch(where, tracked, "a Tracked")
            return s.Operation("track", (settle(operand, tracked.scalar, where),), tracked)

        if type_.scalar != UNKNOWN:
            return build(type_)
        default = TrackedType(FLOAT if operand.type == FLOAT else DOUBLE)
        return Loose(default, build) if isinstance(operand, Loose) else build(default)


def _nil(type_: Type, where: Where) -> s.Expression:
    if not isinstance(type_, OptionalType) or type_.wrapped == UNKNOWN:
        raise mismatch(where, type_, "nil")
    return s.MakeOptional((), type_)


def _some(operand: Operand, type_: OptionalType, where: Where) -> Operand:
    def build(optional: Type) -> s.Expression:
        if not isinstance(optional, OptionalType):
            raise mismatch(where, optional, "an Optional")
        return s.MakeOptional((settle(operand, optional.wrapped, where),), optional)

    if type_.wrapped != UNKNOWN:
        return build(type_)
    return (
        Loose(operand.type and OptionalType(operand.type), build)
        if isinstance(operand, Loose)
        else build(OptionalType(operand.type))
    )


def _coalesce(sign: Token, left: Operand, right: Operand) -> s.Expression:
    value = settle(left, None, sign)
    if not isinstance(value.type, OptionalType):
        raise mismatch(sign, OptionalType(value.type), print_type(value.type))
    return s.Coalesce(value, settle(right, value.type.wrapped, sign), value.type.wrapped)


def _is_number(node: Where) -> bool:
    """Whether the source is a literal, or a negative one."""
    match node:
        case Node(data="unary", children=["-", inner]):
            node = inner
    return isinstance(node, Node) and node.data == "literal"


def _operands(arguments: Sequence[Argument], labels: Sequence[str | None], name: Token) -> list[Operand]:
    if [each.label for each in arguments] != list(labels) or any(each.inout for each in arguments):
        spelled = "".join(f"{label or '_'}:" for label in labels)
        raise RefusalError(name, f"only {name}({spelled}) is supported")
    return [each.operand for each in arguments]


def _no_member(type_: Type, name: Token) -> RefusalError:
    return RefusalError(name, f"the member '{name}' of {print_type(type_)} is unknown or not supported")
