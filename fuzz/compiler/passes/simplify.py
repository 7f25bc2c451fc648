"""Remove what SSA construction leaves behind: block parameters with one source, and unused pure instructions.

    bb1(%a, %b):                     bb1(%a):
      %unused = mul %a, %a     ->      jump(%c) -> bb1
      jump(%c, %b) -> bb1            (%b is what the loop was entered with)

Calls stay even if unused, since they may never return.
"""

from collections import defaultdict

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Block, Function, Instruction, Module, Role, Value
from fuzz.compiler.ir.editing import replace_uses, resolve
from fuzz.compiler.ir.flow import closure_of


def simplify(module: Module, *roles: Role) -> None:
    for function in module.bodies(*roles):
        simplify_function(function)


def simplify_function(function: Function) -> None:
    jumps: dict[Block, list[Instruction]] = defaultdict(list)
    for block in function.blocks:
        if block.terminator.op is ops.JUMP and block.terminator.operands:
            jumps[block.terminator.targets[0]].append(block.terminator)
    sources = {
        parameter: [jump.operands[position] for jump in incoming]
        for block, incoming in jumps.items()
        for position, parameter in enumerate(block.parameters)
    }
    replace_uses(function, _single_sources(sources))
    used = _used_values(function)
    for block in function.blocks:
        block.instructions = [i for i in block.instructions if not i.op.pure or not used.isdisjoint(i.results)]
    for block, incoming in jumps.items():
        kept = [position for position, parameter in enumerate(block.parameters) if parameter in used]
        if len(kept) < len(block.parameters):
            block.parameters = [block.parameters[position] for position in kept]
            for jump in incoming:
                jump.operands = [jump.operands[position] for position in kept]


def _single_sources(sources: dict[Value, list[Value]]) -> dict[Value, Value]:
    replacements: dict[Value, Value] = {}
    settled = -1
    while settled != len(replacements):
        settled = len(replacements)
        for parameter, values in sources.items():
            if parameter not in replacements:
                distinct = {resolve(value, replacements) for value in values} - {parameter}
                if len(distinct) == 1:
                    replacements[parameter] = distinct.pop()
    return replacements


def _used_values(function: Function) -> set[Value]:
    needs: dict[Value, list[Value]] = {}
    roots: list[Value] = []
    for block in function.blocks:
        for instruction in block.instructions:
            if instruction.op.pure:
                for result in instruction.results:
                    needs[result] = instruction.operands
            elif instruction.op is ops.JUMP:
                for parameter, value in zip(instruction.targets[0].parameters, instruction.operands, strict=True):
                    needs.setdefault(parameter, []).append(value)
            else:
                roots += instruction.operands
    return closure_of(roots, needs)
