"""Writing a function's blocks and the control flow between them."""

from fuzz.compiler.codegen import numbers, objects, values  # noqa: F401 - they fill the table of rules
from fuzz.compiler.codegen.calls import direct_results, write_prologue
from fuzz.compiler.codegen.rules import RULES
from fuzz.compiler.codegen.writer import Writer, leaves_of_all
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Block, Instruction, Role
from fuzz.compiler.ir.flow import Graph
from fuzz.compiler.ir.layout import ENUM_HEADER, in_registers
from fuzz.compiler.ir.types import Enum


def write_function(writer: Writer) -> str:
    function = writer.function
    parameters = write_prologue(writer)
    _BlockWriter(writer).run()
    linkage = "" if function.role is Role.EXPORT else "internal "
    result, symbol = direct_results(function.signature).llvm, writer.tables.symbols[function.name]
    lines = [f"define {linkage}{result} {symbol}({parameters}) nounwind {{", "b0:", *writer.slots]
    if writer.table_reads:
        lines += ["%table = load ptr, ptr %self", *writer.table_reads]
    return "\n".join([*lines, *writer.lines, "}"])


class _BlockWriter:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._graph = Graph(writer.function)
        self._labels = {block: f"b{position}" for block, position in self._graph.position.items()}
        self._first_phi: dict[Block, int] = {}  # the index of its line

    def run(self) -> None:
        writer = self._writer
        for block in self._graph.blocks:
            if sources := self._graph.predecessors[block]:
                writer.lines.append(f"{self._labels[block]}:")
                self._receive(block, sources)
            for instruction in block.instructions:
                if instruction.targets:
                    self._leave(instruction)
                    continue
                writer.operation, writer.line = instruction.op.name, instruction.line
                row = RULES[instruction.op](writer, instruction)
                if len(instruction.results) == 1:
                    writer.rows[instruction.results[0]] = row
                else:
                    writer.split(row, instruction.results)
        self._complete_phis()

    def _receive(self, block: Block, sources: list[Block]) -> None:
        writer, leaves, entering = self._writer, leaves_of_all(block.parameters), sources[0].terminator
        if not leaves:
            row = []
        elif entering.op is ops.SWITCH:
            enum = entering.operands[0]
            assert isinstance(enum.type, Enum)
            whole = writer.rows[enum]
            row = list(whole[1:]) if in_registers(enum.type) else writer.load(whole[0], leaves, ENUM_HEADER)
        else:
            self._first_phi[block] = len(writer.lines)
            row = [writer.let(f"phi {leaf.llvm} ") for leaf in leaves]
            if self._graph.is_loop_header(block):
                # A slot of the last iteration is about to be reused. Two moves, as they may swap places.
                for _ in range(2):
                    row = [
                        v if leaf.code else writer.relocate(v, leaf.type)
                        for leaf, v in zip(leaves, row, strict=True)
                    ]
        writer.split(row, block.parameters)

    def _leave(self, terminator: Instruction) -> None:
        writer, labels = self._writer, [self._labels[target] for target in terminator.targets]
        if terminator.op is ops.JUMP:
            writer.lines.append(f"br label %{labels[0]}")
            return
        subject = terminator.operands[0]
        if terminator.op is ops.BRANCH:
            writer.lines.append(f"br i1 {writer.one(subject)}, label %{labels[0]}, label %{labels[1]}")
            return
        assert isinstance(subject.type, Enum)
        case = (
            writer.one(subject)
            if in_registers(subject.type)
            else writer.let(f"load i64, ptr {writer.one(subject)}")
        )
        for number, label in enumerate(labels[:-1]):
            is_last_test = number == len(labels) - 2
            otherwise = labels[-1] if is_last_test else f"not_{label}"
            writer.lines.append(
                f"br i1 {writer.let(f'icmp eq i64 {case}, {number}')}, label %{label}, label %{otherwise}"
            )
            if not is_last_test:
                writer.lines.append(f"{otherwise}:")

    def _complete_phis(self) -> None:
        for block, first in self._first_phi.items():
            sources = self._graph.predecessors[block]
            rows = [self._writer.joined(source.terminator.operands)[1] for source in sources]
            for index, incoming in enumerate(zip(*rows, strict=True), first):
                pairs = [
                    f"[{value}, %{self._labels[source]}]" for value, source in zip(incoming, sources, strict=True)
                ]
                self._writer.lines[index] += ", ".join(pairs)
