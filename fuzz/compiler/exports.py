"""The functions that a driver calls. Each takes and gives whole tuples by address, whatever the entry's type.

#original (arguments) -> results
#vjp      (arguments) -> results, pullback        #pullback     (pullback, seeds) -> tangents
#jvp      (arguments) -> results, differential    #differential (differential, tangents) -> tangents
"""

from collections.abc import Sequence

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.builder import Builder, begin_function
from fuzz.compiler.ir.core import Function, Module, Role
from fuzz.compiler.ir.derivative_types import Mode
from fuzz.compiler.ir.types import Signature, Slot, Tuple, as_signature


def export_name(role: Role) -> str:
    return f"#{role}"


def export_original(module: Module, entry: Function) -> None:
    _export_call(module, Role.ORIGINAL, entry, [])


def export_derivative(module: Module, derivative: Function, mode: Mode) -> None:
    linear_map = as_signature(derivative.signature.results[-1].type).with_origin(None)
    _export_call(module, mode.derivative, derivative, [Slot(linear_map, True, True)])

    parameters = [Slot(linear_map, False, False), _packed(linear_map.parameters)]
    export, builder = _begin(module, mode.linear_map, parameters, [_packed(linear_map.results)])
    closure, tangents = export.parameters
    builder.terminate(ops.RETURN, [builder.pack(builder.apply(closure, builder.destructure(tangents)))])


def _export_call(module: Module, role: Role, callee: Function, apart: list[Slot]) -> None:
    """The callee's last results, if there are slots `apart` for them, stay out of the tuple."""
    parameters, results = callee.signature.parameters, callee.signature.results
    count = len(results) - len(apart)
    export, builder = _begin(module, role, [_packed(parameters, owned=False)], [_packed(results[:count]), *apart])
    arguments = [builder.emit(ops.EXTRACT, export.parameters, slot.type, i) for i, slot in enumerate(parameters)]
    values = builder.call(callee, (), arguments)
    builder.terminate(ops.RETURN, [builder.pack(values[:count]), *values[count:]])


def _begin(module: Module, role: Role, parameters: list[Slot], results: list[Slot]) -> tuple[Function, Builder]:
    function, builder = begin_function(export_name(role), Signature(parameters, results), Role.EXPORT)
    return module.add(function), builder


def _packed(slots: Sequence[Slot], owned: bool = True) -> Slot:
    return Slot(Tuple([slot.type for slot in slots]), owned, True)
