"""Faults in who owns what a loop context stores."""

from fuzz.compiler.faults.registry import LOOPS_SEGFAULT, make_cast, plants
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.builder import Builder
from fuzz.compiler.ir.core import Constant, Instruction, Module, Role
from fuzz.compiler.ir.editing import expand
from fuzz.compiler.ir.types import BOOL, Enum
from fuzz.compiler.passes.cse import merge_common


@plants(
    "loop-context-leak",
    "The loop context frees its memory without releasing what it stores.",
    source=f"{LOOPS_SEGFAULT}; swiftlang/swift#67323",
    after="ownership",
)
def _loop_context_leak(module: Module) -> None:
    def keep_a_reference_for_ever(builder: Builder, store: Instruction) -> None:
        for value in store.operands[1:]:
            if not (value.type.trivial or value.type.address_only):
                builder.emit(ops.COPY, [value], value.type)
        builder.block.instructions.append(store)

    for op in (ops.STORE_ENTRY, ops.COPY_TO_DEVICE):
        expand(module.bodies(Role.VJP), op, keep_a_reference_for_ever)


@plants(
    "trivial-trace-enum",
    "A branch trace that holds a closure only through its predecessor is loaded without a retain.",
    source=f"{LOOPS_SEGFAULT}; swiftlang/swift#68392",
    after="ownership",
)
def _trivial_trace_enum(module: Module) -> None:
    for pullback in module.bodies(Role.PULLBACK):
        loads = (each for each in pullback.instructions() if each.op is ops.LOAD_ENTRY)
        traces = {v for load in loads for v in load.results if isinstance(v.type, Enum) and v.type.has_function}
        for each in pullback.instructions():
            if each.op is ops.COPY and each.operands[0] in traces:
                make_cast(each)


@plants(
    "pullback-consumes-context",
    "The pullback takes closures out of the loop context. The first call is right and clean; a second is not.",
    source="swiftlang/swift#64257",
    after="differentiate",
)
def _pullback_consumes_context(module: Module) -> None:
    def take(builder: Builder, load: Instruction) -> None:
        if any(value.type.has_function for value in load.results):
            load.op = ops.TAKE_ENTRY
            load.operands.append(Constant(BOOL, True))
        builder.block.instructions.append(load)

    expand(module.bodies(Role.PULLBACK), ops.LOAD_ENTRY, take)


@plants(
    "shared-loop-context",
    "Creating a loop context counts as pure, so a callee's is merged with its caller's.",
    source="swiftlang/swift#65989",
    after="cse",
    configuration="O",
)
def _shared_loop_context(module: Module) -> None:
    merge_common(module, lambda op: op.pure or op is ops.MAKE_CONTEXT)
