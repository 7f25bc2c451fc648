"""Instructions on values of any type: ownership, tuples, enums, and tangent arithmetic."""

from fuzz.compiler.codegen.rules import writes
from fuzz.compiler.codegen.writer import Row, Writer
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Instruction
from fuzz.compiler.ir.layout import ENUM_HEADER, WORD, in_registers, leaves_of
from fuzz.compiler.ir.types import Array, Enum, as_tuple


@writes(ops.TUPLE, ops.DESTRUCTURE, ops.WITHOUT_DERIVATIVE, ops.CAST)
def _regroup(writer: Writer, instruction: Instruction) -> Row:
    return [each for value in instruction.operands for each in writer.rows[value]]


@writes(ops.EXTRACT)
def _extract(writer: Writer, instruction: Instruction) -> Row:
    whole = instruction.operands[0]
    start = sum([len(leaves_of(each)) for each in as_tuple(whole.type).elements[: instruction.number]])
    return writer.rows[whole][start : start + len(leaves_of(instruction.results[0].type))]


@writes(ops.COPY)
def _copy(writer: Writer, instruction: Instruction) -> Row:
    [value] = instruction.operands
    return [writer.copy(leaf, each) for leaf, each in zip(leaves_of(value.type), writer.rows[value], strict=True)]


@writes(ops.DESTROY)
def _destroy(writer: Writer, instruction: Instruction) -> Row:
    [value] = instruction.operands
    for leaf, each in zip(leaves_of(value.type), writer.rows[value], strict=True):
        writer.count_reference("release", leaf, each)
    return ()


@writes(ops.UNDEFINED, ops.TRAP)
def _undefined(writer: Writer, instruction: Instruction) -> Row:
    """All bits clear, since the runtime takes a null reference for one that needs no counting."""
    if instruction.op is ops.TRAP:
        writer.lines.append("call void @llvm.trap()")
    row = []
    for leaf in leaves_of(instruction.results[0].type):
        if leaf.code:
            row.append("null" if leaf.llvm == "ptr" else "zeroinitializer")
        else:
            row.append(writer.slot(leaf.type))
            writer.lines.append(
                f"call void @llvm.memset.p0.i64(ptr {row[-1]}, i8 0, i64 {writer.size(leaf.type)}, i1 0)"
            )
    return row


@writes(ops.ENUM)
def _enum(writer: Writer, instruction: Instruction) -> Row:
    enum, case = instruction.results[0].type, instruction.number
    assert isinstance(enum, Enum)
    leaves, row = writer.joined(instruction.operands)
    if in_registers(enum):
        return [str(case), *row, "null"][: len(leaves_of(enum))]
    slot = writer.slot(enum)
    writer.lines.append(f"store i64 {case}, ptr {slot}")
    layout = "null" if enum.cases[case].trivial else writer.layout(enum.cases[case])
    writer.lines.append(f"store ptr {layout}, ptr {writer.at(slot, WORD)}")
    writer.store(slot, leaves, row, ENUM_HEADER)
    return (slot,)


@writes(ops.ZERO, ops.SUM)
def _tangent_arithmetic(writer: Writer, instruction: Instruction) -> Row:
    type_ = instruction.results[0].type
    if isinstance(type_, Array):
        arrays = [f"ptr {writer.one(each)}" for each in instruction.operands]
        return (writer.runtime("ptr", "array_sum", ", ".join(arrays)) if arrays else "null",)
    slot = writer.slot(type_)
    addresses = [slot, *map(writer.address_of, instruction.operands), writer.layout(type_)]
    writer.runtime("void", instruction.op.name, ", ".join(f"ptr {each}" for each in addresses))
    return writer.load(slot, leaves_of(type_))
