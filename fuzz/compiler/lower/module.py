"""Lowering a program: the functions that its entry reaches, and the witnesses that those need."""

from collections.abc import Callable, Mapping, Sequence

from fuzz.compiler.ir import ops
from fuzz.compiler.ir import types as ir
from fuzz.compiler.ir.builder import Builder, begin_function
from fuzz.compiler.ir.core import Function, Module, Role, Value
from fuzz.compiler.lower.body import Body
from fuzz.compiler.lower.expressions import emit_primitive
from fuzz.compiler.lower.optionals import result_of
from fuzz.compiler.lower.statements import lower_body
from fuzz.compiler.lower.types import TypeLowering
from oracles.language import syntax
from oracles.language import types as source
from oracles.language.primitives import COMPARISONS
from oracles.language.program import Program, Witness

_SELF = ir.Opaque(source.SELF.name)


def lower_program(program: Program) -> Module:
    lowering = ModuleLowering(program)
    lowering.function(program.entry)
    lowering.finish()
    return lowering.module


class ModuleLowering:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.module = Module()
        self.lower_type = TypeLowering(program)
        self._pending: list[tuple[Body, syntax.Block]] = []
        # For each requirement in use, how to find a type's implementation of it, if the type has one.
        self._requirements: dict[Function, Callable[[source.Type], Witness | None]] = {}
        # The types that generic code may meet; a generic struct stands here applied to its own parameters.
        self._argument_types: dict[source.Type, None] = {}

    def function(self, key: str) -> Function:
        if key not in self.module.functions:
            declared = self.program.function_by_key[key]
            signature = self.lower_type.signature(declared.parameters, result_of(declared))
            # A custom derivative is that of a copy of the body, for all the parameters at once.
            role = Role.ANNOTATED if declared.differentiable or declared.custom_derivative else Role.ORIGINAL
            function, _ = begin_function(key, signature, role, tuple(each.name for each in declared.generics))
            body = Body(self, function, [each.name for each in declared.parameters if each.inout])
            body.throws = declared.throws is not None
            body.variables = dict(zip((p.name for p in declared.parameters), function.parameters, strict=True))
            self._pending.append((body, declared.body))
            self.module.add(function)
        return self.module.functions[key]

    def closure(self, parent: Function, node: syntax.Closure, captured: Mapping[str, Value]) -> Function:
        name = f"{parent.name}#closure{len(self.module.functions)}"
        signature = self.lower_type.closure_signature(node.type)
        function, _ = begin_function(name, signature, Role.ANNOTATED, parent.generics)
        function.captures = [Value(each.type) for each in captured.values()]
        body = Body(self, function, [])
        values = function.captures + function.parameters
        body.variables = dict(zip((*captured, *node.parameters), values, strict=True))
        self._pending.append((body, node.body))
        return self.module.add(function)

    def type_arguments(self, types: Sequence[source.Type]) -> tuple[ir.Type, ...]:
        for type_ in types:
            if isinstance(type_, source.StructType):
                self.type_arguments(type_.arguments)
                generics = self.program.struct_by_name[type_.name].generics
                own = tuple(source.TypeParameter(each.name) for each in generics)
                self._argument_types[source.StructType(type_.name, own)] = None
            elif isinstance(type_, source.ScalarType | source.TrackedType):
                self._argument_types[type_] = None
        return tuple(map(self.lower_type, types))

    def requirement(self, key: str) -> Function:
        def find(type_: source.Type) -> Witness | None:
            try:
                return self.program.witness(key, type_)
            except KeyError:
                return None

        declared = self.program.requirement_by_key[key]
        return self._requirement(key, self.lower_type.signature(declared.parameters, declared.result), find)

    def primitive_requirement(
        self, name: str, subject: ir.Opaque, operands: Sequence[ir.Type], result: ir.Type
    ) -> Function:
        def find(type_: source.Type) -> Witness | None:
            comparable = type_ == source.INT or isinstance(type_, source.TrackedType)
            has_it = type_ in source.REALS or (comparable and name in COMPARISONS)
            return Witness(name, name, is_primitive=True) if has_it else None

        slots = [ir.natural_slot(each, False) for each in operands]
        signature = ir.substitute(ir.Signature(slots, [ir.natural_slot(result, True)]), {subject.name: _SELF})
        return self._requirement(f"#{name}", ir.as_signature(signature), find)

    def _requirement(
        self, name: str, signature: ir.Signature, find: Callable[[source.Type], Witness | None]
    ) -> Function:
        if name not in self.module.functions:
            self._requirements[self.module.add(Function(name, signature, Role.REQUIREMENT, (_SELF.name,)))] = find
        return self.module.functions[name]

    def finish(self) -> None:
        while self._pending:
            while self._pending:
                lower_body(*self._pending.pop())
            for requirement, find in list(self._requirements.items()):
                for type_ in list(self._argument_types):
                    conforming = self.lower_type(type_)
                    if ir.head(conforming)[0] not in requirement.witnesses and (witness := find(type_)):
                        self._add_witness(requirement, conforming, witness)

    def _add_witness(self, requirement: Function, conforming: ir.Type, witness: Witness) -> None:
        """A thunk with the requirement's conventions, which passes `Self` by address."""
        head, types = ir.head(conforming)
        signature = requirement.signature_at([conforming])
        generics = ir.type_names(types)
        thunk, builder = begin_function(f"{requirement.name}#witness[{head}]", signature, Role.ANNOTATED, generics)
        builder.terminate(ops.RETURN, self._implement(builder, witness, thunk, types))
        requirement.witnesses[head] = self.module.add(thunk).name

    def _implement(
        self, builder: Builder, witness: Witness, thunk: Function, types: tuple[ir.Type, ...]
    ) -> list[Value]:
        if witness.is_primitive:
            result = thunk.signature.results[0].type
            return [emit_primitive(builder, witness.implementation, thunk.parameters, result)]
        return builder.call(self.function(witness.implementation), types, thunk.parameters)
