"""Instructions on numbers. A Tracked operand is unboxed, and a Tracked result boxed."""

from fuzz.compiler.codegen.objects import storage
from fuzz.compiler.codegen.rules import writes
from fuzz.compiler.codegen.writer import Row, Writer
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Instruction, Value
from fuzz.compiler.ir.layout import SCALAR_LEAVES, WORD, leaves_of
from fuzz.compiler.ir.ops import OPS
from fuzz.compiler.ir.types import F32, F64, Tracked
from oracles.language.primitives import C_MATHS

# The instruction on floating-point numbers, and on integers.
_BINARY = {
    "add": ("fadd", "add"),
    "sub": ("fsub", "sub"),
    "mul": ("fmul", "mul"),
    "div": ("fdiv", "sdiv"),
    "rem": ("frem", "srem"),
    "lt": ("fcmp olt", "icmp slt"),
    "le": ("fcmp ole", "icmp sle"),
    "gt": ("fcmp ogt", "icmp sgt"),
    "ge": ("fcmp oge", "icmp sge"),
    "eq": ("fcmp oeq", "icmp eq"),
    "ne": ("fcmp une", "icmp ne"),
}
# The C library's name and arity. Its functions on Float end in `f`.
_LIBRARY = {
    **{name: (name, arity) for name, arity in C_MATHS.items()},
    "minimum": ("fmin", 2),
    "maximum": ("fmax", 2),
}
LIBRARY_DECLARATIONS = {
    f"{name}{suffix}": f"declare {llvm} @{name}{suffix}({', '.join([llvm] * arity)})"
    for name, arity in _LIBRARY.values()
    for suffix, llvm in (("", "double"), ("f", "float"))
}
_LLVM_TYPES = {type_.text: leaf.llvm for type_, leaf in SCALAR_LEAVES.items()}
_CONVERSIONS = {("float", "double"): "fpext", ("double", "float"): "fptrunc"}


def _read(writer: Writer, value: Value) -> tuple[str, str]:
    """The LLVM type and value of a number."""
    if not isinstance(value.type, Tracked):
        return _LLVM_TYPES[value.type.text], writer.rows[value][0]
    number = writer.runtime("double", "tracked_value", f"ptr {writer.one(value)}")
    return (
        ("double", number) if value.type.scalar == F64 else ("float", _convert(writer, number, "double", "float"))
    )


def _give(writer: Writer, instruction: Instruction, number: str) -> Row:
    type_ = instruction.results[0].type
    if not isinstance(type_, Tracked):
        return (number,)
    wide = _convert(writer, number, "float", "double") if type_.scalar == F32 else number
    return (writer.runtime("ptr", "track", f"double {wide}, ptr {storage(writer, instruction, WORD)}"),)


def _convert(writer: Writer, number: str, source: str, target: str) -> str:
    if source == target:
        return number
    conversion = _CONVERSIONS.get((source, target), "sitofp" if source == "i64" else "fptosi")
    return writer.let(f"{conversion} {source} {number} to {target}")


def _binary(writer: Writer, name: str, llvm: str, left: str, right: str) -> str:
    return writer.let(f"{_BINARY[name][llvm[0] == 'i']} {llvm} {left}, {right}")


def _negate(writer: Writer, llvm: str, number: str) -> str:
    return writer.let(f"sub i64 0, {number}" if llvm == "i64" else f"fneg {llvm} {number}")


@writes(*(OPS[name] for name in _BINARY))
def _arithmetic(writer: Writer, instruction: Instruction) -> Row:
    (llvm, left), (_, right) = _read(writer, instruction.operands[0]), _read(writer, instruction.operands[1])
    return _give(writer, instruction, _binary(writer, instruction.op.name, llvm, left, right))


@writes(ops.NEG)
def _negation(writer: Writer, instruction: Instruction) -> Row:
    return _give(writer, instruction, _negate(writer, *_read(writer, instruction.operands[0])))


@writes(OPS["not"])
def _not(writer: Writer, instruction: Instruction) -> Row:
    return (writer.let(f"xor i1 {writer.one(instruction.operands[0])}, 1"),)


@writes(*(OPS[name] for name in _LIBRARY))
def _library_call(writer: Writer, instruction: Instruction) -> Row:
    operands = [_read(writer, each) for each in instruction.operands]
    llvm = operands[0][0]
    name = _LIBRARY[instruction.op.name][0] + ("f" if llvm == "float" else "")
    return (writer.let(f"call {llvm} @{name}({', '.join(map(' '.join, operands))})"),)


@writes(OPS["abs"], OPS["min"], OPS["max"])
def _pick(writer: Writer, instruction: Instruction) -> Row:
    llvm, left = _read(writer, instruction.operands[0])
    is_abs = len(instruction.operands) == 1
    right = _negate(writer, llvm, left) if is_abs else writer.one(instruction.operands[1])
    takes_right = _binary(writer, "lt" if instruction.op is OPS["min"] else "ge", llvm, right, left)
    return (writer.let(f"select i1 {takes_right}, {llvm} {right}, {llvm} {left}"),)


@writes(ops.SELECT)
def _select(writer: Writer, instruction: Instruction) -> Row:
    return (writer.let(f"select {', '.join(' '.join(_read(writer, each)) for each in instruction.operands)}"),)


@writes(ops.CONVERT)
def _conversion(writer: Writer, instruction: Instruction) -> Row:
    llvm, number = _read(writer, instruction.operands[0])
    return (_convert(writer, number, llvm, leaves_of(instruction.results[0].type)[0].llvm),)


@writes(ops.TRACK, ops.UNTRACK)
def _rebox(writer: Writer, instruction: Instruction) -> Row:
    return _give(writer, instruction, _read(writer, instruction.operands[0])[1])
