"""Looks up what a name or a member means: fields, constants and the functions that a call may reach."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from lark import Token

from oracles.language import syntax as s
from oracles.language.program import Accessor, Function, FunctionKind, Generic, Parameter, bind
from oracles.language.reading.declarations import Declarations, Declared, Stored
from oracles.language.reading.library import CONSTANTS, FUNCTIONS, Library
from oracles.language.reading.members import initializer_labels
from oracles.language.reading.operands import Loose, Operand, mismatch
from oracles.language.reading.overloads import Argument, Callee, checked_type_arguments, resolve_call, unify
from oracles.language.reading.refusal import LimitError, Node, RefusalError, unsupported
from oracles.language.reading.scope import Scope
from oracles.language.reading.typenames import Place
from oracles.language.rules import Rules, signature_of
from oracles.language.types import (
    DOUBLE,
    SELF,
    FunctionType,
    StructType,
    TupleType,
    Type,
    TypeParameter,
    parameters_in,
    substitute,
)
from oracles.language.walk import descendants

_MAX_CONSTANT_NODES = 5_000  # a constant is copied to each use, so constants of constants could multiply


class Names(ABC):
    def __init__(self, declarations: Declarations, place: Place) -> None:
        self.declarations = declarations
        self.place = place
        self.rules = Rules(declarations.outline, place.generics)
        self.library = Library(self.rules)
        self.labels: dict[str, list[str | None]] = {}  # of the parameters of nested functions
        self.scope = Scope(lambda name: name in FUNCTIONS or name == "error" or bool(self.free_functions(name)))

    @abstractmethod
    def check(self, node: Node, expected: Type | None) -> s.Expression: ...

    def value_of(self, stored: Stored) -> s.Expression:
        if stored.value is None:
            if stored.initializer is None:
                raise RefusalError(stored.name, f"'{stored.name}' needs a type or a value")
            if stored.in_progress:
                raise RefusalError(stored.name, f"the value of '{stored.name}' depends on itself")
            stored.in_progress = True
            try:
                value = type(self)(self.declarations, stored.place).check(stored.initializer, stored.annotation)
            finally:
                stored.in_progress = False
            nodes = list(islice(descendants(value), _MAX_CONSTANT_NODES))
            if len(nodes) == _MAX_CONSTANT_NODES:
                raise LimitError(stored.name, f"a constant may have {_MAX_CONSTANT_NODES:,} parts; pass it instead")
            if any(isinstance(node, s.Closure) for node in nodes):
                raise unsupported(stored.name, "closures as constants or defaults")
            if len(nodes) > 1 and any(parameters_in(getattr(node, "type", DOUBLE)) for node in nodes):
                raise unsupported(stored.name, "generic defaults other than a literal or []")
            stored.value = value
        return stored.value

    def type_of(self, stored: Stored) -> Type:
        return stored.annotation or self.value_of(stored).type

    def constant(self, owner: Type | None, name: str) -> s.Expression | None:
        for stored in self.declarations.constants.get(name, ()):
            if stored.place.owner == owner:
                value = self.value_of(stored)
                # Each use gets a copy, which would no longer be one instance.
                if any(
                    self.declarations.outline.is_class(getattr(node, "type", DOUBLE)) for node in descendants(value)
                ):
                    raise unsupported(stored.name, "constants that hold an instance of a class")
                return value
        return None

    def static_value(self, type_: Type, name: Token) -> s.Expression:
        return self.constant(type_, name.value) or self.library.static_value(type_, name)

    def stored_member(self, base: s.Expression, name: str) -> s.Expression | None:
        match base.type:
            case StructType(struct, arguments):
                for field in self.declarations.fields[struct]:
                    if field.name == name:
                        bindings = bind(field.place.generics, arguments)
                        return s.Member(base, name, substitute(self.type_of(field), bindings))
            case TupleType(elements, labels):
                for position, element in enumerate(elements):
                    if name == str(position) or (labels and name == labels[position]):
                        return s.Element(base, position, element)
        return None

    def stored_value(self, name: str) -> s.Expression | None:
        """The variable, field or constant that a bare name means."""
        if found := self.scope.find(name):
            return found
        owner, receiver = self.place.owner, self.scope.find("self")
        if owner is not None:
            found_member = self.stored_member(receiver, name) if receiver else self.constant(owner, name)
            if found_member or self.declarations.members(owner, name):
                return found_member
        return self.constant(None, name)

    def value_named(self, name: Token) -> Operand:
        if found := self.stored_value(name.value):
            return found
        if self.place.owner is not None and self.declarations.members(self.place.owner, name.value):
            receiver = self.scope.find("self")
            if receiver and (got := self.access(receiver, name, Accessor.GET)):
                return got
            raise unsupported(name, "methods as function values")
        if functions := self.free_functions(name.value):
            return self._function_value([each.function for each in functions], name)
        if name.value in CONSTANTS:
            return s.Literal(CONSTANTS[name.value], DOUBLE)
        if name.value in FUNCTIONS:
            raise unsupported(name, "library functions as values", f"write {{ {name}($0) }}")
        raise RefusalError(name, f"the name '{name}' is unknown or not supported")

    def _function_value(self, functions: Sequence[Function], name: Token) -> Loose:
        types = [FunctionType(tuple(each.type for each in f.parameters), f.result) for f in functions]

        def build(expected: Type) -> s.Expression:
            for function, type_ in sorted(
                zip(functions, types, strict=True), key=lambda pair: len(pair[0].generics)
            ):
                bindings: dict[str, Type] = {}
                unify(type_, expected, bindings)
                if isinstance(expected, FunctionType) and substitute(type_, bindings) == replace(
                    expected, throws=False
                ):
                    type_arguments = checked_type_arguments(function.generics, bindings, self.rules, name)
                    return s.FunctionReference(function.key, type_arguments, expected)
            raise mismatch(name, expected, f"the function '{name}'")

        return Loose(types[0] if len(functions) == 1 and not functions[0].generics else None, build)

    def free_functions(self, name: str) -> list[Declared]:
        return [each for each in self.declarations.by_name.get(name, ()) if each.function.owner is None]

    def callee(self, declared: Declared, through: Type | None = None) -> Callee:
        function = declared.function
        known = {}
        if isinstance(through, StructType) and through.arguments:
            known = bind(self.declarations.generics_of(through), through.arguments)
        defaults = {position: partial(self.value_of, stored) for position, stored in declared.defaults.items()}
        make = partial(s.Call, function.key)
        return Callee(function.parameters, function.result, function.generics, make, defaults, known)

    def member_callees(self, owner: Type, name: str, kind: FunctionKind) -> list[Callee]:
        if isinstance(owner, TypeParameter):
            return self._requirements(owner, name, kind)
        members = self.declarations.members(owner, name)
        return [
            self.callee(each, owner)
            for each in members
            if each.function.kind is kind and not each.function.accessor
        ]

    def access(
        self, base: s.Expression, name: Token, kind: Accessor, others: Sequence[Argument] = ()
    ) -> Operand | None:
        """The call of a property's or a subscript's accessor, if the type has one."""
        members = [
            each for each in self.declarations.members(base.type, name.value) if each.function.accessor is kind
        ]
        callees = [self.callee(each, base.type) for each in members]
        return resolve_call(callees, [Argument(base, name), *others], self.rules, name) if callees else None

    def operator_callees(self, sign: str, operands: Sequence[Operand]) -> list[Callee]:
        callees = [self.callee(each) for each in self.declarations.by_name.get(sign, ())]
        for type_ in dict.fromkeys(each.type for each in operands if isinstance(each.type, TypeParameter)):
            callees += self._requirements(type_, sign, FunctionKind.STATIC)
        return callees

    def _requirements(self, owner: TypeParameter, name: str, kind: FunctionKind) -> list[Callee]:
        restated = {
            signature_of(requirement): requirement
            for protocol in self.declarations.outline.protocols
            for requirement in protocol.requirements
            if (requirement.name, requirement.kind) == (name, kind) and self.rules.conforms(owner, protocol.name)
        }
        return [
            Callee(
                each.parameters,
                each.result,
                (Generic(SELF.name, ()),),
                partial(_requirement_call, each.key),
                known={SELF.name: owner},
            )
            for each in restated.values()
        ]

    def memberwise_initializer(self, type_: StructType) -> Callee:
        """A `let` field that has a value is no parameter, but the tree wants an argument for it."""
        fields, generics = self.declarations.fields[type_.name], self.declarations.generics_of(type_)
        parameters = [
            Parameter(
                each.name.value, self.type_of(each), each.name.value if each.mutable or not each.initializer else ""
            )
            for each in fields
        ]
        defaults = {
            position: partial(self.value_of, each) for position, each in enumerate(fields) if each.initializer
        }
        if own := self.declarations.initializers.get(type_.name):
            pairs = zip(parameters, initializer_labels(own), strict=False)
            parameters, defaults = [replace(each, label=label) for each, label in pairs], {}
        return Callee(
            parameters,
            StructType(type_.name, tuple(TypeParameter(generic.name) for generic in generics)),
            generics,
            lambda type_arguments, arguments, _: s.MakeStruct(arguments, StructType(type_.name, type_arguments)),
            defaults,
            bind(generics, type_.arguments) if type_.arguments else {},
        )


def _requirement_call(
    key: str, type_arguments: tuple[Type, ...], arguments: tuple[s.Expression, ...], result: Type
) -> s.Expression:
    return s.RequirementCall(key, type_arguments[0], arguments, result)
