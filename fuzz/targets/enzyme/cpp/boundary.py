"""The entry over buffers of doubles, so that one driver and one call of Enzyme fit every program.

`inputs` holds a point's differentiable numbers, and `fixed` the rest of it: Ints, Bools, constant fields and the
lengths of arrays. `outputs` gets the differentiable numbers of the result and of the `inout` parameters.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from fuzz.targets.enzyme.cpp.spelling import identifier, spell_type
from fuzz.targets.enzyme.cpp.statements import indented
from oracles.language.case import Point, Value
from oracles.language.program import Program
from oracles.language.types import FLOAT, VOID, ArrayType, StructType, TrackedType, TupleType, Type

SIGNATURE = "void flat(const double *inputs, const double *fixed, double *outputs)"
LARGEST_EXACT = 2**53  # of the Ints that `fixed` can hold


class FlatPoint(NamedTuple):
    inputs: list[float]
    fixed: list[float]


def _parts(type_: Type, program: Program) -> Sequence[tuple[str, Type, bool]]:
    """Each field or element of a struct or a tuple: its name, its type and whether it varies."""
    if isinstance(type_, StructType):
        names = (identifier(each.name) for each in program.struct_by_name[type_.name].fields)
        return list(zip(names, program.field_types(type_), program.varying_fields(type_.name), strict=True))
    assert isinstance(type_, TupleType)
    return [(f"e{at}", each, True) for at, each in enumerate(type_.elements)]


def flatten(point: Point, program: Program) -> FlatPoint:
    flat = FlatPoint([], [])

    def add(value: Value, type_: Type, varies: bool) -> None:
        varies = varies and program.is_differentiable(type_)
        if not isinstance(value, tuple):
            number = float(np.float32(value)) if type_ in (FLOAT, TrackedType(FLOAT)) else value
            (flat.inputs if varies else flat.fixed).append(number)
        elif isinstance(type_, ArrayType):
            flat.fixed.append(len(value))
            for element in value:
                add(element, type_.element, varies)
        else:
            for part, (_, part_type, part_varies) in zip(value, _parts(type_, program), strict=True):
                add(part, part_type, varies and part_varies)

    for value, parameter in zip(point, program.entry_function.parameters, strict=True):
        add(value, parameter.type, True)
    return flat


def flat_function(program: Program, names: Mapping[str, str]) -> str:
    entry, writer = program.entry_function, _Writer(program)
    arguments = [f"argument{at}" for at, _ in enumerate(entry.parameters, 1)]
    pairs = list(zip(arguments, entry.parameters, strict=True))
    lines = [line for name, each in pairs for line in writer.declare(name, each.type, True)]
    call = f"{names[entry.key]}({', '.join(arguments)});"
    lines.append(call if entry.result == VOID else f"{spell_type(entry.result)} result = {call}")
    for name, type_ in (("result", entry.result), *((name, each.type) for name, each in pairs if each.inout)):
        lines += writer.store(name, type_)
    return "\n".join((f"{SIGNATURE} {{", *indented(lines), "}"))


class _Writer:
    def __init__(self, program: Program) -> None:
        self._program, self._numbers = program, count(1)

    def declare(self, name: str, type_: Type, varies: bool) -> list[str]:
        if isinstance(type_, ArrayType | StructType | TupleType):
            return [f"{spell_type(type_)} {name};", *self._load(name, type_, varies)]
        return [f"{spell_type(type_)} {line}" for line in self._load(name, type_, varies)]

    def _load(self, place: str, type_: Type, varies: bool) -> Iterator[str]:
        varies = varies and self._program.is_differentiable(type_)
        if isinstance(type_, ArrayType):
            number = next(self._numbers)
            yield f"for (long left{number} = *fixed++; left{number} > 0; left{number}--) {{"
            yield from indented(self.declare(f"element{number}", type_.element, varies))
            yield from (f"  append({place}, element{number});", "}")
        elif isinstance(type_, StructType | TupleType):
            for name, part, part_varies in _parts(type_, self._program):
                yield from self._load(f"{place}.{name}", part, varies and part_varies)
        else:
            number_read = "*inputs++" if varies else "*fixed++"
            is_boxed = isinstance(type_, TrackedType)
            yield f"{place} = {spell_type(type_)}({number_read});" if is_boxed else f"{place} = {number_read};"

    def store(self, place: str, type_: Type) -> Iterator[str]:
        if not self._program.is_differentiable(type_):
            return
        if isinstance(type_, ArrayType):
            index = f"index{next(self._numbers)}"
            yield f"for (long {index} = 0; {index} < {place}.count; {index}++) {{"
            yield from (*indented(self.store(f"{place}.at[{index}]", type_.element)), "}")
        elif isinstance(type_, StructType | TupleType):
            for name, part, varies in _parts(type_, self._program):
                yield from self.store(f"{place}.{name}", part) if varies else ()
        else:
            yield f"*outputs++ = {place}{'.value()' * isinstance(type_, TrackedType)};"
