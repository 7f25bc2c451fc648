"""Where a VJP moves its residuals to the loop context, so that its branch traces stay small.

Each way out of a function or a loop carries all that was saved before it, and each trace holds those nested in it.
With n early returns, or n `else if`s, that is n squared values. A block that *spills* stores what it and its
dominators have saved as one entry, and only the pointer to that entry travels on.
"""

import math
from collections.abc import Mapping, Sized

from fuzz.compiler.ir.core import Block
from fuzz.compiler.ir.flow import Graph

# In values. An everyday function carries a few hundred over all its edges, and is better off without entries.
MOST_CARRIED_WITHOUT_SPILLS = 4_000
# What one edge then carries at most, besides its last block's own. Less would cost more entries than it saves code.
MOST_CARRIED_BY_AN_EDGE = 8


def needs_spills(graph: Graph, dominators: Mapping[Block, Block], saved_by: Mapping[Block, Sized]) -> bool:
    return len(graph.blocks) > 1 and _plan(graph, dominators, saved_by, math.inf)[1] > MOST_CARRIED_WITHOUT_SPILLS


def spilling_blocks(graph: Graph, dominators: Mapping[Block, Block], saved_by: Mapping[Block, Sized]) -> set[Block]:
    return _plan(graph, dominators, saved_by, MOST_CARRIED_BY_AN_EDGE)[0]


def _plan(
    graph: Graph, dominators: Mapping[Block, Block], saved_by: Mapping[Block, Sized], limit: float
) -> tuple[set[Block], int]:
    """The blocks that would hold more than the limit, and how much all the edges carry if those spill."""
    held: dict[Block | None, int] = {None: 0}  # at a block's end
    last_spill: dict[Block | None, Block | None] = {None: None}

    def carried(source: Block, target: Block) -> int:
        above = dominators[target]
        return held[source] - (held[above] if last_spill[source] is last_spill[above] else 0)

    for block in graph.blocks:
        above, sources = dominators.get(block), graph.predecessors[block]
        held[block], last_spill[block] = held[above] + len(saved_by[block]), last_spill[above]
        if len(sources) > 1:
            held[block] += 1 + max(carried(each, block) for each in sources if not graph.is_backward(each, block))
        if held[block] > limit and block.terminator.targets:
            held[block], last_spill[block] = 1, block
    joins = [(block, sources) for block, sources in graph.predecessors.items() if len(sources) > 1]
    total = sum(carried(source, block) for block, sources in joins for source in sources)
    return {block for block in graph.blocks if last_spill[block] is block}, total
