"""Prints a program as the Swift that a person would write."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from oracles.language import prelude
from oracles.language import syntax as s
from oracles.language.attribute_printer import declared_generics, print_attribute
from oracles.language.case import Value
from oracles.language.derivative_printer import derivative_text
from oracles.language.derivatives import derivative_name
from oracles.language.expression_printer import ProgramNames
from oracles.language.field_printer import field_lines, initializer_derivative_text, initializer_text
from oracles.language.primitives import C_MATHS
from oracles.language.program import (
    SUBSCRIPT,
    Accessor,
    Function,
    FunctionKind,
    Generic,
    Parameter,
    Program,
    Protocol,
    Struct,
)
from oracles.language.spelling import (
    is_operator,
    labelled,
    print_effects,
    print_name,
    print_scalar,
    print_tuple,
    print_type,
)
from oracles.language.statement_printer import INDENT, StatementPrinter
from oracles.language.types import (
    DOUBLE,
    FLOAT,
    GENERIC_ERROR_NAME,
    VOID,
    ArrayType,
    FunctionType,
    StructType,
    Throws,
    TrackedType,
    TupleType,
    Type,
)
from oracles.language.walk import descendants

UNCALLED = "{ fatalError() }"

__all__ = [
    "UNCALLED",
    "print_declarations",
    "print_derivative",
    "print_function",
    "print_program",
    "print_type",
    "print_value",
]


def print_program(program: Program) -> str:
    """A file that swiftc compiles as it stands."""
    declarations = print_declarations(replace(program, storage=None))
    uses_maths = any(
        isinstance(node, s.Operation) and node.primitive in C_MATHS
        for function in program.functions
        for node in descendants(function)
    )
    imports = prelude.IMPORTS if uses_maths else prelude.DIFFERENTIATION_IMPORT
    return "\n".join((imports, *prelude.helpers_for(declarations), declarations))


def print_declarations(program: Program) -> str:
    """The program without the imports and the helpers. Programs that differ have different texts."""
    storage = f"// storage: {program.storage}\n" if program.storage else ""
    return storage + "\n\n".join(_DeclarationPrinter(program).declarations()) + "\n"


def print_function(function: Function, program: Program) -> str:
    """A free one, as `print_program` has it."""
    return _DeclarationPrinter(program).function(function, 0)


def print_derivative(function: Function, program: Program) -> str:
    """Of a function that has a custom one."""
    return _DeclarationPrinter(program).derivative(function, 0)


def print_value(value: Value, type_: Type, program: Program) -> str:
    """A Swift expression, for a place where the type is known."""
    if not isinstance(value, tuple):
        if isinstance(type_, TrackedType):
            return f"{print_type(type_)}({print_scalar(value, type_.scalar)})"
        return print_scalar(value, type_)

    def parts(types: Iterable[Type]) -> list[str]:
        return [print_value(part, each, program) for part, each in zip(value, types, strict=True)]

    match type_:
        case ArrayType(element):
            return f"[{', '.join(parts([element] * len(value)))}]"
        case TupleType(elements):
            return print_tuple(type_, parts(elements))
        case StructType(name):
            labels = [field.name for field in program.struct_by_name[name].fields]
            return f"{print_type(type_)}({', '.join(map(labelled, labels, parts(program.field_types(type_))))})"
    raise TypeError(f"{value} is no {print_type(type_)}")


class _DeclarationPrinter:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.names = ProgramNames(program)
        self.functions: dict[Type | str | None, list[Function]] = {}
        self.conformances: dict[Type | str | None, list[str]] = {}
        for function in program.functions:
            self.functions.setdefault(_holder(function.owner), []).append(function)
        for conformance in program.conformances:
            self.conformances.setdefault(_holder(conformance.type), []).append(conformance.protocol)

    def declarations(self) -> Iterator[str]:
        if self.program.can_throw or any(
            isinstance(node, s.Throw) for each in self.program.functions for node in descendants(each)
        ):
            yield f"struct {self.program.error_name}: Error {{}}"
        yield from map(self._protocol, self.program.protocols)
        yield from self._extensions()
        yield from map(self._struct, self.program.structs)
        yield from (self.function(function, 0) for function in self.functions.get(None, ()))

    def _protocol(self, protocol: Protocol) -> str:
        generics = (Generic("Self", (protocol.name,)),)
        lines = [
            " ".join(filter(None, (print_attribute(each, self.program, generics), self._signature(each))))
            for each in protocol.requirements
        ]
        return f"protocol {print_name(protocol.name)}{_inherited(protocol.inherits)} {_members(lines)}"

    def _extensions(self) -> Iterator[str]:
        # Swift lets a generic type conform only once, so what both kinds of Tracked conform to is said once.
        single, double = (self.conformances.get(TrackedType(scalar), []) for scalar in (FLOAT, DOUBLE))
        shared = sorted(set(single) & set(double))
        if shared:
            yield f"extension Tracked{_inherited(shared)} {{}}"
        extended = {each for each in (*self.functions, *self.conformances) if not isinstance(each, str | None)}
        for type_ in sorted(extended, key=print_type):
            protocols = sorted(self.conformances.get(type_, ()))
            head = f"{print_type(type_)}{_inherited(protocols)}"
            if isinstance(type_, TrackedType):
                protocols = [each for each in protocols if each not in shared]
                head = f"Tracked{_inherited(protocols)} where Scalar == {type_.scalar.name}"
            if protocols or type_ in self.functions:
                yield f"extension {head} {_members(self._methods(type_), gap=True)}"

    def _struct(self, struct: Struct) -> str:
        protocols = sorted(self.conformances.get(struct.name, ()))
        if struct.differentiable and "Differentiable" not in self.program.implied_bounds(protocols):
            protocols.insert(0, "Differentiable")
        fields = f"\n{INDENT}".join(field_lines(struct))
        members = [fields] * bool(fields)
        if struct.spells_initializer:
            members.append(initializer_text(struct, self.program))
        if struct.has_wrapper:
            members.append(initializer_derivative_text(struct, self.program))
        head = (
            f"{print_name(struct.name)}{_generics(struct.generics)}{_inherited(protocols)}{_where(struct.generics)}"
        )
        body = _members(members + self._methods(struct.name), gap=True)
        return f"{'final class' if struct.is_class else 'struct'} {head} {body}"

    def _methods(self, holder: Type | str) -> list[str]:
        functions = self.functions.get(holder, ())
        accessors: dict[str, list[Function]] = {}
        for function in (each for each in functions if each.accessor):
            accessors.setdefault(_property_head(function), []).append(function)
        plain = [self.function(function, 1) for function in functions if not function.accessor]
        return [*(self._property(*each) for each in accessors.items()), *plain]

    def _property(self, head: str, accessors: Sequence[Function]) -> str:
        """Swift wants a getter beside each setter. Where the program has none, nothing calls it."""
        lines = [f"get {UNCALLED}"] * all(each.accessor is Accessor.SET for each in accessors)
        for each in accessors:
            word = f"set({print_name(each.parameters[-1].name)})" if each.accessor is Accessor.SET else "get"
            lines.append(self._definition(each, word, 2))
        body = "".join(f"\n{INDENT * 2}{line}" for line in lines)
        return f"{head} {{{body}\n{INDENT}}}" + "".join(self._custom_derivative(each, 1) for each in accessors)

    def function(self, function: Function, depth: int) -> str:
        return self._definition(function, self._signature(function), depth) + self._custom_derivative(
            function, depth
        )

    def _definition(self, function: Function, head: str, depth: int) -> str:
        inlining = function.inlining and f"@inline({function.inlining})"
        lines = (inlining, print_attribute(function, self.program, function.generics), head)
        body = StatementPrinter(self.names, function, depth).block(function.body)
        return f"\n{INDENT * depth}".join(filter(None, lines)) + f" {body}"

    def _custom_derivative(self, function: Function, depth: int) -> str:
        return f"\n\n{INDENT * depth}{self.derivative(function, depth)}" if function.custom_derivative else ""

    def derivative(self, function: Function, depth: int) -> str:
        parameters = function.parameters
        if function.accessor is Accessor.SET:  # Swift takes the new value before a subscript's indices
            parameters = (parameters[0], parameters[-1], *parameters[1:-1])
        head = self._signature(
            replace(function, name=derivative_name(function), parameters=parameters, result=VOID)
        )
        return derivative_text(function, head, self.names, depth)

    def _signature(self, function: Function) -> str:
        parameters, modifiers = function.parameters, ""
        if function.kind is FunctionKind.METHOD:
            parameters, modifiers = parameters[1:], "mutating " * parameters[0].inout
        elif function.kind is FunctionKind.STATIC:
            modifiers = "static "
        name = print_name(function.name)
        if is_operator(name):
            modifiers += "prefix " * (len(parameters) == 1)
            name += " "
        own = list(declared_generics(function, self.program))
        own += [Generic(GENERIC_ERROR_NAME, ("Error",))] * (function.throws is Throws.GENERIC)
        listed = ", ".join(_parameter(each, function) for each in parameters)
        result = "" if function.result == VOID else f" -> {print_type(function.result)}"
        effects = print_effects(function.throws, self.program.error_name)
        return f"{modifiers}func {name}{_generics(own)}({listed}){effects}{result}{_where(own)}"


def _property_head(accessor: Function) -> str:
    indices, type_ = accessor.parameters[1:], accessor.result
    if accessor.accessor is Accessor.SET:
        indices, type_ = indices[:-1], indices[-1].type
    if accessor.name != SUBSCRIPT:
        return f"var {print_name(accessor.name)}: {print_type(type_)}"
    listed = (
        f"{print_name(each.label or '_')} {print_name(each.name)}: {print_type(each.type)}" for each in indices
    )
    return f"subscript({', '.join(listed)}) -> {print_type(type_)}"


def _holder(owner: Type | None) -> Type | str | None:
    return owner.name if isinstance(owner, StructType) else owner


def _parameter(parameter: Parameter, function: Function) -> str:
    names = print_name(parameter.name)
    if not is_operator(function.name) and parameter.label != parameter.name:
        names = f"{print_name(parameter.label or '_')} {names}"
    modifier = "inout " if parameter.inout else "@escaping " if _escapes(parameter, function) else ""
    return f"{names}: {modifier}{print_type(parameter.type)}"


def _escapes(parameter: Parameter, function: Function) -> bool:
    """Whether it is a function value, and anything is done with it but calling it outside closures."""
    if not isinstance(parameter.type, FunctionType):
        return False
    variable = s.Variable(parameter.name, parameter.type)
    uses: Counter[str] = Counter()
    for node in descendants(function):
        uses["all"] += node == variable
        uses["calls"] += isinstance(node, s.ValueCall) and node.callee == variable
        uses["captures"] += isinstance(node, s.Closure) and variable in descendants(node)
    return not function.body or uses["all"] > uses["calls"] or uses["captures"] > 0


def _generics(generics: Sequence[Generic]) -> str:
    listed = [each.name + (f": {' & '.join(each.bounds)}" if each.bounds else "") for each in generics]
    return f"<{', '.join(listed)}>" if listed else ""


def _where(generics: Sequence[Generic]) -> str:
    clauses = [f"{each.name} == {each.name}.TangentVector" for each in generics if each.own_tangent]
    clauses += [f"{each.name}.TangentVector == {each.tangent.name}" for each in generics if each.tangent]
    return f" where {', '.join(clauses)}" if clauses else ""


def _inherited(protocols: Sequence[str]) -> str:
    return f": {', '.join(map(print_name, protocols))}" if protocols else ""


def _members(members: Sequence[str], gap: bool = False) -> str:
    separator = "\n" * gap + f"\n{INDENT}"
    return f"{{\n{INDENT}{separator.join(members)}\n}}" if members else "{}"
