"""The types that an instruction requires of its operands and gives its results."""

from collections.abc import Sequence

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Function, Instruction, Module
from fuzz.compiler.ir.types import BOOL, CONTEXT, ENTRY, Enum, Type, as_array, as_tuple, substitute

Types = Sequence[Type] | None  # None: this module has no rule for them


def required_types(module: Module, function: Function, instruction: Instruction) -> tuple[Types, Types]:
    op, operands, results = instruction.op, instruction.operands, instruction.results
    if op.consumes is ops.Consumes.BY_SIGNATURE:
        signature = module.callee_signature(instruction)
        callee = [] if op is ops.CALL else [operands[0].type]
        return callee + [slot.type for slot in signature.parameters], [slot.type for slot in signature.results]
    if op is ops.JUMP:
        return [parameter.type for parameter in instruction.targets[0].parameters], None
    if op is ops.RETURN:
        return [slot.type for slot in function.signature.results], None
    if op is ops.BRANCH:
        return [BOOL], None
    if op is ops.TUPLE:
        return as_tuple(results[0].type).elements, None
    if op is ops.DESTRUCTURE:
        return None, as_tuple(operands[0].type).elements
    if op is ops.EXTRACT:
        return None, [as_tuple(operands[0].type).elements[instruction.number]]
    if op is ops.CLOSURE:
        body = module.functions[instruction.symbol]
        bindings = body.bindings(instruction.types)
        return [substitute(each.type, bindings) for each in body.captures], [body.signature_at(instruction.types)]
    if op is ops.ENUM and isinstance(results[0].type, Enum):
        return results[0].type.cases[instruction.number].elements, None
    if op is ops.STORE_ENTRY or op is ops.COPY_TO_DEVICE:
        return [CONTEXT, *as_tuple(instruction.types[0]).elements], [ENTRY]
    if op is ops.ARRAY:
        return [as_array(results[0].type).element] * len(operands), None
    if op is ops.ELEMENT:
        return None, [as_array(operands[0].type).element]
    if op is ops.APPEND or op is ops.SET_ELEMENT:
        return [*(each.type for each in operands[:-1]), as_array(operands[0].type).element], [operands[0].type]
    if op in (ops.ADD, ops.SUB, ops.MUL, ops.DIV, ops.NEG, ops.SUM, ops.COPY, ops.CONCATENATE):
        return [results[0].type] * len(operands), None
    return None, None
