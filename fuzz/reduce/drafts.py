"""From a case to a draft, whose points are calls of the entry, and back."""

from collections.abc import Iterable
from dataclasses import replace

from fuzz.reduce.editing import POINTS, with_function
from oracles.language import syntax as s
from oracles.language.case import Case, Value
from oracles.language.program import Function, Program
from oracles.language.types import VOID, ArrayType, StructType, TrackedType, TupleType, Type


class DeadEndError(Exception):
    """A draft cannot be made into a case."""


def draft_of(case: Case) -> Program:
    program = case.program
    types = [parameter.type for parameter in program.entry_function.parameters]
    return with_points(program, (_expressions(point, types, program) for point in case.points))


def case_of(draft: Program) -> Case:
    program = replace(draft, functions=tuple(each for each in draft.functions if each.key != POINTS))
    return Case(program, tuple(dict.fromkeys(tuple(map(_value, point)) for point in points_of(draft))))


def with_checkable_points(draft: Program) -> Program:
    """A program that is valid only if the draft is, and each point has the types that the entry takes."""
    types = [parameter.type for parameter in draft.entry_function.parameters]
    values = (pair for point in points_of(draft) for pair in zip(types, point, strict=True))
    body = tuple(s.Declare(f"value{number}", type_, False, value) for number, (type_, value) in enumerate(values))
    return with_function(draft, replace(draft.function_by_key[POINTS], body=body))


def points_of(draft: Program) -> list[tuple[s.Expression, ...]]:
    calls = (each.value for each in draft.function_by_key[POINTS].body if isinstance(each, s.Evaluate))
    return [call.arguments for call in calls if isinstance(call, s.Call)]


def with_points(program: Program, points: Iterable[tuple[s.Expression, ...]]) -> Program:
    calls = tuple(s.Evaluate(s.Call(program.entry, (), point, VOID)) for point in points)
    functions = [each for each in program.functions if each.key != POINTS]
    return replace(program, functions=(*functions, Function(POINTS, POINTS, (), VOID, calls)))


def _expressions(values: Iterable[Value], types: Iterable[Type], program: Program) -> tuple[s.Expression, ...]:
    return tuple(_expression(value, type_, program) for value, type_ in zip(values, types, strict=True))


def _expression(value: Value, type_: Type, program: Program) -> s.Expression:
    if not isinstance(value, tuple):
        if isinstance(type_, TrackedType):
            return s.Operation("track", (s.Literal(value, type_.scalar),), type_)
        return s.Literal(value, type_)
    match type_:
        case ArrayType(element):
            return s.MakeArray(_expressions(value, [element] * len(value), program), type_)
        case TupleType(elements):
            return s.MakeTuple(_expressions(value, elements, program), type_)
        case StructType():
            return s.MakeStruct(_expressions(value, program.field_types(type_), program), type_)
    raise TypeError(f"{value} is no {type_}")


def _value(expression: s.Expression) -> Value:
    match expression:
        case s.Literal(value):
            return value
        case s.Operation("track", (inner,)):
            return _value(inner)
        case s.MakeTuple(parts) | s.MakeArray(parts) | s.MakeStruct(parts):
            return tuple(map(_value, parts))
    raise DeadEndError
