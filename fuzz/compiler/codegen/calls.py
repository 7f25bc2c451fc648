"""The calling convention, from both sides.

The arguments are: the instance or closure; an address for each indirect result; one address for the direct
results, if there is more than the one leaf that comes back in a register; then each parameter, as an address if it
is indirect and as its leaves if not.
"""

from functools import lru_cache
from typing import NamedTuple

from fuzz.compiler.codegen.rules import writes
from fuzz.compiler.codegen.tables import CODE_OFFSET, Request
from fuzz.compiler.codegen.writer import Row, Writer, leaves_of_all, tuple_of
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Forwarder, Instruction, Role, arguments_of
from fuzz.compiler.ir.layout import HEADER, Leaf, leaves_of
from fuzz.compiler.ir.types import CACHE_SIZE, Signature, Tuple


class DirectResults(NamedTuple):
    register: Leaf | None
    spilled: tuple[Leaf, ...]

    @property
    def llvm(self) -> str:
        return self.register.llvm if self.register else "void"


@lru_cache(CACHE_SIZE)
def direct_results(signature: Signature) -> DirectResults:
    leaves = tuple([leaf for slot in signature.results if not slot.indirect for leaf in leaves_of(slot.type)])
    return DirectResults(leaves[0], leaves[1:]) if leaves and leaves[0].code else DirectResults(None, leaves)


def write_prologue(writer: Writer) -> str:
    """Define the parameters and captures, and give the LLVM parameter list."""
    function = writer.function
    signature = function.signature
    declared = ["ptr %self", *(f"ptr %out{i}" for i, slot in enumerate(signature.results) if slot.indirect)]
    if direct_results(signature).spilled:
        declared.append("ptr %spill")
    for value, slot in zip(function.parameters, signature.parameters, strict=True):
        leaves = leaves_of(value.type)
        if slot.indirect:
            address = writer.name()
            declared.append(f"ptr {address}")
            writer.rows[value] = writer.load(address, leaves)
        else:
            row = writer.rows[value] = [writer.name() for _ in leaves]
            declared += [f"{leaf.llvm} {name}" for leaf, name in zip(leaves, row, strict=True)]
    _write_forwarder(writer)
    return ", ".join(declared)


def _write_forwarder(writer: Writer) -> None:
    function = writer.function
    base, offset = "%self", HEADER
    if function.forwarder is Forwarder.CONSUME and function.captures:
        base, offset = writer.slot(tuple_of(function.captures)), 0
        writer.runtime("void", "take_captures", f"ptr %self, ptr {base}")
    elif function.forwarder is Forwarder.COPY and not all(each.type.trivial for each in function.captures):
        writer.runtime("void", "retain_captures", "ptr %self")
    writer.split(writer.load(base, leaves_of_all(function.captures), offset), function.captures)


@writes(ops.RETURN)
def _return(writer: Writer, instruction: Instruction) -> Row:
    signature = writer.function.signature
    direct: list[str] = []
    for position, (value, slot) in enumerate(zip(instruction.operands, signature.results, strict=True)):
        if slot.indirect:
            writer.store(f"%out{position}", leaves_of(value.type), writer.rows[value])
        else:
            direct += writer.rows[value]
    results = direct_results(signature)
    returned = direct.pop(0) if results.register else ""
    writer.store("%spill", results.spilled, direct)
    writer.lines.append(f"ret {results.llvm} {returned}")
    return ()


@writes(ops.CALL, ops.APPLY, ops.APPLY_BUNDLE)
def _call(writer: Writer, call: Instruction) -> Row:
    signature = writer.module.callee_signature(call)
    results = direct_results(signature)
    outs = [writer.slot(slot.type) if slot.indirect else "" for slot in signature.results]
    spill = writer.slot(Tuple([leaf.type for leaf in results.spilled])) if results.spilled else ""
    arguments = [f"ptr {address}" for address in (*outs, spill) if address]
    for value, slot in zip(arguments_of(call), signature.parameters, strict=True):
        if slot.indirect:
            arguments.append(f"ptr {writer.address_of(value)}")
        else:
            row = zip(leaves_of(value.type), writer.rows[value], strict=True)
            arguments += [f"{leaf.llvm} {name}" for leaf, name in row]
    code, context = _callee(writer, call)
    text = f"call {results.llvm} {code}({', '.join([f'ptr {context}', *arguments])})"
    if results.register:
        direct = iter([writer.let(text), *writer.load(spill, results.spilled)])
    else:
        writer.lines.append(text)
        direct = iter(writer.load(spill, results.spilled))
    joined: list[str] = []
    for slot, out in zip(signature.results, outs, strict=True):
        leaves = leaves_of(slot.type)
        joined += writer.load(out, leaves) if out else [next(direct) for _ in leaves]
    return joined


def _callee(writer: Writer, call: Instruction) -> tuple[str, str]:
    """The code to call, and its first argument."""
    if call.op is not ops.CALL:
        closure = writer.rows[call.operands[0]][call.number]
        return writer.runtime("ptr", "code", f"ptr {closure}"), closure
    instance = writer.ask(Request("instance", call.types, call.symbol)) if call.types else "null"
    if writer.module.functions[call.symbol].role is Role.REQUIREMENT:
        return writer.let(f"load ptr, ptr {writer.at(instance, CODE_OFFSET)}"), instance
    return writer.tables.symbols[call.symbol], instance


@writes(ops.CLOSURE)
def _closure(writer: Writer, instruction: Instruction) -> Row:
    instance = writer.ask(Request("instance", instruction.types, instruction.symbol))
    if not instruction.operands:
        return (instance,)
    closure = writer.runtime("ptr", "closure", f"ptr {instance}")
    writer.store(closure, *writer.joined(instruction.operands), HEADER)
    return (closure,)
