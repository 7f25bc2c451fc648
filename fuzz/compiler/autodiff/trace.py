"""How residuals travel from a VJP to its pullback.

A residual is saved by the block that defines it. Those of the blocks that dominate the exit are captured by
the pullback. Any other block is only run on some paths, so its residuals travel in a *branch trace*: a block
with several predecessors gets an enum with a case for each, whose payload is what was saved between the block's
immediate dominator and that predecessor. The trace counts as saved by its own block, so traces nest.

On an edge that closes a loop the payload would contain its own enum. It is stored in the loop context, and the
case holds a pointer to that entry. A function with a loop stores its captures there too, as the last entry.
A very large function stores residuals there along the way as well: see `spills`.
"""

from collections.abc import Iterable, Mapping, Sequence

from fuzz.compiler.autodiff.spills import needs_spills, spilling_blocks
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.builder import Builder
from fuzz.compiler.ir.core import Block, Constant, Function, Instruction, Value
from fuzz.compiler.ir.flow import Graph, defined_values, dominator_chain
from fuzz.compiler.ir.types import CONTEXT, ENTRY, UNIT, Enum, Tuple


class Trace:
    def __init__(self, vjp: Function, needed_by: Mapping[Block, Sequence[Value]]) -> None:
        self.graph = graph = Graph(vjp)
        self._vjp = vjp
        self._dominators = graph.immediate_dominators()
        self._saved_by = by_defining_block(vjp, (value for each in needed_by.values() for value in each))
        spilling: set[Block] = set()
        if needs_spills(graph, self._dominators, self._saved_by):
            # What was spilled is out of the later blocks' reach, so each saves for itself.
            self._saved_by = {block: _worth_saving(needed_by[block]) for block in vjp.blocks}
            spilling = spilling_blocks(graph, self._dominators, self._saved_by)
        self.spill_entries = {block: Value(ENTRY) for block in vjp.blocks if block in spilling}
        self.enums = {block: Value(UNIT) for block in vjp.blocks if len(graph.predecessors[block]) > 1}
        for block, value in self.enums.items():
            self._saved_by[block].append(value)
        self.payloads = {
            (source, block): self.saved_up_to(source, self._dominators[block])
            for block in self.enums
            for source in graph.predecessors[block]
        }
        self.spilled = {
            block: self._saved_by[block] + self.saved_up_to(self._dominators.get(block))
            for block in self.spill_entries
        }
        # In block order, an enum's type is known before a forward edge carries it.
        for block, value in self.enums.items():
            value.type = Enum([self._case_type(source, block) for source in graph.predecessors[block]])
        self.captured = self.saved_up_to(vjp.exit_block)
        self.has_context = bool(spilling) or any(graph.is_backward(*edge) for edge in self.payloads)

    def saved_up_to(self, block: Block | None, below: Block | None = None) -> list[Value]:
        saved: list[Value] = []
        for each in dominator_chain(self._dominators, block, below):
            if each in self.spill_entries:
                return [*saved, self.spill_entries[each]]
            saved += self._saved_by[each]
        return saved

    def _case_type(self, source: Block, block: Block) -> Tuple:
        if self.graph.is_backward(source, block):
            return Tuple([ENTRY])
        return Tuple([value.type for value in self.payloads[source, block]])

    def record(self) -> list[Value]:
        """Make the VJP record the trace, and give what its pullback captures."""
        context = add_context(self._vjp) if self.has_context else None
        for block, entry in self.spill_entries.items():
            assert context
            with Builder.before_terminator(block) as builder:
                store_entry(builder, context, self.spilled[block])
                builder.block.instructions[-1].results = [entry]
        for block, value in self.enums.items():
            block.parameters.append(value)
            for case, source in enumerate(self.graph.predecessors[block]):
                with Builder.before_terminator(source) as builder:
                    payload = self.payloads[source, block]
                    if context and self.graph.is_backward(source, block):
                        payload = [store_entry(builder, context, payload)]
                    traced = builder.emit(ops.ENUM, payload, value.type, case)
                source.terminator.operands.append(traced)
        if not context:
            return self.captured
        with Builder.before_terminator(self._vjp.exit_block) as builder:
            store_entry(builder, context, self.captured)
        return [context]


def by_defining_block(function: Function, residuals: Iterable[Value]) -> dict[Block, list[Value]]:
    saved_by: dict[Block, list[Value]] = {block: [] for block in function.blocks}
    home = {value: block for block in function.blocks[1:] for value in defined_values(block)}
    for value in _worth_saving(residuals):
        saved_by[home.get(value, function.blocks[0])].append(value)
    return saved_by


def _worth_saving(residuals: Iterable[Value]) -> list[Value]:
    """Each residual once, constants apart: a linear map can name those itself."""
    return [value for value in dict.fromkeys(residuals) if not isinstance(value, Constant)]


def add_context(function: Function) -> Value:
    context, instructions = Value(CONTEXT), function.blocks[0].instructions
    instructions.insert(0, Instruction(ops.MAKE_CONTEXT, [], [context], instructions[0].line))
    return context


def store_entry(builder: Builder, context: Value, values: list[Value]) -> Value:
    contents = Tuple([value.type for value in values])
    return builder.emit_many(ops.STORE_ENTRY, [context, *values], [ENTRY], types=(contents,))[0]
