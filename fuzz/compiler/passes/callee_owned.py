"""Linear maps consume their context.

    before: the forwarder retains the captures, and the caller releases the closure after the call
      %dx = apply(%pullback, %dy)               after: the call takes the closure over
      destroy(%pullback)                          %dx = apply(%pullback, %dy)

A linear map calls each of its children once, so where the call holds the only reference the captures are moved and
nothing is retained or released at all, and each child is freed as soon as it is called. Where it does not, as when
a pullback is called again, the captures are copied. The entries of a loop context are treated in the same way.

A function value is stored with the type that the source gave it, so its linear maps keep the guaranteed convention.
The reabstraction pass puts a thunk on each side of that border.
"""

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.builder import Builder
from fuzz.compiler.ir.core import Forwarder, Instruction, Module, Role
from fuzz.compiler.ir.editing import expand, retype
from fuzz.compiler.ir.types import BOOL, Signature, Slot, signature_mapper


def make_callee_owned(module: Module) -> bool:
    retype(module, signature_mapper(_consuming, skip_bundles=True))
    consuming = [function for function in module.bodies() if function.signature.callee_owned]
    for function in consuming:
        function.forwarder = Forwarder.CONSUME
    for export in module.bodies(Role.EXPORT):
        signature = export.signature
        export.signature = signature.with_slots(list(map(_handed_over, signature.parameters)), signature.results)
    expand(consuming, ops.LOAD_ENTRY, _take_entry)
    return any(not capture.type.trivial for function in consuming for capture in function.captures)


def _consuming(signature: Signature) -> Signature:
    return Signature(
        signature.parameters,
        signature.results,
        linear=signature.linear,
        callee_owned=signature.linear,
        origin=signature.origin,
    )


def _handed_over(slot: Slot) -> Slot:
    return slot._replace(owned=True) if isinstance(slot.type, Signature) else slot


def _take_entry(builder: Builder, load: Instruction) -> None:
    types = [each.type for each in load.results]
    if all(each.trivial for each in types):
        builder.block.instructions.append(load)
    else:
        builder.emit_many(
            ops.TAKE_ENTRY, [*load.operands, builder.emit(ops.IS_UNIQUE, load.operands[:1], BOOL)], types
        )
