"""The points that a case runs at: those of its `// at:` lines, or seeded picks."""

from __future__ import annotations

from random import Random

from lark import Token

from oracles.language import syntax as s
from oracles.language.case import Point, Value
from oracles.language.program import Program
from oracles.language.reading.expressions import ExpressionChecker
from oracles.language.reading.lexer import tokenize
from oracles.language.reading.parser import parse
from oracles.language.reading.preamble import without_preamble
from oracles.language.reading.refusal import Node, RefusalError
from oracles.language.types import BOOL, INT, ArrayType, StructType, TupleType, Type

# Positive numbers below 1 are in the domain of nearly every function; the other points reach other branches.
_DEFAULT_RANGES = ((0.2, 0.9), (1.1, 2.5), (-1.5, 1.5), (-2.0, -0.2))
_DEFAULT_INTS = (1, 4)
_DEFAULT_LENGTH = 8  # more than any default Int, so that those can index a default array
_DIGITS = 3  # short in a report, yet unlikely to sit on a threshold


def read_point(line: Token, checker: ExpressionChecker, program: Program) -> Point:
    parameters = program.entry_function.parameters
    try:
        arguments = parse(line.value, list(without_preamble(list(tokenize(line.value)))), "point").children
        if len(arguments) != len(parameters):
            wanted = f"'{program.entry_function.name}' takes {len(parameters)}"
            raise RefusalError(arguments[0], f"this point has {len(arguments)} values, but {wanted}")
        point = []
        for argument, parameter in zip(arguments, parameters, strict=True):
            label, node = argument.children
            if label and label.value not in (parameter.label, parameter.name):
                raise RefusalError(label, f"expected the value of '{parameter.name}'")
            point.append(_value(checker.check(node, parameter.type), node))
    except RefusalError as error:
        where = Token("COMMENT", "", None, line.line, (line.column or 1) + error.column - 1)
        raise RefusalError(where, f"in `// at:`, {error.message}") from None
    return tuple(point)


def _value(expression: s.Expression, node: Node) -> Value:
    match expression:
        case s.Literal(value):
            return value
        case s.Operation("track", (inner,)):
            return _value(inner, node)
        case s.MakeTuple(parts) | s.MakeArray(parts) | s.MakeStruct(parts):
            return tuple(_value(part, node) for part in parts)
    raise RefusalError(node, "only literals and initializers are allowed")


def default_points(program: Program) -> tuple[Point, ...]:
    """They depend on the entry's parameter types alone."""
    random = Random(0)

    def pick(type_: Type, number: int) -> Value:
        match type_:
            case ArrayType(element):
                return tuple(pick(element, number) for _ in range(_DEFAULT_LENGTH))
            case TupleType(elements):
                return tuple(pick(each, number) for each in elements)
            case StructType():
                return tuple(pick(each, number) for each in program.field_types(type_))
        if type_ == BOOL:
            return number % 2 == 0
        low, high = _DEFAULT_INTS if type_ == INT else _DEFAULT_RANGES[number]
        drawn = low + (high - low) * random.random()  # the one method whose stream Python keeps across versions
        return round(drawn) if type_ == INT else round(drawn, _DIGITS)

    types = [parameter.type for parameter in program.entry_function.parameters]
    return tuple(tuple(pick(type_, number) for type_ in types) for number in range(len(_DEFAULT_RANGES)))
