"""Runs a program at a point. A function is translated when first called, once per list of type arguments."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from oracles.language.case import Point, Value
from oracles.language.program import Program, bind
from oracles.language.syntax import Block
from oracles.language.types import ArrayType, StructType, TupleType, Type
from oracles.numeric.arithmetic import Library
from oracles.numeric.defects import Defect, DefectError
from oracles.numeric.precision import precision_of
from oracles.numeric.rules import Rules
from oracles.numeric.run import MAX_CALL_DEPTH, Run
from oracles.numeric.scope import Scope, Watcher
from oracles.numeric.statements import RESULT, block
from oracles.numeric.tape import CONSTANT
from oracles.numeric.values import Array, Code, Datum, Frame, Number

# Python frames: a call in the program takes one for each statement and expression that it is nested in.
_RECURSION_LIMIT = 100 * MAX_CALL_DEPTH


class Interpreter:
    def __init__(self, program: Program, library: Library, run: Run, watcher: Watcher) -> None:
        self.program, self.run, self.watcher = program, run, watcher
        self.rules = Rules(library, run)
        self._functions: dict[tuple[str, tuple[Type, ...]], Code] = {}

    def close(self) -> None:
        """The translated code refers back to us, and would wait for the collector."""
        self._functions.clear()

    def arguments(self, point: Point) -> Frame:
        """The entry's frame. Its differentiable numbers become the tape's first nodes, in order."""
        pairs = zip(self.program.entry_function.parameters, point, strict=True)
        return {parameter.name: self._input(value, parameter.type, True) for parameter, value in pairs}

    def outputs(self, frame: Frame) -> list[Number]:
        """Run the entry. The differentiable numbers of its result come first, then those of its `inout`s."""
        entry = self.program.entry_function
        with _deep_recursion():
            result = self.function(entry.key, ())(frame)
        numbers: list[Number] = []
        self._flatten(result, entry.result, numbers)
        for parameter in entry.parameters:
            if parameter.inout:
                self._flatten(frame[parameter.name], parameter.type, numbers)
        return numbers

    def function(self, key: str, type_arguments: tuple[Type, ...]) -> Code:
        code = self._functions.get((key, type_arguments))
        if code is None:
            function = self.program.function_by_key[key]
            code = self.closure(function.body, bind(function.generics, type_arguments))
            self._functions[key, type_arguments] = code
        return code

    def closure(self, body: Block, bindings: Mapping[str, Type]) -> Code:
        run = self.run
        code: Code | None = None

        def call(frame: Frame) -> Datum:
            nonlocal code
            if code is None:
                code = block(body, Scope(self, bindings), 1)
            run.depth += 1
            if run.depth > MAX_CALL_DEPTH:
                raise DefectError(Defect.TOO_DEEP, f"calls nest more than {MAX_CALL_DEPTH:,} deep")
            try:
                return frame[RESULT] if code(frame) else []
            finally:
                run.depth -= 1

        return call

    def _parts(self, type_: Type, count: int) -> Iterator[tuple[Type, bool]]:
        """The type of each part of an aggregate, and whether it belongs to the tangent."""
        if isinstance(type_, StructType):
            return zip(self.program.field_types(type_), self.program.varying_fields(type_.name), strict=True)
        if isinstance(type_, TupleType):
            return ((each, True) for each in type_.elements)
        assert isinstance(type_, ArrayType)
        return iter([(type_.element, self.program.is_differentiable(type_))] * count)

    def _input(self, value: Value, type_: Type, varies: bool) -> Datum:
        self.run.operations += 1  # a pullback may keep its inputs alive
        if isinstance(value, tuple):
            parts = zip(value, self._parts(type_, len(value)), strict=True)
            items = [self._input(each, part, varies and part_varies) for each, (part, part_varies) in parts]
            return Array.of(items) if isinstance(type_, ArrayType) else items
        arithmetic = self.rules.arithmetic(type_)
        if arithmetic is None:
            return value
        return arithmetic.exact(value, self.run.tape.input(arithmetic.precision) if varies else CONSTANT)

    def _flatten(self, value: Datum, type_: Type, numbers: list[Number]) -> None:
        if precision_of(type_):
            numbers.append(value)
        elif isinstance(value, list | Array):
            items = value.elements() if isinstance(value, Array) else value
            self.run.charge(len(items))
            for item, (part, varies) in zip(items, self._parts(type_, len(items)), strict=True):
                if varies:
                    self._flatten(item, part, numbers)


@contextmanager
def _deep_recursion() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _RECURSION_LIMIT))
    try:
        yield
    except RecursionError:
        raise DefectError(Defect.TOO_DEEP, "calls nest too deep") from None
    finally:
        sys.setrecursionlimit(before)
