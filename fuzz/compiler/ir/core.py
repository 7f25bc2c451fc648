"""Values, instructions, blocks, functions and modules."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.ops import Op
from fuzz.compiler.ir.types import UNIT, Opaque, Signature, Type, as_signature, as_tuple, substitute


class Value:
    __slots__ = ("type",)

    def __init__(self, type_: Type) -> None:
        self.type = type_


class Constant(Value):
    """A scalar, or the empty tuple. It needs no definition, so any function may use it."""

    __slots__ = ("number",)

    def __init__(self, type_: Type, number: float) -> None:
        self.type = type_
        self.number = number


NOTHING = Constant(UNIT, 0)


@dataclass(slots=True, eq=False)
class Instruction:
    op: Op
    operands: list[Value]
    results: list[Value]
    line: int = 0  # in the source
    number: int = 0
    symbol: str = ""
    types: tuple[Type, ...] = ()
    targets: Sequence[Block] = ()


@dataclass(slots=True, eq=False)
class Block:
    parameters: list[Value] = field(default_factory=list)
    instructions: list[Instruction] = field(default_factory=list)
    hint: str = ""  # what it was in the source, for people who read the IR

    @property
    def terminator(self) -> Instruction:
        return self.instructions[-1]


class Role(StrEnum):
    ORIGINAL = "original"
    ANNOTATED = "annotated"  # an original with one derivative, for all its parameters
    REQUIREMENT = "requirement"  # no body: a call goes through the witness table of its type argument
    VJP = "vjp"
    PULLBACK = "pullback"
    JVP = "jvp"
    DIFFERENTIAL = "differential"
    SUBSET_THUNK = "subset_thunk"
    REABSTRACTION_THUNK = "reabstraction_thunk"
    EXPORT = "export"


class Forwarder(StrEnum):
    """How a closure's captures get from its context into its body."""

    BORROW = "borrow"  # the body borrows them
    COPY = "copy"  # the body owns copies, and the caller keeps the context
    CONSUME = "consume"  # the body owns them, and the call uses up the caller's reference to the context


@dataclass(slots=True, eq=False)
class Function:
    """The first block's parameters are the function's, and every block comes after its dominators."""

    name: str
    signature: Signature
    role: Role
    generics: tuple[str, ...] = ()
    blocks: list[Block] = field(default_factory=list)
    captures: list[Value] = field(default_factory=list)
    forwarder: Forwarder = Forwarder.BORROW
    witnesses: dict[str, str] = field(default_factory=dict)  # of a requirement: by `types.head`

    @property
    def parameters(self) -> list[Value]:
        return self.blocks[0].parameters

    @property
    def exit_block(self) -> Block:
        return next(block for block in reversed(self.blocks) if block.terminator.op is ops.RETURN)

    @property
    def own_types(self) -> tuple[Type, ...]:
        """The type arguments with which it would call itself."""
        return tuple(Opaque(name) for name in self.generics)

    def instructions(self) -> Iterator[Instruction]:
        for block in self.blocks:
            yield from block.instructions

    def bindings(self, types: Sequence[Type]) -> dict[str, Type]:
        return dict(zip(self.generics, types, strict=True))

    def signature_at(self, types: Sequence[Type]) -> Signature:
        return as_signature(substitute(self.signature, self.bindings(types))) if types else self.signature

    def guaranteed_values(self) -> set[Value]:
        """The parameters and captures that it does not own."""
        slots = self.signature.parameters
        values = {value for value, slot in zip(self.parameters, slots, strict=True) if not slot.owned}
        return values.union(self.captures) if self.forwarder is Forwarder.BORROW else values


@dataclass(slots=True, eq=False)
class Module:
    functions: dict[str, Function] = field(default_factory=dict)

    def add(self, function: Function) -> Function:
        self.functions[function.name] = function
        return function

    def close(self) -> None:
        """A loop's blocks refer to each other. To free them now is cheaper than to leave them to the collector."""
        for function in self.functions.values():
            for block in function.blocks:
                block.instructions = []

    def bodies(self, *roles: Role) -> list[Function]:
        """The functions that have a body, and one of the roles if any is given."""
        return [f for f in self.functions.values() if f.blocks and (not roles or f.role in roles)]

    def callee_signature(self, call: Instruction) -> Signature:
        if call.op is ops.CALL:
            return self.functions[call.symbol].signature_at(call.types)
        callee = call.operands[0].type
        return as_signature(callee if call.op is ops.APPLY else as_tuple(callee).elements[call.number])

    def consumed(self, instruction: Instruction) -> list[bool]:
        """For each operand, whether the instruction takes ownership of it."""
        if consumes := instruction.op.consumes:
            consumed = [consumes.others] * len(instruction.operands)
            if consumed:
                consumed[0] = consumes.first
            return consumed
        signature = self.callee_signature(instruction)
        arguments = [slot.owned for slot in signature.parameters]
        return arguments if instruction.op is ops.CALL else [signature.callee_owned, *arguments]


def arguments_of(call: Instruction) -> list[Value]:
    """A call's operands, without the closure or bundle that it applies."""
    return call.operands if call.op is ops.CALL else call.operands[1:]
