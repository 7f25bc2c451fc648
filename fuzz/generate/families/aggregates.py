"""Struct initializers, tuple literals and array literals."""

from fuzz.generate.reads import read
from fuzz.generate.rules import Sort, value_rule
from fuzz.generate.scope import Scope
from fuzz.generate.shapes import Aggregate
from fuzz.generate.values import construct, operand, value
from oracles.language.syntax import Expression
from oracles.language.types import Type


@value_rule(Sort.RECORD, Sort.ARRAY)
def construction(scope: Scope, type_: Type, depth: int) -> Expression:
    assert isinstance(type_, Aggregate)
    made = 0

    def part(scope: Scope, part_type: Type) -> Expression:
        nonlocal made
        made += 1
        return (value if made == 1 else operand)(scope, part_type, depth)

    return construct(scope, type_, part)


@value_rule(Sort.RECORD, Sort.ARRAY, Sort.TRACKED, Sort.PARAMETER)
def copy(scope: Scope, type_: Type, depth: int) -> Expression | None:
    return read(scope, type_)
