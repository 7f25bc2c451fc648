"""Lower allocations and copies, late, once no other pass needs to see them whole.

    %c = concatenate(%a, %b)     ->     %n = div(size_hint(%a), element_size)    and %m likewise, of %b
                                        %c0 = allocate_array(add(%n, %m))
                                        %c1 = copy_elements(%c0, 0, %a, 0, %n)
                                        %c = copy_elements(%c1, %n, %b, 0, %m)

A buffer is a bare pointer by now, with a hint of its size in bytes, so its extent is that size over an element's.

A small allocation of constant size moves to the stack if it cannot escape: every use only borrows it and keeps no
reference. Ownership then destroys it before its instruction can run again, so one slot serves every iteration.
"""

from collections.abc import Container

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.builder import Builder
from fuzz.compiler.ir.core import Constant, Function, Instruction, Module, Value
from fuzz.compiler.ir.editing import expand
from fuzz.compiler.ir.layout import WORD, size_of
from fuzz.compiler.ir.types import INT, Tracked, as_array

# In bytes of payload: enough for an array literal of a few large structs, and harmless in deep recursion.
LARGEST_PROMOTED = 32 * WORD


def lower_allocations(module: Module) -> bool:
    copied = expand(module.bodies(), ops.CONCATENATE, _lower_concatenation)
    promoted = [promote(function, _cannot_escape(function)) for function in module.bodies()]
    return copied or any(promoted)


def _lower_concatenation(builder: Builder, concatenate: Instruction) -> None:
    type_ = as_array(concatenate.results[0].type)
    (element_size,) = builder.emit_many(ops.ELEMENT_SIZE, [], [INT], types=(type_.element,))
    left, right = concatenate.operands
    left_extent, right_extent = (
        builder.emit(ops.DIV, [builder.emit(ops.SIZE_HINT, [each], INT), element_size], INT)
        for each in (left, right)
    )
    start = Constant(INT, 0)
    joined = builder.emit(ops.ALLOCATE_ARRAY, [builder.emit(ops.ADD, [left_extent, right_extent], INT)], type_)
    joined = builder.emit(ops.COPY_ELEMENTS, [joined, start, left, start, left_extent], type_)
    builder.emit(ops.COPY_ELEMENTS, [joined, left_extent, right, start, right_extent], type_)


def promote(function: Function, safe: Container[Value]) -> bool:
    """Move to the stack the small allocations of constant size whose results are safe there."""
    chosen = [each for each in function.instructions() if _is_small_allocation(each) and each.results[0] in safe]
    for instruction in chosen:
        instruction.number = ops.ON_STACK
    return bool(chosen)


def _is_small_allocation(instruction: Instruction) -> bool:
    if instruction.op is ops.ARRAY and instruction.operands:
        element = instruction.operands[0].type
        return not element.address_only and size_of(element) * len(instruction.operands) <= LARGEST_PROMOTED
    return instruction.op.boxes and isinstance(instruction.results[0].type, Tracked)


def _cannot_escape(function: Function) -> set[Value]:
    escaping = {
        value for each in function.instructions() if not each.op.keeps_no_reference for value in each.operands
    }
    return {value for each in function.instructions() for value in each.results} - escaping
