"""Put the module in ownership form: each owned value is consumed exactly once on every path.

    %a = array(%x)                   %a = array(%x)
    %b = append(%a, %y)              %a2 = copy(%a)          it is needed again
    %n = count(%a)            ->     %b = append(%a2, %y)
    return(%n)                       destroy(%b)             nothing needs it
                                     %n = count(%a)
                                     destroy(%a)             its last use only borrowed it

Before this pass values are plain mathematical ones, which keeps the earlier stages simple. A value is destroyed
as soon as it is dead, on an edge if need be. A part of a guaranteed value is guaranteed too. A part of an owned
value is copied at once, so that no borrow outlives the next few instructions.
"""

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Block, Function, Instruction, Module, Value
from fuzz.compiler.ir.flow import Graph, live_in


def place_ownership(module: Module) -> None:
    for function in module.bodies():
        _place(module, function)


def _place(module: Module, function: Function) -> None:
    guaranteed = function.guaranteed_values()
    owned = {value for value in function.captures if not value.type.trivial and value not in guaranteed}
    for block in function.blocks:
        owned.update(value for value in block.parameters if not value.type.trivial and value not in guaranteed)
        for instruction in block.instructions:
            for value in instruction.results:
                if not value.type.trivial:
                    borrowed = instruction.op.projects and instruction.operands[0] in guaranteed
                    (guaranteed if borrowed else owned).add(value)

    live = live_in(Graph(function), owned)
    # For each block, the owned values that it receives; a jump's target needs them all.
    received = {function.blocks[0]: dict.fromkeys(each for each in function.captures if each in owned)}
    for block in function.blocks:
        targets = block.terminator.targets
        live_out = {value: None for target in targets for value in live[target]}
        if len(targets) > 1:
            received.update((target, live_out) for target in targets)
        needed = _rewrite(module, block, set(live_out), owned)
        dead = [v for v in (*received.get(block, ()), *block.parameters) if v in owned and v not in needed]
        line = block.instructions[0].line
        block.instructions[:0] = [Instruction(ops.DESTROY, [value], [], line) for value in dead]


def _rewrite(module: Module, block: Block, live: set[Value], owned: set[Value]) -> set[Value]:
    """Walk backwards from the values that are live after the block, to those that are live before it."""
    backwards: list[Instruction] = []
    for instruction in reversed(block.instructions):
        line, operands = instruction.line, instruction.operands
        copies: list[Instruction] = []
        counted = []
        for position, value in enumerate(operands):
            if not value.type.trivial:
                counted.append(position)
        if counted:
            consumed = module.consumed(instruction)
            for position in counted:
                value = operands[position]
                if not consumed[position] and value in owned and value not in live:
                    backwards.append(Instruction(ops.DESTROY, [value], [], line))
                    live.add(value)
            for position in reversed(counted):
                value = operands[position]
                if consumed[position]:
                    if value in owned and value not in live:
                        live.add(value)
                    else:
                        operands[position] = Value(value.type)
                        copies.append(Instruction(ops.COPY, [value], [operands[position]], line))
        for position, value in enumerate(instruction.results):
            if value in owned:
                if instruction.op.projects and value in live:
                    instruction.results[position] = Value(value.type)
                    backwards.append(Instruction(ops.COPY, [instruction.results[position]], [value], line))
                elif not instruction.op.projects and value not in live:
                    backwards.append(Instruction(ops.DESTROY, [value], [], line))
                live.discard(value)
        backwards.append(instruction)
        backwards += copies
    block.instructions = backwards[::-1]
    return live
