"""The IR type of each of the language's types. An Optional is an array of no element or one."""

from collections.abc import Iterable

from fuzz.compiler.errors import UnsupportedError
from fuzz.compiler.ir import types as ir
from fuzz.compiler.ir.derivative_types import bundle_type
from oracles.language import types as source
from oracles.language.program import Parameter, Program

_SCALARS = {source.FLOAT: ir.F32, source.DOUBLE: ir.F64, source.INT: ir.INT, source.BOOL: ir.BOOL}


class TypeLowering:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._lowered: dict[source.Type, ir.Type] = dict(_SCALARS.items())
        self._open_structs: set[str] = set()

    def __call__(self, type_: source.Type) -> ir.Type:
        lowered = self._lowered.get(type_)
        if lowered is None:
            lowered = self._lowered[type_] = self._lower(type_)
        return lowered

    def signature(self, parameters: Iterable[Parameter], result: source.Type) -> ir.Signature:
        """An `inout` parameter is passed in as owned, and comes back as a further result."""
        slots = [ir.natural_slot(self(each.type), each.inout) for each in parameters]
        return ir.Signature(slots, [ir.natural_slot(self(result), True), *(s for s in slots if s.owned)])

    def closure_signature(self, type_: source.FunctionType) -> ir.Signature:
        return self.signature([Parameter("", each) for each in type_.parameters], type_.result)

    def _lower(self, type_: source.Type) -> ir.Type:
        match type_:
            case source.ScalarType():
                return _SCALARS[type_]
            case source.TrackedType(scalar):
                return ir.Tracked(self(scalar))
            case source.ArrayType(element) | source.OptionalType(element):
                return ir.Array(self(element))
            case source.TupleType(elements):
                return ir.Tuple([self(each) for each in elements])
            case source.TypeParameter(name):
                return ir.Opaque(name)
            case source.FunctionType():
                return bundle_type(self.closure_signature(type_))
            case source.VectorType():
                raise UnsupportedError("it has a vector")
            case source.StructType():
                return self._struct(type_)

    def _struct(self, type_: source.StructType) -> ir.Type:
        struct = self._program.struct_by_name[type_.name]
        arguments = [self(each) for each in type_.arguments]
        if struct.name in self._open_structs:
            raise UnsupportedError(f"the struct {struct.name} contains itself")
        self._open_structs.add(struct.name)
        fields = [self(field.type) for field in struct.fields]
        self._open_structs.remove(struct.name)
        varying = self._program.varying_fields(struct.name)
        constant = frozenset(position for position, varies in enumerate(varying) if not varies)
        names = [generic.name for generic in struct.generics]
        # Substituted after lowering, so that generic and concrete code agree on how a stored function is called.
        generic = ir.Tuple(fields, constant, struct.name, [ir.Opaque(name) for name in names])
        return ir.substitute(generic, dict(zip(names, arguments, strict=True)))
