"""Large values are passed and returned by address.

    fn(struct "Wide"(f64, f64, f64, f64, f64)) -> (f64)    ->    fn(@indirect struct "Wide"(...)) -> (f64)

The choice is made for each type by its own size, wherever a signature mentions it: in a function, in a closure's
type, in each member of a bundle. A value may be large and its tangent small, or the reverse, and the original, its
derivatives and their linear maps then differ; but no caller can disagree with its callee, since no convention is
ever inferred from that of a related function. A type whose size is not known is passed by address already.
"""

from fuzz.compiler.ir.core import Module
from fuzz.compiler.ir.editing import retype
from fuzz.compiler.ir.layout import WORD, size_of
from fuzz.compiler.ir.types import Signature, Slot, Type, signature_mapper

# As in Swift's calling convention on 64-bit machines.
LARGEST_DIRECT_SIZE = 4 * WORD


def pass_by_address(module: Module) -> bool:
    before = [function.signature for function in module.functions.values()]
    retype(module, signature_mapper(_by_address))
    return before != [function.signature for function in module.functions.values()]


def is_large(type_: Type) -> bool:
    return not type_.address_only and size_of(type_) > LARGEST_DIRECT_SIZE


def _by_address(signature: Signature) -> Signature:
    return signature.with_slots(list(map(_placed, signature.parameters)), list(map(_placed, signature.results)))


def _placed(slot: Slot) -> Slot:
    return slot._replace(indirect=True) if is_large(slot.type) else slot
