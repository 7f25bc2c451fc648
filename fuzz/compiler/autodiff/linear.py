"""The linear step that stands for one active instruction, for each kind of instruction."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from fuzz.compiler.autodiff.number_rules import NumberRules, Partial, Term
from fuzz.compiler.autodiff.tangents import Tangent, TangentBuilder, elements_of
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.builder import Builder
from fuzz.compiler.ir.core import Block, Constant, Instruction, Value
from fuzz.compiler.ir.ops import Op
from fuzz.compiler.ir.types import INT, as_array, as_signature, as_tuple, tangent


class LinearBuilder(TangentBuilder, ABC):
    """What a step sees of the linear map that is being built."""

    def __init__(self, block: Block, active: set[Value]) -> None:
        super().__init__(block)
        self.active = active
        self.tangents: dict[Value, Tangent] = {}  # by value of the derivative function

    @abstractmethod
    def saved(self, residual: Value) -> Value:
        """What a value of the derivative function is called in the linear map."""

    def accumulate(self, value: Value, addend: Tangent) -> None:
        if addend is not None and value in self.active:
            self.tangents[value] = self.plus(self.tangents.get(value), addend)


class Step(ABC):
    """Made while the derivative function is built: it emits the instruction there, and what it needs saved."""

    residuals: Sequence[Value] = ()

    def __init__(self, builder: Builder, instruction: Instruction) -> None:
        self.instruction = instruction
        self.operands = list(instruction.operands)
        self.results = list(instruction.results)
        builder.block.instructions.append(instruction)

    @abstractmethod
    def pull(self, linear: LinearBuilder, seeds: list[Tangent]) -> None:
        """Add to the operands' adjoints, given those of the results, of which at least one is not zero."""


class NumberStep(Step):
    def __init__(self, builder: Builder, instruction: Instruction, rules: NumberRules, active: set[Value]) -> None:
        super().__init__(builder, instruction)
        terms = [Term(builder, value) for value in self.results + self.operands]
        pairs = zip(self.operands, rules[instruction.op], strict=True)
        self.partials = [(operand, rule(*terms)) for operand, rule in pairs if operand in active]
        self.residuals = [partial.residual for _, partial in self.partials if partial.residual]

    def pull(self, linear: LinearBuilder, seeds: list[Tangent]) -> None:
        for operand, partial in self.partials:
            linear.accumulate(operand, self._scale(linear, partial, _leaf(seeds[0])))

    @staticmethod
    def _scale(linear: LinearBuilder, partial: Partial, value: Value) -> Value:
        if partial.op is None:
            return value
        operands = [value, linear.saved(partial.residual)] if partial.residual else [value]
        if partial.op is ops.SELECT:
            operands = [operands[1], value, Constant(value.type, 0.0)]
        return linear.emit(partial.op, operands, value.type)


class ConversionStep(Step):
    def pull(self, linear: LinearBuilder, seeds: list[Tangent]) -> None:
        inverse = {ops.CONVERT: ops.CONVERT, ops.TRACK: ops.UNTRACK, ops.UNTRACK: ops.TRACK}[self.instruction.op]
        linear.accumulate(self.operands[0], linear.emit(inverse, [_leaf(seeds[0])], self.operands[0].type))


class TupleStep(Step):
    def pull(self, linear: LinearBuilder, seeds: list[Tangent]) -> None:
        for operand, seed in zip(self.operands, elements_of(seeds[0], self.results[0].type), strict=True):
            linear.accumulate(operand, seed)


class ProjectionStep(Step):
    """`extract` or `destructure`: the results are the elements from position `number` on."""

    def pull(self, linear: LinearBuilder, seeds: list[Tangent]) -> None:
        whole = as_tuple(self.operands[0].type)
        elements: list[Tangent] = [None] * len(whole.elements)
        for position, seed in enumerate(seeds, self.instruction.number):
            if position not in whole.constant:
                elements[position] = seed
        linear.accumulate(self.operands[0], tuple(elements))


class ArrayLiteralStep(Step):
    def pull(self, linear: LinearBuilder, seeds: list[Tangent]) -> None:
        for index, operand in enumerate(self.operands):
            _pull_element(linear, _leaf(seeds[0]), Constant(INT, index), operand)


class ElementStep(Step):
    def __init__(self, builder: Builder, instruction: Instruction) -> None:
        super().__init__(builder, instruction)
        self.residuals = [builder.emit(ops.COUNT, self.operands[:1], INT), self.operands[1]]

    def pull(self, linear: LinearBuilder, seeds: list[Tangent]) -> None:
        # In place: a loop that reads n elements must not make n arrays.
        array = self.operands[0]
        type_ = as_array(tangent(array.type))
        so_far = linear.materialize(linear.tangents.get(array), type_)
        operands = [so_far, *map(linear.saved, self.residuals), linear.materialize(seeds[0], type_.element)]
        linear.tangents[array] = linear.emit(ops.ADD_TO_ELEMENT, operands, type_)


class AppendStep(Step):
    def __init__(self, builder: Builder, instruction: Instruction) -> None:
        # Counted first, so that the append is the array's last use.
        self.residuals = [builder.emit(ops.COUNT, instruction.operands[:1], INT)]
        super().__init__(builder, instruction)

    def pull(self, linear: LinearBuilder, seeds: list[Tangent]) -> None:
        (array, element), seed = self.operands, _leaf(seeds[0])
        _pull_element(linear, seed, linear.saved(self.residuals[0]), element)
        if array in linear.active:
            linear.accumulate(array, linear.emit(ops.DROP_LAST, [seed], seed.type))


class ConcatenateStep(Step):
    def __init__(self, builder: Builder, instruction: Instruction) -> None:
        super().__init__(builder, instruction)
        self.residuals = [builder.emit(ops.COUNT, [each], INT) for each in (self.operands[0], self.results[0])]

    def pull(self, linear: LinearBuilder, seeds: list[Tangent]) -> None:
        seed = _leaf(seeds[0])
        middle, end = map(linear.saved, self.residuals)
        for operand, bounds in zip(self.operands, ((Constant(INT, 0), middle), (middle, end)), strict=True):
            if operand in linear.active:
                linear.accumulate(operand, linear.emit(ops.SLICE_OR_ZERO, [seed, *bounds], seed.type))


class CallStep(Step):
    """The instruction already calls a derivative function, so its last result is a linear map."""

    def __init__(self, builder: Builder, instruction: Instruction, arguments: Sequence[Value]) -> None:
        super().__init__(builder, instruction)
        self.arguments = list(arguments)
        self.residuals = [self.results.pop()]

    def pull(self, linear: LinearBuilder, seeds: list[Tangent]) -> None:
        for argument, adjoint in zip(self.arguments, self._apply(linear, seeds), strict=True):
            if argument in linear.active:
                linear.accumulate(argument, linear.open(adjoint))

    def _apply(self, linear: LinearBuilder, tangents: list[Tangent]) -> list[Value]:
        linear_map = linear.saved(self.residuals[0])
        slots = zip(tangents, as_signature(linear_map.type).parameters, strict=True)
        return linear.apply(linear_map, [linear.materialize(each, slot.type) for each, slot in slots])


STRUCTURAL_STEPS: dict[Op, Callable[[Builder, Instruction], Step]] = {
    ops.CONVERT: ConversionStep,
    ops.TRACK: ConversionStep,
    ops.UNTRACK: ConversionStep,
    ops.TUPLE: TupleStep,
    ops.EXTRACT: ProjectionStep,
    ops.DESTRUCTURE: ProjectionStep,
    ops.ARRAY: ArrayLiteralStep,
    ops.ELEMENT: ElementStep,
    ops.APPEND: AppendStep,
    ops.CONCATENATE: ConcatenateStep,
}


def _leaf(symbolic: Tangent) -> Value:
    assert isinstance(symbolic, Value)
    return symbolic


def _pull_element(linear: LinearBuilder, seed: Value, index: Value, element: Value) -> None:
    if element in linear.active:
        adjoint = linear.emit(ops.ELEMENT_OR_ZERO, [seed, index], as_array(seed.type).element)
        linear.accumulate(element, linear.open(adjoint))
