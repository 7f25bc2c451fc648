"""Keep the entries of loop contexts in a second memory space.

    %e = store_entry(%context, %r)      ->      %e = copy_to_device(%context, %r)
    %r = load_entry(%context, %e)               %r = copy_from_device(%context, %e)

The device is simulated on the host: it has an allocator of its own, and the runtime refuses to open its blocks
except through those two copies. A context is told which allocator its entries must go back to.
"""

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Module

_ON_DEVICE = {ops.STORE_ENTRY: ops.COPY_TO_DEVICE, ops.LOAD_ENTRY: ops.COPY_FROM_DEVICE}


def move_tapes_to_device(module: Module) -> bool:
    moved = False
    for function in module.bodies():
        for instruction in function.instructions():
            instruction.op = _ON_DEVICE.get(instruction.op, instruction.op)
            if instruction.op is ops.MAKE_CONTEXT:
                instruction.number = ops.DEVICE_SPACE
                moved = True
    return moved
