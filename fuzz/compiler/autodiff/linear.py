"""The linear step that stands for one active instruction. `structure_rules` has those of tuples and arrays."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from fuzz.compiler.autodiff.number_rules import NumberRules, Partial, Term
from fuzz.compiler.autodiff.tangents import Tangent, TangentBuilder, as_leaf
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.builder import Builder
from fuzz.compiler.ir.core import Block, Constant, Instruction, Value
from fuzz.compiler.ir.types import BOOL, as_signature


class LinearBuilder(TangentBuilder, ABC):
    """What a step sees of the linear map that is being built."""

    def __init__(self, block: Block, active: set[Value]) -> None:
        super().__init__(block)
        self.active = active
        self.tangents: dict[Value, Tangent] = {}  # by value of the derivative function
        self.extracted_by: dict[Value, Instruction] = {}

    @abstractmethod
    def saved(self, residual: Value) -> Value:
        """What a value of the derivative function is called in the linear map."""

    def accumulate(self, value: Value, addend: Tangent) -> None:
        if addend is not None and value in self.active:
            self.tangents[value] = self.plus(self.tangents.get(value), addend)

    def take_adjoint(self, value: Value, path: tuple[int, ...] = ()) -> Tangent:
        """Remove what has been gathered for a value, or for a part of it, so that it can be changed in place.

        An extracted value without any takes its share of the whole's, to which it will be added in the end anyway.
        """
        taken, self.tangents[value] = _split_off(self.tangents.get(value), path)
        if taken is None and (extract := self.extracted_by.get(value)):
            return self.take_adjoint(extract.operands[0], (extract.number, *path))
        return taken


def _split_off(whole: Tangent, path: tuple[int, ...]) -> tuple[Tangent, Tangent]:
    """The part at the path, and the rest."""
    if not path or not isinstance(whole, tuple):
        return whole, None
    position = path[0]
    part, rest = _split_off(whole[position], path[1:])
    return part, (*whole[:position], rest, *whole[position + 1 :])


class Step(ABC):
    """Made while the derivative function is built: it emits the instruction there, and what it needs saved.

    Both directions are only asked for when at least one of the tangents that they are given is not zero.
    """

    residuals: Sequence[Value] = ()

    def __init__(self, builder: Builder, instruction: Instruction) -> None:
        self.instruction = instruction
        self.operands = list(instruction.operands)
        self.results = list(instruction.results)
        builder.block.instructions.append(instruction)

    @abstractmethod
    def push(self, linear: LinearBuilder, tangents: list[Tangent]) -> Sequence[Tangent]:
        """The results' tangents, given those of the operands."""

    @abstractmethod
    def pull(self, linear: LinearBuilder, seeds: list[Tangent]) -> None:
        """Add to the operands' adjoints, given those of the results."""


Steps = Mapping[Block, Sequence[Step]]


class NumberStep(Step):
    def __init__(self, builder: Builder, instruction: Instruction, rules: NumberRules, active: set[Value]) -> None:
        super().__init__(builder, instruction)
        terms = [Term(builder, value) for value in self.results + self.operands]
        self.partials = {
            i: rule(*terms) for i, rule in enumerate(rules[instruction.op]) if self.operands[i] in active
        }
        self.residuals = [partial.residual for partial in self.partials.values() if partial.residual]

    def push(self, linear: LinearBuilder, tangents: list[Tangent]) -> Sequence[Tangent]:
        total: Tangent = None
        for position, partial in self.partials.items():
            if isinstance(given := tangents[position], Value):
                scaled = _scale(linear, partial, given)
                if partial.may_be_singular:
                    # A constant argument's tangent is a zero like any other here, and must stay one.
                    moves = linear.emit(ops.OPS["ne"], [given, Constant(given.type, 0.0)], BOOL)
                    scaled = linear.emit(ops.SELECT, [moves, scaled, given], given.type)
                total = linear.plus(total, scaled)
        return [total]

    def pull(self, linear: LinearBuilder, seeds: list[Tangent]) -> None:
        for position, partial in self.partials.items():
            linear.accumulate(self.operands[position], _scale(linear, partial, as_leaf(seeds[0])))


def _scale(linear: LinearBuilder, partial: Partial, value: Value) -> Value:
    if partial.op is None:
        return value
    operands = [value, linear.saved(partial.residual)] if partial.residual else [value]
    if partial.op is ops.SELECT:
        operands = [operands[1], value, Constant(value.type, 0.0)]
    return linear.emit(partial.op, operands, value.type)


class CallStep(Step):
    """The instruction already calls a derivative function, so its last result is a linear map."""

    def __init__(self, builder: Builder, instruction: Instruction, arguments: Sequence[Value]) -> None:
        super().__init__(builder, instruction)
        self.operands = list(arguments)
        self.residuals = [self.results.pop()]

    def push(self, linear: LinearBuilder, tangents: list[Tangent]) -> Sequence[Tangent]:
        return [linear.open(each) for each in self._apply(linear, tangents)]

    def pull(self, linear: LinearBuilder, seeds: list[Tangent]) -> None:
        for argument, adjoint in zip(self.operands, self._apply(linear, seeds), strict=True):
            if argument in linear.active:
                linear.accumulate(argument, linear.open(adjoint))

    def _apply(self, linear: LinearBuilder, tangents: list[Tangent]) -> list[Value]:
        linear_map = linear.saved(self.residuals[0])
        slots = zip(tangents, as_signature(linear_map.type).parameters, strict=True)
        return linear.apply(linear_map, [linear.materialize(each, slot.type) for each, slot in slots])
