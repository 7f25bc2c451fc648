"""The functions that a driver calls. Each takes and gives whole tuples by address, whatever the entry's type."""

from collections.abc import Sequence

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.builder import Builder, begin_function
from fuzz.compiler.ir.core import Function, Module, Role, Value
from fuzz.compiler.ir.types import Signature, Slot, Tuple, as_signature, as_tuple

ORIGINAL = "#original"  # (arguments) -> results
VJP = "#vjp"  # (arguments) -> results, pullback
PULL = "#pull"  # (pullback, seeds) -> tangents


def add_exports(module: Module, original: Function, vjp: Function) -> None:
    arguments = _packed(original.signature.parameters, owned=False)
    results = _packed(original.signature.results)
    pullback = as_signature(vjp.signature.results[-1].type).with_origin(None)

    export, builder = _begin(module, ORIGINAL, [arguments], [results])
    values = builder.call(original, (), _unpack(builder, export.parameters[0]))
    builder.terminate(ops.RETURN, [builder.pack(values)])

    export, builder = _begin(module, VJP, [arguments], [results, Slot(pullback, True, True)])
    *values, linear_map = builder.call(vjp, (), _unpack(builder, export.parameters[0]))
    builder.terminate(ops.RETURN, [builder.pack(values), linear_map])

    parameters = [Slot(pullback, False, False), _packed(pullback.parameters)]
    export, builder = _begin(module, PULL, parameters, [_packed(pullback.results)])
    closure, seeds = export.parameters
    builder.terminate(ops.RETURN, [builder.pack(builder.apply(closure, builder.destructure(seeds)))])


def _begin(module: Module, name: str, parameters: list[Slot], results: list[Slot]) -> tuple[Function, Builder]:
    function, builder = begin_function(name, Signature(parameters, results), Role.EXPORT)
    return module.add(function), builder


def _packed(slots: Sequence[Slot], owned: bool = True) -> Slot:
    return Slot(Tuple([slot.type for slot in slots]), owned, True)


def _unpack(builder: Builder, packed: Value) -> list[Value]:
    elements = enumerate(as_tuple(packed.type).elements)
    return [builder.emit(ops.EXTRACT, [packed], type_, position) for position, type_ in elements]
