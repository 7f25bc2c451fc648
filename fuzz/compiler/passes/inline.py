"""Replace a call by the body of its callee.

    bb0: ... %y = call g(%x) ...      ->      bb0: ... (g's blocks, with %x for its parameter) -> bb1(%y): ...

Callees come first, so what is copied is never inlined into again. Generic functions stay as they are. This runs
before ownership is placed, so conventions do not matter.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Block, Function, Instruction, Module, Role, Value, arguments_of
from fuzz.compiler.ir.editing import clone, replace_uses
from fuzz.compiler.ir.flow import reverse_postorder
from fuzz.compiler.passes.prune import referenced_functions
from fuzz.compiler.passes.simplify import simplify_function

# In instructions. A small body costs no more than its call; one with a single use is moved rather than copied, up
# to a size past which LLVM's time grows faster than the function.
SMALL_BODY = 12
LARGEST_CALLER = 2_000


class Inlined(NamedTuple):
    body: Function  # a copy, which is used up
    captures: Sequence[Value] = ()


def size_of(function: Function) -> int:
    return sum(len(block.instructions) for block in function.blocks)


def inline(module: Module) -> bool:
    referenced = {name: list(referenced_functions(each)) for name, each in module.functions.items()}
    uses = Counter(name for names in referenced.values() for name in names)
    referenced[""] = [each.name for each in module.bodies(Role.EXPORT)]
    sizes: dict[str, int] = {}  # of the finished functions, so that a recursive call is left alone
    changed = False
    for name in reversed(reverse_postorder("", referenced.__getitem__)[1:]):
        function = module.functions[name]
        size = size_of(function)
        chosen = {}
        for call in function.instructions():
            if call.op is ops.CALL and not call.types and call.symbol in sizes:
                added = sizes[call.symbol]
                if (added <= SMALL_BODY or uses[call.symbol] == 1) and size + added <= LARGEST_CALLER:
                    chosen[call] = Inlined(clone(module.functions[call.symbol]))
                    size += added
        if chosen:
            inline_calls(function, chosen)
            changed = changed or function.role is not Role.EXPORT
        sizes[name] = size
    return changed


def inline_calls(function: Function, calls: Mapping[Instruction, Inlined]) -> None:
    blocks: list[Block] = []
    replacements: dict[Value, Value] = {}
    for block in function.blocks:
        instructions, block.instructions = block.instructions, []
        blocks.append(current := block)
        for instruction in instructions:
            if instruction not in calls:
                current.instructions.append(instruction)
                continue
            body, captures = calls[instruction]
            first, last = body.blocks[0], body.exit_block
            replacements.update(
                zip(body.captures + body.parameters, [*captures, *arguments_of(instruction)], strict=True)
            )
            replacements.update(zip(instruction.results, last.instructions.pop().operands, strict=True))
            current.instructions += first.instructions
            if last is not first:
                blocks += [*(each for each in body.blocks[1:] if each is not last), last]
                current = last
    function.blocks = blocks
    replace_uses(function, replacements)
    simplify_function(function)
