"""Merge common subexpressions, and look through tuples that are taken apart where they were made.

    %a = mul(%x, %y)                  %a = mul(%x, %y)
    %b = mul(%x, %y)          ->      return(%a, %a)
    return(%a, %b)

An instruction is replaced only by an equal one that dominates it, and only if it is pure. Allocation does not count
as an effect, since arrays, boxes and closures are values; a loop context is not.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Block, Constant, Function, Instruction, Module, Value
from fuzz.compiler.ir.editing import replace_uses, resolve
from fuzz.compiler.ir.flow import Graph
from fuzz.compiler.ir.ops import Op
from fuzz.compiler.passes.simplify import simplify_function


def merge_common(module: Module, is_pure: Callable[[Op], bool] = lambda op: op.pure) -> bool:
    merged = [_merge(function, is_pure) for function in module.bodies()]
    return any(merged)


def _merge(function: Function, is_pure: Callable[[Op], bool]) -> bool:
    dominated = Graph(function).dominated_numbers()
    available: dict[Hashable, list[tuple[Block, Instruction]]] = defaultdict(list)
    elements: dict[Value, list[Value]] = {}
    replacements: dict[Value, Value] = {}
    merged = False
    for block in function.blocks:
        kept = []
        for instruction in block.instructions:
            op = instruction.op
            operands = instruction.operands = [resolve(each, replacements) for each in instruction.operands]
            if (op is ops.DESTRUCTURE or op is ops.EXTRACT) and operands[0] in elements:
                replacements.update(
                    zip(instruction.results, elements[operands[0]][instruction.number :], strict=False)
                )
                continue
            if is_pure(op):
                equals = available[_key(instruction)]
                earlier = next((each for home, each in equals if dominated[block].start in dominated[home]), None)
                if earlier:
                    replacements.update(zip(instruction.results, earlier.results, strict=True))
                    merged = True
                    continue
                equals.append((block, instruction))
            if op is ops.TUPLE:
                elements[instruction.results[0]] = operands
            kept.append(instruction)
        block.instructions = kept
    if replacements:
        replace_uses(function, replacements)
        simplify_function(function)
    return merged


def _key(instruction: Instruction) -> Hashable:
    # By their text, so that 0.0 and -0.0 differ.
    operands = [(v.type, repr(v.number)) if isinstance(v, Constant) else v for v in instruction.operands]
    results = [each.type for each in instruction.results]
    return instruction.op, instruction.number, instruction.symbol, instruction.types, *operands, *results
