"""Faults in lowering allocations, frees and copies."""

from collections import defaultdict

from fuzz.compiler.faults.registry import ENZYME_LOWERING, plants
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Constant, Function, Module, Value
from fuzz.compiler.ir.flow import closure_of
from fuzz.compiler.ir.types import INT
from fuzz.compiler.passes.lower_allocations import promote


@plants(
    "promote-escaping-alloc",
    "An allocation with no visible free moves to the stack.",
    source=ENZYME_LOWERING,
    after="ownership",
    configuration="lower-allocations",
)
def _promote_escaping_alloc(module: Module) -> None:
    for function in module.bodies():
        freed = {each.operands[0] for each in function.instructions() if each.op is ops.DESTROY}
        promote(function, {value for each in function.instructions() for value in each.results} - freed)


@plants(
    "promote-in-loop",
    "An allocation that outlives its iteration moves to the stack, so all iterations share one address.",
    source=ENZYME_LOWERING,
    after="lower-allocations",
    configuration="lower-allocations",
)
def _promote_in_loop(module: Module) -> None:
    for function in module.bodies():
        promote(function, _never_leave(function))


def _never_leave(function: Function) -> set[Value]:
    """The values that stay in the function, though a jump may carry them into the next iteration."""
    sources: dict[Value, list[Value]] = defaultdict(list)
    escaping: list[Value] = []
    for each in function.instructions():
        if each.op is ops.JUMP:
            for argument, parameter in zip(each.operands, each.targets[0].parameters, strict=True):
                sources[parameter].append(argument)
        elif not each.op.keeps_no_reference:
            escaping += each.operands
    return {value for each in function.instructions() for value in each.results} - closure_of(escaping, sources)


@plants(
    "free-in-wrong-space",
    "A device allocation goes back to the host allocator.",
    source=ENZYME_LOWERING,
    after="device-tape",
    configuration="device-tape",
)
def _free_in_wrong_space(module: Module) -> None:
    for function in module.bodies():
        for each in function.instructions():
            if each.op is ops.MAKE_CONTEXT:
                each.number = 0


@plants(
    "size-hint-in-bytes",
    "A buffer's extent is its byte size, not divided by the size of an element.",
    source=ENZYME_LOWERING,
    after="lower-allocations",
    configuration="lower-allocations",
)
def _size_hint_in_bytes(module: Module) -> None:
    for function in module.bodies():
        hints = {each.results[0] for each in function.instructions() if each.op is ops.SIZE_HINT}
        for each in function.instructions():
            if each.op is ops.DIV and each.operands[0] in hints:
                each.operands[1] = Constant(INT, 1)
