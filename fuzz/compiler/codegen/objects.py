"""Instructions on arrays and loop contexts, which the runtime keeps."""

from fuzz.compiler.codegen.rules import writes
from fuzz.compiler.codegen.writer import Row, Writer, leaves_of_all, tuple_of
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Instruction
from fuzz.compiler.ir.layout import ARRAY_HEADER, HEADER, WORD, leaves_of, size_of
from fuzz.compiler.ir.types import UNIT, as_array


def storage(writer: Writer, instruction: Instruction, payload_bytes: int) -> str:
    """Where a new object goes: null for the heap. It has a guard word after its payload."""
    return writer.slot(UNIT, HEADER + payload_bytes + WORD) if instruction.number == ops.ON_STACK else "null"


def _operands(writer: Writer, instruction: Instruction, count: int | None = None) -> str:
    """The first operands, each of one leaf, as LLVM arguments."""
    return ", ".join([f"{leaves_of(v.type)[0].llvm} {writer.one(v)}" for v in instruction.operands[:count]])


@writes(ops.ARRAY)
def _array(writer: Writer, instruction: Instruction) -> Row:
    if not instruction.operands:
        return ("null",)
    element, count = as_array(instruction.results[0].type).element, len(instruction.operands)
    place = "null" if element.address_only else storage(writer, instruction, 2 * WORD + count * size_of(element))
    array = writer.runtime("ptr", "array", f"ptr {writer.layout(element)}, i64 {count}, ptr {place}")
    writer.store(array, *writer.joined(instruction.operands), ARRAY_HEADER)
    return (array,)


@writes(ops.COUNT, ops.CONCATENATE, ops.SLICE_OR_ZERO, ops.DROP_LAST, ops.SIZE_HINT)
@writes(ops.LAST_ENTRY, ops.NEXT_ENTRY, ops.IS_UNIQUE)
def _plain_runtime_call(writer: Writer, instruction: Instruction) -> Row:
    result = leaves_of(instruction.results[0].type)[0].llvm
    return (writer.runtime(result, instruction.op.name, _operands(writer, instruction)),)


@writes(ops.ALLOCATE_ARRAY, ops.SPELL_OUT)
def _new_elements(writer: Writer, instruction: Instruction) -> Row:
    layout = writer.layout(as_array(instruction.results[0].type).element)
    return (writer.runtime("ptr", instruction.op.name, f"{_operands(writer, instruction)}, ptr {layout}"),)


@writes(ops.ELEMENT_SIZE)
def _element_size(writer: Writer, instruction: Instruction) -> Row:
    return (writer.runtime("i64", "element_size", f"ptr {writer.layout(instruction.types[0])}"),)


@writes(ops.COPY_ELEMENTS)
def _copy_elements(writer: Writer, instruction: Instruction) -> Row:
    writer.runtime("void", "copy_elements", _operands(writer, instruction))
    return writer.rows[instruction.operands[0]]


@writes(ops.ELEMENT)
def _element(writer: Writer, instruction: Instruction) -> Row:
    address = writer.runtime("ptr", "element", _operands(writer, instruction))
    return _load_projection(writer, address, instruction)


def _load_projection(writer: Writer, address: str, instruction: Instruction) -> Row:
    # A counted value is only borrowed from the object. A trivial one is not tied to it, so it must move out.
    row, position = writer.load(address, leaves_of_all(instruction.results)), 0
    for value in instruction.results:
        for leaf in leaves_of(value.type):
            if value.type.trivial and not leaf.code:
                row[position] = writer.relocate(row[position], leaf.type)
            position += 1
    return row


@writes(ops.ELEMENT_OR_ZERO)
def _element_or_zero(writer: Writer, instruction: Instruction) -> Row:
    element = instruction.results[0].type
    slot = writer.slot(element)
    arguments = f"{_operands(writer, instruction)}, ptr {slot}, ptr {writer.layout(element)}"
    writer.runtime("void", "element_or_zero", arguments)
    return writer.load(slot, leaves_of(element))


@writes(ops.APPEND, ops.SET_ELEMENT, ops.ADD_TO_ELEMENT)
def _change_element(writer: Writer, instruction: Instruction) -> Row:
    element = instruction.operands[-1]
    passed = f"ptr {writer.address_of(element)}, ptr {writer.layout(element.type)}"
    return (writer.runtime("ptr", instruction.op.name, f"{_operands(writer, instruction, -1)}, {passed}"),)


@writes(ops.MAKE_CONTEXT)
def _make_context(writer: Writer, instruction: Instruction) -> Row:
    return (writer.runtime("ptr", "make_context", f"i64 {instruction.number}"),)


@writes(ops.STORE_ENTRY)
def _store_entry(writer: Writer, instruction: Instruction) -> Row:
    arguments = f"{_operands(writer, instruction, 1)}, ptr {writer.layout(instruction.types[0])}"
    entry = writer.runtime("ptr", "add_entry", arguments)
    writer.store(entry, *writer.joined(instruction.operands[1:]), HEADER)
    return (entry,)


@writes(ops.LOAD_ENTRY)
def _load_entry(writer: Writer, instruction: Instruction) -> Row:
    address = writer.runtime("ptr", "open", f"ptr {writer.one(instruction.operands[1])}")
    return _load_projection(writer, address, instruction)


@writes(ops.BEFORE_ENTRIES)
def _before_entries(writer: Writer, instruction: Instruction) -> Row:
    return writer.rows[instruction.operands[0]]


@writes(ops.TAKE_ENTRY, ops.COPY_FROM_DEVICE)
def _copy_entry_out(writer: Writer, instruction: Instruction) -> Row:
    slot = writer.slot(tuple_of(instruction.results))
    writer.runtime("void", instruction.op.name, f"{_operands(writer, instruction)}, ptr {slot}")
    return writer.load(slot, leaves_of_all(instruction.results))


@writes(ops.COPY_TO_DEVICE)
def _copy_to_device(writer: Writer, instruction: Instruction) -> Row:
    staged = writer.slot(instruction.types[0])
    writer.store(staged, *writer.joined(instruction.operands[1:]))
    arguments = f"{_operands(writer, instruction, 1)}, ptr {staged}, ptr {writer.layout(instruction.types[0])}"
    return (writer.runtime("ptr", "copy_to_device", arguments),)
