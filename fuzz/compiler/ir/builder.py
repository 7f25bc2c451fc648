"""Appending instructions to a block."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Self

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Block, Function, Instruction, Role, Value
from fuzz.compiler.ir.ops import Op
from fuzz.compiler.ir.types import Signature, Tuple, Type, as_signature, as_tuple


class Builder:
    def __init__(self, block: Block, line: int = 0) -> None:
        self.block = block
        self.line = line

    @classmethod
    @contextmanager
    def before_terminator(cls, block: Block) -> Iterator[Self]:
        terminator = block.instructions.pop()
        yield cls(block, terminator.line)
        block.instructions.append(terminator)

    def emit(self, op: Op, operands: Sequence[Value], type_: Type, number: int = 0) -> Value:
        result = Value(type_)
        self.block.instructions.append(Instruction(op, list(operands), [result], self.line, number))
        return result

    def emit_many(
        self,
        op: Op,
        operands: Sequence[Value],
        result_types: Iterable[Type],
        number: int = 0,
        symbol: str = "",
        types: tuple[Type, ...] = (),
    ) -> list[Value]:
        results = [Value(each) for each in result_types]
        self.block.instructions.append(Instruction(op, list(operands), results, self.line, number, symbol, types))
        return list(results)

    def terminate(self, op: Op, operands: Sequence[Value], *targets: Block) -> None:
        self.block.instructions.append(Instruction(op, list(operands), [], self.line, targets=targets))

    def pack(self, elements: Sequence[Value]) -> Value:
        return self.emit(ops.TUPLE, elements, Tuple([each.type for each in elements]))

    def destructure(self, value: Value) -> list[Value]:
        return self.emit_many(ops.DESTRUCTURE, [value], as_tuple(value.type).elements)

    def call(self, callee: Function, types: tuple[Type, ...], arguments: Sequence[Value]) -> list[Value]:
        results = [slot.type for slot in callee.signature_at(types).results]
        return self.emit_many(ops.CALL, arguments, results, symbol=callee.name, types=types)

    def closure(self, body: Function, types: tuple[Type, ...], captures: Sequence[Value]) -> Value:
        return self.emit_many(ops.CLOSURE, captures, [body.signature_at(types)], symbol=body.name, types=types)[0]

    def apply(self, closure: Value, arguments: Sequence[Value]) -> list[Value]:
        results = [slot.type for slot in as_signature(closure.type).results]
        return self.emit_many(ops.APPLY, [closure, *arguments], results)


def begin_function(
    name: str, signature: Signature, role: Role, generics: tuple[str, ...] = ()
) -> tuple[Function, Builder]:
    """A function with an empty first block, and a builder for that block."""
    entry = Block([Value(slot.type) for slot in signature.parameters])
    return Function(name, signature, role, generics, [entry]), Builder(entry)
