"""The linear steps of the instructions that only move numbers: conversions, tuples and arrays."""

from collections.abc import Sequence

from fuzz.compiler.autodiff.linear import LinearBuilder, Step
from fuzz.compiler.autodiff.tangents import Tangent, as_leaf, elements_of
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.builder import Builder
from fuzz.compiler.ir.core import Constant, Instruction, Value
from fuzz.compiler.ir.derivative_types import REVERSE, Mode
from fuzz.compiler.ir.ops import Op
from fuzz.compiler.ir.types import INT, Array, as_array, as_tuple, tangent


class StructuralStep(Step):
    def __init__(self, builder: Builder, instruction: Instruction, mode: Mode) -> None:
        # Saved first, so that the instruction stays the last use of an array that it may change in place.
        self.residuals = self.save(builder, instruction.operands, mode)
        super().__init__(builder, instruction)

    def save(self, builder: Builder, operands: Sequence[Value], mode: Mode) -> Sequence[Value]:
        return ()


class ConversionStep(StructuralStep):
    def push(self, linear: LinearBuilder, tangents: list[Tangent]) -> Sequence[Tangent]:
        return [linear.emit(self.instruction.op, [as_leaf(tangents[0])], self.results[0].type)]

    def pull(self, linear: LinearBuilder, seeds: list[Tangent]) -> None:
        inverse = {ops.CONVERT: ops.CONVERT, ops.TRACK: ops.UNTRACK, ops.UNTRACK: ops.TRACK}[self.instruction.op]
        linear.accumulate(self.operands[0], linear.emit(inverse, [as_leaf(seeds[0])], self.operands[0].type))


class TupleStep(StructuralStep):
    def push(self, linear: LinearBuilder, tangents: list[Tangent]) -> Sequence[Tangent]:
        constant = as_tuple(self.results[0].type).constant
        return [tuple([None if position in constant else each for position, each in enumerate(tangents)])]

    def pull(self, linear: LinearBuilder, seeds: list[Tangent]) -> None:
        for operand, seed in zip(self.operands, elements_of(seeds[0], self.results[0].type), strict=True):
            linear.accumulate(operand, seed)


class ProjectionStep(StructuralStep):
    """`extract` or `destructure`: the results are the elements from position `number` on."""

    def push(self, linear: LinearBuilder, tangents: list[Tangent]) -> Sequence[Tangent]:
        start = self.instruction.number
        return elements_of(tangents[0], self.operands[0].type)[start : start + len(self.results)]

    def pull(self, linear: LinearBuilder, seeds: list[Tangent]) -> None:
        whole = as_tuple(self.operands[0].type)
        elements: list[Tangent] = [None] * len(whole.elements)
        for position, seed in enumerate(seeds, self.instruction.number):
            if position not in whole.constant:
                elements[position] = seed
        linear.accumulate(self.operands[0], tuple(elements))


class ArrayLiteralStep(StructuralStep):
    def push(self, linear: LinearBuilder, tangents: list[Tangent]) -> Sequence[Tangent]:
        type_ = _tangent_array(self.results[0])
        return [linear.emit(ops.ARRAY, [linear.materialize(each, type_.element) for each in tangents], type_)]

    def pull(self, linear: LinearBuilder, seeds: list[Tangent]) -> None:
        for index, operand in enumerate(self.operands):
            _pull_element(linear, as_leaf(seeds[0]), Constant(INT, index), operand)


class ElementStep(StructuralStep):
    def save(self, builder: Builder, operands: Sequence[Value], mode: Mode) -> Sequence[Value]:
        return [_count(builder, operands[0]), operands[1]] if mode is REVERSE else [operands[1]]

    def push(self, linear: LinearBuilder, tangents: list[Tangent]) -> Sequence[Tangent]:
        return [_element(linear, as_leaf(tangents[0]), linear.saved(self.residuals[0]))]

    def pull(self, linear: LinearBuilder, seeds: list[Tangent]) -> None:
        # In place: a loop that reads n elements must not make n arrays.
        array = self.operands[0]
        type_ = _tangent_array(array)
        so_far = linear.materialize(linear.take_adjoint(array), type_)
        operands = [so_far, *map(linear.saved, self.residuals), linear.materialize(seeds[0], type_.element)]
        linear.tangents[array] = linear.emit(ops.ADD_TO_ELEMENT, operands, type_)


class AppendStep(StructuralStep):
    def save(self, builder: Builder, operands: Sequence[Value], mode: Mode) -> Sequence[Value]:
        return [_count(builder, operands[0])]

    def push(self, linear: LinearBuilder, tangents: list[Tangent]) -> Sequence[Tangent]:
        type_ = _tangent_array(self.results[0])
        array = _spell_out(linear, tangents[0], self.residuals[0], type_)
        return [linear.emit(ops.APPEND, [array, linear.materialize(tangents[1], type_.element)], type_)]

    def pull(self, linear: LinearBuilder, seeds: list[Tangent]) -> None:
        (array, element), seed = self.operands, as_leaf(seeds[0])
        _pull_element(linear, seed, linear.saved(self.residuals[0]), element)
        if array in linear.active:
            linear.accumulate(array, linear.emit(ops.DROP_LAST, [seed], seed.type))


class ConcatenateStep(StructuralStep):
    def save(self, builder: Builder, operands: Sequence[Value], mode: Mode) -> Sequence[Value]:
        return [_count(builder, each) for each in operands]

    def push(self, linear: LinearBuilder, tangents: list[Tangent]) -> Sequence[Tangent]:
        type_ = _tangent_array(self.results[0])
        parts = [
            _spell_out(linear, each, count, type_) for each, count in zip(tangents, self.residuals, strict=True)
        ]
        return [linear.emit(ops.CONCATENATE, parts, type_)]

    def pull(self, linear: LinearBuilder, seeds: list[Tangent]) -> None:
        seed = as_leaf(seeds[0])
        left, right = map(linear.saved, self.residuals)
        for operand, extent in zip(self.operands, ((Constant(INT, 0), left), (left, right)), strict=True):
            if operand in linear.active:
                linear.accumulate(operand, linear.emit(ops.SLICE_OR_ZERO, [seed, *extent], seed.type))


STRUCTURAL_STEPS: dict[Op, type[StructuralStep]] = {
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


def _tangent_array(array: Value) -> Array:
    return as_array(tangent(array.type))


def _count(builder: Builder, array: Value) -> Value:
    return builder.emit(ops.COUNT, [array], INT)


def _spell_out(linear: LinearBuilder, array: Tangent, count: Value, type_: Array) -> Value:
    return linear.emit(ops.SPELL_OUT, [linear.materialize(array, type_), linear.saved(count)], type_)


def _element(linear: LinearBuilder, array: Value, index: Value) -> Tangent:
    return linear.open(linear.emit(ops.ELEMENT_OR_ZERO, [array, index], as_array(array.type).element))


def _pull_element(linear: LinearBuilder, seed: Value, index: Value, element: Value) -> None:
    if element in linear.active:
        linear.accumulate(element, _element(linear, seed, index))
