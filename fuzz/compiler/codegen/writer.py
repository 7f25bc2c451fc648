"""Writing one LLVM function as text: names, stack slots, memory access and reference counting.

Text is thirty times quicker to make than `llvmlite.ir` objects. It keeps to what LLVM's fast instruction
selector handles (no aggregate values, no `switch`, no slot of varying size), since at O0 everything else costs
several times as much.
"""

import struct
from collections.abc import Sequence
from ctypes import c_float

from fuzz.compiler.codegen.tables import Request, Tables
from fuzz.compiler.ir.core import Constant, Function, Module, Value
from fuzz.compiler.ir.layout import WORD, Leaf, leaves_of, size_of
from fuzz.compiler.ir.types import F32, F64, UNIT, Tuple, Type

Row = Sequence[str]  # the LLVM values of a value's leaves
Site = tuple[str, str, int]  # a place that may cause an event: its function, operation and line


class _Rows(dict[Value, Row]):
    def __missing__(self, constant: Value) -> Row:
        assert isinstance(constant, Constant), "a value has no definition"
        return _constant_row(constant)


class Writer:
    def __init__(self, module: Module, function: Function, tables: Tables, sites: list[Site]) -> None:
        self.module = module
        self.function = function
        self.tables = tables
        self.rows = _Rows()
        self.lines: list[str] = []
        self.slots: list[str] = []
        self.table_reads: list[str] = []
        self.operation, self.line = "the forwarder", 0
        self._sites = sites
        self._answers: dict[Request, str] = {}
        self._count = 0

    def name(self) -> str:
        self._count += 1
        return f"%v{self._count}"

    def let(self, expression: str) -> str:
        """LLVM reads a numbered value faster than a named one. Such numbers must rise through the function."""
        self._count += 1
        name = f"%{self._count}"
        self.lines.append(f"{name} = {expression}")
        return name

    def one(self, value: Value) -> str:
        return self.rows[value][0]

    def joined(self, values: Sequence[Value]) -> tuple[list[Leaf], list[str]]:
        """The leaves and the row of several values, as if they were one tuple."""
        leaves: list[Leaf] = []
        row: list[str] = []
        for value in values:
            leaves += leaves_of(value.type)
            row += self.rows[value]
        return leaves, row

    def split(self, row: Row, values: Sequence[Value]) -> None:
        """Define several values from one row."""
        start = 0
        for value in values:
            end = start + len(leaves_of(value.type))
            self.rows[value] = row[start:end]
            start = end

    def runtime(self, result: str, function: str, arguments: str) -> str:
        """Call the runtime. Its last argument is always the number of this site."""
        call = f"call {result} @gs_{function}({arguments}, i32 {len(self._sites)})"
        self._sites.append((self.function.name, self.operation, self.line))
        if result != "void":
            return self.let(call)
        self.lines.append(call)
        return ""

    def ask(self, request: Request) -> str:
        """A constant, or if the answer depends on the type arguments, a value read from the witness table."""
        if not (self.function.generics and any(each.dependent for each in request.types)):
            return self.tables.answer(request)
        if request not in self._answers:
            address, answer = self.name(), self.name()
            offset = self.tables.offset(self.function.name, request)
            self.table_reads.append(f"{address} = getelementptr i8, ptr %table, i64 {offset}")
            self.table_reads.append(f"{answer} = load {'i64' if request.kind == 'size' else 'ptr'}, ptr {address}")
            self._answers[request] = answer
        return self._answers[request]

    def size(self, type_: Type) -> str:
        return self.ask(Request("size", (type_,))) if type_.address_only else str(size_of(type_))

    def layout(self, type_: Type) -> str:
        request = Request("layout", (type_,))
        return self.ask(request) if type_.address_only else self.tables.answer(request)

    def slot(self, type_: Type, extra_bytes: int = 0) -> str:
        """Stack memory that lasts as long as the call. Each instruction has its own, so a loop needs no more."""
        name = self.name()
        if type_.address_only:
            room = self.tables.room(self.function.name, type_)
        else:
            room = f"[{size_of(type_) + extra_bytes} x i8]"
        self.slots.append(f"{name} = alloca {room}, align 8")
        return name

    def at(self, base: str, offset: int | str) -> str:
        return self.let(f"getelementptr i8, ptr {base}, i64 {offset}") if offset else base

    def _addresses(self, base: str, offset: int, leaves: Sequence[Leaf]) -> list[str]:
        addresses = []
        unsized: Type | None = None
        for leaf in leaves:
            if unsized:
                base, offset, unsized = self.at(base, self.size(unsized)), 0, None
            addresses.append(self.at(base, offset))
            if leaf.code:
                offset += WORD
            elif leaf.type.address_only:
                base, unsized = addresses[-1], leaf.type
            else:
                offset += size_of(leaf.type)
        return addresses

    def load(self, base: str, leaves: Sequence[Leaf], offset: int = 0) -> list[str]:
        """A leaf that stays in memory is left where it is, so that memory must outlast the value."""
        row = self._addresses(base, offset, leaves)
        for position, leaf in enumerate(leaves):
            if leaf.code:
                row[position] = self.let(f"load {leaf.llvm}, ptr {row[position]}")
        return row

    def store(self, base: str, leaves: Sequence[Leaf], row: Row, offset: int = 0) -> None:
        for leaf, value, address in zip(leaves, row, self._addresses(base, offset, leaves), strict=True):
            if leaf.code:
                self.lines.append(f"store {leaf.llvm} {value}, ptr {address}")
            else:
                self._move(address, value, leaf.type)

    def _move(self, target: str, source: str, type_: Type) -> None:
        self.lines.append(
            f"call void @llvm.memcpy.p0.p0.i64(ptr {target}, ptr {source}, i64 {self.size(type_)}, i1 0)"
        )

    def relocate(self, source: str, type_: Type) -> str:
        """Move a value in memory to a slot of its own."""
        slot = self.slot(type_)
        self._move(slot, source, type_)
        return slot

    def address_of(self, value: Value) -> str:
        leaves, row = leaves_of(value.type), self.rows[value]
        if len(leaves) == 1 and not leaves[0].code:
            return row[0]
        slot = self.slot(value.type)
        self.store(slot, leaves, row)
        return slot

    def copy(self, leaf: Leaf, value: str) -> str:
        if not leaf.code:
            value = self.relocate(value, leaf.type)
        self.count_reference("retain", leaf, value)
        return value

    def count_reference(self, verb: str, leaf: Leaf, value: str) -> None:
        if leaf.type.trivial or value == "null":
            return
        if leaf.code:
            self.runtime("void", verb, f"ptr {value}")
        else:
            self.runtime("void", f"{verb}_all", f"ptr {value}, ptr {self.layout(leaf.type)}")


def leaves_of_all(values: Sequence[Value]) -> list[Leaf]:
    leaves: list[Leaf] = []
    for value in values:
        leaves += leaves_of(value.type)
    return leaves


def tuple_of(values: Sequence[Value]) -> Tuple:
    return Tuple([value.type for value in values])


def _constant_row(constant: Constant) -> Row:
    number = constant.number
    if constant.type == F32:
        number = c_float(number).value
    elif constant.type != F64:
        return () if constant.type == UNIT else (str(int(number)),)
    return (f"0x{struct.pack('>d', number).hex()}",)
