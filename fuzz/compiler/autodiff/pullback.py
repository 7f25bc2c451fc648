"""Building a pullback: the VJP's blocks in reverse, steered by its branch traces.

Adjoints are SSA values. An adjoint exists just where its value is live in the VJP, so that of a value defined
in a loop starts from zero again in each iteration.
"""

from dataclasses import dataclass

from fuzz.compiler.autodiff.linear import LinearBuilder, Steps
from fuzz.compiler.autodiff.tangents import Tangent, flatten, leaf_types, unflatten
from fuzz.compiler.autodiff.trace import Trace
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Block, Function, Value
from fuzz.compiler.ir.flow import live_in, order_blocks, reverse_postorder
from fuzz.compiler.ir.types import CONTEXT, ENTRY, Enum, tangent


@dataclass(slots=True)
class Arrival:
    """The pullback's state on one way to the end of a VJP block."""

    block: Block
    adjoints: dict[Value, Tangent]
    residuals: dict[Value, Value]


@dataclass(slots=True)
class Merge:
    """Where the pullback's ways meet: at the end of a VJP block that branches."""

    block: Block
    residuals: list[Value]
    live: list[Value]
    passed: list[bool]  # for each residual, then each leaf of each adjoint: whether it is a block parameter


def build_pullback(vjp: Function, pullback: Function, active: set[Value], steps: Steps) -> list[Value]:
    """Also makes the VJP record its trace, and gives what the pullback captures."""
    trace = Trace(vjp, {block: [v for step in each for v in step.residuals] for block, each in steps.items()})
    _PullbackBuilder(pullback, active, steps, trace).build(vjp.exit_block)
    return trace.record()


class _PullbackBuilder(LinearBuilder):
    def __init__(self, pullback: Function, active: set[Value], steps: Steps, trace: Trace) -> None:
        super().__init__(pullback.blocks[0], active)
        self._pullback = pullback
        self._steps = steps
        self._trace = trace
        self._graph = trace.graph
        self._live = live_in(self._graph, active)
        instructions = (step.instruction for each in steps.values() for step in each)
        self.extracted_by = {each.results[0]: each for each in instructions if each.op is ops.EXTRACT}
        self._context = Value(CONTEXT)
        self._rebound = {value for each in (*trace.payloads.values(), *trace.spilled.values()) for value in each}
        self._captured: dict[Value, Value] = {}  # the residuals that are the same all through the pullback
        self._residuals: dict[Value, Value] = {}  # the others
        self._arrivals: dict[Block, list[Arrival]] = {block: [] for block in self._graph.blocks}
        self._merges: dict[Block, Merge] = {}

    def saved(self, residual: Value) -> Value:
        return self._residuals.get(residual) or self._captured.get(residual, residual)

    def build(self, exit_block: Block) -> None:
        self._load_captures()
        for result, seed in zip(exit_block.terminator.operands, self._pullback.parameters, strict=True):
            if result in self.active:
                self.accumulate(result, self.open(seed))
        for block in reverse_postorder(exit_block, self._graph.predecessors.__getitem__):
            if block is not exit_block:
                self._enter(block)
            if entry := self._trace.spill_entries.get(block):
                spilled = self._trace.spilled[block]
                self._residuals.update(zip(spilled, self._load(self.saved(entry), spilled), strict=True))
            for step in reversed(self._steps[block]):
                seeds = [self.tangents.pop(result, None) for result in step.results]
                if any(seeds):
                    self.line = step.instruction.line
                    step.pull(self, seeds)
            self._leave(block)
        order_blocks(self._pullback)

    def _load_captures(self) -> None:
        if self._trace.has_context:
            self._pullback.captures = [self._context]
            values = self._load(self.emit(ops.LAST_ENTRY, [self._context], ENTRY), self._trace.captured)
        else:
            values = self._pullback.captures = [Value(each.type) for each in self._trace.captured]
        for residual, value in zip(self._trace.captured, values, strict=True):
            (self._residuals if residual in self._rebound else self._captured)[residual] = value

    def _load(self, entry: Value, contents: list[Value]) -> list[Value]:
        return self.emit_many(ops.LOAD_ENTRY, [self._context, entry], [each.type for each in contents])

    def _enter(self, block: Block) -> None:
        arrivals, successors = self._arrivals.pop(block), block.terminator.targets
        if len(successors) == 1:
            self.block, self.tangents, self._residuals = (
                arrivals[0].block,
                arrivals[0].adjoints,
                arrivals[0].residuals,
            )
            return
        residuals = [value for value in self._trace.saved_up_to(block) if value in self._rebound]
        live = list({value: None for successor in successors for value in self._live[successor]})
        types = [value.type for value in residuals] + [each for value in live for each in leaf_types(value)]
        merge = self._merges[block] = Merge(Block(), residuals, live, [True] * len(types))
        first, *others = [self._state(merge, arrival) for arrival in arrivals]
        if len(arrivals) == len(successors):  # else the way round a loop is still to come, with anything changed
            merge.passed = [any(other[i] is not item for other in others) for i, item in enumerate(first)]
        merged = [Value(t) if passed else item for t, passed, item in zip(types, merge.passed, first, strict=True)]
        merge.block.parameters = [v for v, passed in zip(merged, merge.passed, strict=True) if v and passed]
        for arrival in arrivals:
            self._jump(arrival, merge)
        self.block = merge.block
        self._residuals = {residual: value for residual, value in zip(residuals, merged, strict=False) if value}
        leaves = iter(merged[len(residuals) :])
        self.tangents = {value: unflatten(leaves, tangent(value.type)) for value in live}

    @staticmethod
    def _state(merge: Merge, arrival: Arrival) -> list[Value | None]:
        state: list[Value | None] = [arrival.residuals[each] for each in merge.residuals]
        for value in merge.live:
            state += flatten(arrival.adjoints.get(value), tangent(value.type))
        return state

    def _jump(self, arrival: Arrival, merge: Merge) -> None:
        self.block = arrival.block
        items = [item for item, passed in zip(self._state(merge, arrival), merge.passed, strict=True) if passed]
        pairs = zip(items, merge.block.parameters, strict=True)
        self.terminate(ops.JUMP, [self.materialize(item, each.type) for item, each in pairs], merge.block)

    def _leave(self, block: Block) -> None:
        adjoints = [self.tangents.pop(parameter, None) for parameter in block.parameters]
        sources = self._graph.predecessors[block]
        if not sources:
            slots = self._pullback.signature.results
            self.terminate(ops.RETURN, [self.materialize(a, s.type) for a, s in zip(adjoints, slots, strict=True)])
        elif len(sources) == 1:
            self._arrive(sources[0], adjoints)
        else:
            self._switch(block, adjoints)

    def _switch(self, block: Block, adjoints: list[Tangent]) -> None:
        enum = self.saved(self._trace.enums[block])
        assert isinstance(enum.type, Enum)
        cases = [Block([Value(each) for each in case.elements]) for case in enum.type.cases]
        self.terminate(ops.SWITCH, [enum], *cases)
        tangents, residuals = self.tangents, self._residuals
        for source, case in zip(self._graph.predecessors[block], cases, strict=True):
            payload, values = self._trace.payloads[source, block], case.parameters
            self.block, self.tangents = case, dict(tangents)
            if self._graph.is_backward(source, block):
                values = self._load(values[0], payload)
            self._residuals = residuals | dict(zip(payload, values, strict=True))
            self._arrive(source, adjoints)

    def _arrive(self, source: Block, parameter_adjoints: list[Tangent]) -> None:
        if source.terminator.op is ops.JUMP:
            for argument, adjoint in zip(source.terminator.operands, parameter_adjoints, strict=True):
                self.accumulate(argument, adjoint)
        arrival = Arrival(self.block, self.tangents, self._residuals)
        if source in self._merges:
            self._jump(arrival, self._merges[source])
        else:
            self._arrivals[source].append(arrival)
