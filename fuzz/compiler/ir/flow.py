"""Control flow and data flow within one function."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from typing import TypeVar

from fuzz.compiler.ir.core import Block, Function, Value

Node = TypeVar("Node")


def reverse_postorder(start: Node, successors: Callable[[Node], Sequence[Node]]) -> list[Node]:
    """Each node after its dominators. Only the edges that close a loop point backwards in it."""
    order: list[Node] = []
    seen = {start}
    stack = [(start, reversed(successors(start)))]
    while stack:
        block, remaining = stack[-1]
        for successor in remaining:
            if successor not in seen:
                seen.add(successor)
                stack.append((successor, reversed(successors(successor))))
                break
        else:
            order.append(block)
            stack.pop()
    return order[::-1]


def order_blocks(function: Function) -> None:
    """Make `blocks` all that the first block reaches, in reverse postorder."""
    function.blocks = reverse_postorder(function.blocks[0], lambda block: block.terminator.targets)


class Graph:
    """The shape of a function's control flow, as it was when this was made."""

    def __init__(self, function: Function) -> None:
        self.blocks = function.blocks
        self.position = {block: index for index, block in enumerate(self.blocks)}
        self.predecessors: dict[Block, list[Block]] = {block: [] for block in self.blocks}
        for block in self.blocks:
            for target in block.terminator.targets:
                self.predecessors[target].append(block)

    def is_backward(self, source: Block, target: Block) -> bool:
        return self.position[target] <= self.position[source]

    def is_loop_header(self, block: Block) -> bool:
        return any(self.is_backward(source, block) for source in self.predecessors[block])

    def blocks_in_loops(self) -> set[Block]:
        inside: set[Block] = set()
        for header in self.blocks:  # an outer loop comes first, and takes in its inner ones
            pending = [source for source in self.predecessors[header] if self.is_backward(source, header)]
            if pending:
                inside.add(header)
            while pending:
                if (block := pending.pop()) not in inside:
                    inside.add(block)
                    pending += self.predecessors[block]
        return inside

    def dominated_numbers(self) -> dict[Block, range]:
        """Blocks numbered so that those which one dominates make a range, which starts with its own number."""
        parents = self.immediate_dominators()
        sizes = dict.fromkeys(self.blocks, 1)
        for block in reversed(self.blocks[1:]):
            sizes[parents[block]] += sizes[block]
        spans: dict[Block, range] = {}
        next_free: dict[Block, int] = {}
        for block in self.blocks:
            start = 0
            if block in parents:
                start = next_free[parents[block]]
                next_free[parents[block]] += sizes[block]
            spans[block] = range(start, start + sizes[block])
            next_free[block] = start + 1
        return spans

    def immediate_dominators(self) -> dict[Block, Block]:
        """By the iterative method of Cooper, Harvey and Kennedy. The first block has none."""
        first = self.blocks[0]
        parents = {first: first}
        changed = True
        while changed:
            changed = False
            for block in self.blocks[1:]:
                # Last first, so that a block with many ways in climbs the tree once rather than for each.
                parent, *others = [each for each in reversed(self.predecessors[block]) if each in parents]
                for other in others:
                    while other is not parent:
                        if self.position[other] > self.position[parent]:
                            other = parents[other]
                        else:
                            parent = parents[parent]
                if parents.get(block) is not parent:
                    parents[block] = parent
                    changed = True
        del parents[first]
        return parents


def dominator_chain(
    parents: Mapping[Block, Block], block: Block | None, below: Block | None = None
) -> Iterator[Block]:
    """The block and its dominators, nearest first, up to but without `below`."""
    current = block
    while current is not None and current is not below:
        yield current
        current = parents.get(current)


def defined_values(block: Block) -> list[Value]:
    values = block.parameters.copy()
    for instruction in block.instructions:
        values += instruction.results
    return values


def live_in(graph: Graph, tracked: Set[Value]) -> dict[Block, dict[Value, None]]:
    """The tracked values that each block, or one after it, needs from before it. Dicts serve as ordered sets."""
    live: dict[Block, dict[Value, None]] = {block: {} for block in graph.blocks}
    if len(graph.blocks) == 1 or not tracked:
        return live
    home = {value: block for block in graph.blocks for value in defined_values(block) if value in tracked}
    for block in graph.blocks:
        for instruction in block.instructions:
            for value in instruction.operands:
                if value in tracked:
                    _mark_live(value, home.get(value, graph.blocks[0]), block, graph, live)
    return live


def _mark_live(value: Value, home: Block, user: Block, graph: Graph, live: dict[Block, dict[Value, None]]) -> None:
    pending = [user]
    while pending:
        block = pending.pop()
        if block is not home and value not in live[block]:
            live[block][value] = None
            pending += graph.predecessors[block]


def closure_of(start: Iterable[Value], edges: Mapping[Value, Sequence[Value]]) -> set[Value]:
    """All that the edges lead to from the start, the start included."""
    reached = set(start)
    pending = list(reached)
    while pending:
        for value in edges.get(pending.pop(), ()):
            if value not in reached:
                reached.add(value)
                pending.append(value)
    return reached
