"""Building a differential: the JVP's blocks in their own order, on tangents.

A differential needs to know which way a branch went before it takes it, so it cannot use branch traces, which are
made where ways meet. The blocks that run exactly once give their residuals and conditions to the closure. Each run
of any other block adds them to a loop context as an entry, and the differential reads the entries in order.
"""

from collections.abc import Sequence

from fuzz.compiler.autodiff.linear import LinearBuilder, Steps
from fuzz.compiler.autodiff.tangents import flatten, leaf_types, unflatten
from fuzz.compiler.autodiff.trace import add_context, by_defining_block, store_entry
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.builder import Builder
from fuzz.compiler.ir.core import Block, Function, Instruction, Value
from fuzz.compiler.ir.flow import Graph, dominator_chain
from fuzz.compiler.ir.types import CONTEXT, ENTRY, tangent


def build_differential(jvp: Function, differential: Function, active: set[Value], steps: Steps) -> list[Value]:
    """Also makes the JVP record its entries, and gives what the differential captures."""
    graph = Graph(jvp)
    residuals = [value for each in steps.values() for step in each for value in step.residuals]
    conditions = [block.terminator.operands[0] for block in jvp.blocks if block.terminator.op is ops.BRANCH]
    saved_by = by_defining_block(jvp, residuals + conditions)
    always = set(dominator_chain(graph.immediate_dominators(), jvp.exit_block)) - graph.blocks_in_loops()
    captured = [value for block in jvp.blocks if block in always for value in saved_by[block]]
    entries = {block: values for block, values in saved_by.items() if values and block not in always}
    _DifferentialBuilder(differential, active, captured, entries).build(jvp, steps)
    if not entries:
        return captured
    context = add_context(jvp)
    for block, values in entries.items():
        with Builder.before_terminator(block) as builder:
            store_entry(builder, context, values)
    return [*captured, context]


class _DifferentialBuilder(LinearBuilder):
    def __init__(
        self,
        differential: Function,
        active: set[Value],
        captured: Sequence[Value],
        entries: dict[Block, list[Value]],
    ) -> None:
        super().__init__(differential.blocks[0], active)
        self._differential = differential
        self._entries = entries
        self._saved = {value: Value(value.type) for value in captured}
        self._context = Value(CONTEXT)
        differential.captures = [*self._saved.values(), *([self._context] if entries else [])]
        self._blocks: dict[Block, Block] = {}
        self._last_read: dict[Block, list[Value]] = {}  # at a block's start: the entry, if there is a context

    def saved(self, residual: Value) -> Value:
        return self._saved.get(residual, residual)

    def build(self, jvp: Function, steps: Steps) -> None:
        first = jvp.blocks[0]
        self._blocks[first] = self.block
        self._last_read[first] = [self.emit(ops.BEFORE_ENTRIES, [self._context], ENTRY)] if self._entries else []
        for parameter, given in zip(jvp.parameters, self._differential.parameters, strict=True):
            if parameter in self.active:
                self.tangents[parameter] = self.open(given)
        for block in jvp.blocks:
            self.block = self._blocks[block]
            last_read = self._read_entry(block)
            for step in steps[block]:
                tangents = [self.tangents.get(operand) for operand in step.operands]
                if any(tangents):
                    self.line = step.instruction.line
                    for result, pushed in zip(step.results, step.push(self, tangents), strict=True):
                        self.accumulate(result, pushed)
            self._leave(block.terminator, last_read)
        self._differential.blocks = [self._blocks[block] for block in jvp.blocks]

    def _read_entry(self, block: Block) -> list[Value]:
        if block not in self._entries:
            return self._last_read[block]
        entry = self.emit(ops.NEXT_ENTRY, self._last_read[block], ENTRY)
        residuals = self._entries[block]
        loaded = self.emit_many(ops.LOAD_ENTRY, [self._context, entry], [each.type for each in residuals])
        self._saved.update(zip(residuals, loaded, strict=True))
        return [entry]

    def _leave(self, terminator: Instruction, last_read: list[Value]) -> None:
        if terminator.op is ops.RETURN:
            slots = zip(terminator.operands, self._differential.signature.results, strict=True)
            self.terminate(ops.RETURN, [self.materialize(self.tangents.get(v), slot.type) for v, slot in slots])
        elif terminator.op is ops.BRANCH:
            for target in terminator.targets:
                self._blocks[target], self._last_read[target] = Block(), last_read
            targets = [self._blocks[target] for target in terminator.targets]
            self.terminate(ops.BRANCH, [self.saved(terminator.operands[0])], *targets)
        else:
            self._jump(terminator.targets[0], terminator.operands, last_read)

    def _jump(self, target: Block, arguments: Sequence[Value], last_read: list[Value]) -> None:
        leaves: list[Value | None] = [*last_read]
        for parameter, argument in zip(target.parameters, arguments, strict=True):
            if parameter in self.active:
                leaves += flatten(self.tangents.get(argument), tangent(parameter.type))
        if target not in self._blocks:
            self._declare_join(target, len(last_read))
        block = self._blocks[target]
        pairs = zip(leaves, block.parameters, strict=True)
        self.terminate(ops.JUMP, [self.materialize(leaf, parameter.type) for leaf, parameter in pairs], block)

    def _declare_join(self, target: Block, entry_count: int) -> None:
        self._last_read[target] = [Value(ENTRY) for _ in range(entry_count)]
        block = self._blocks[target] = Block(list(self._last_read[target]))
        for parameter in target.parameters:
            if parameter in self.active:
                leaves = [Value(each) for each in leaf_types(parameter)]
                block.parameters += leaves
                self.tangents[parameter] = unflatten(iter(leaves), tangent(parameter.type))
