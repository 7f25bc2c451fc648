"""Checks that a typed tree is a valid program."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from graphlib import CycleError, TopologicalSorter

from oracles.language.derivatives import can_have_derivative
from oracles.language.primitives import PRIMITIVES
from oracles.language.program import (
    SUBSCRIPT,
    Access,
    Accessor,
    Conformance,
    Function,
    FunctionKind,
    Generic,
    Program,
    Struct,
    Witness,
)
from oracles.language.rules import STANDARD_BOUNDS, Rules, signature_of, types_closed_to
from oracles.language.spelling import is_operator, print_type
from oracles.language.types import (
    SELF,
    VOID,
    FunctionType,
    OptionalType,
    StructType,
    Throws,
    TrackedType,
    TypeParameter,
    VectorType,
    component_types,
    parameters_in,
    substitute,
)
from oracles.language.validate_expressions import InvalidProgramError, TypeValidator, require
from oracles.language.validate_statements import BodyValidator

__all__ = ["InvalidProgramError", "implements", "is_valid", "validate"]

# Swift declares only these as prefix operators too.
_OPERAND_COUNTS = {"!": (1,), "+": (1, 2), "-": (1, 2)}


def is_valid(program: Program) -> bool:
    try:
        validate(program)
    except InvalidProgramError:
        return False
    return True


def validate(program: Program) -> None:
    """Raise InvalidProgramError unless the program is valid.

    That covers types, scopes, unique names, mutability, definite assignment, returns, jumps and exclusive
    access. It does not cover what Swift refuses only on active values, such as `abs` or `a[i] = v`.
    """
    requirements = [each for protocol in program.protocols for each in protocol.requirements]
    _require_distinct((each.key for each in (*program.functions, *requirements)), "the key")
    type_names = [each.name for each in program.structs] + [each.name for each in program.protocols]
    _require_distinct(type_names, "the type")
    bounds = {*STANDARD_BOUNDS, *(protocol.name for protocol in program.protocols)}
    for protocol in program.protocols:
        require(
            bounds.issuperset(protocol.inherits), f"{protocol.name} inherits from an unknown protocol", protocol
        )
        require(protocol.name not in program.implied_bounds(protocol.inherits), "circular inheritance", protocol)
        for requirement in protocol.requirements:
            _check_signature(requirement, TypeValidator(program, (Generic(SELF.name, (protocol.name,)),)))
    signatures: set[Hashable] = set()
    declarations: list[Struct | Function] = [*program.structs, *program.functions]
    for declared in declarations:
        try:
            _require_distinct((generic.name for generic in declared.generics), "the type parameter")
            require(all(bounds.issuperset(each.bounds) for each in declared.generics), "a bound is unknown")
            if isinstance(declared, Struct):
                _check_struct(declared, program)
            else:
                _check_function(declared, program, signatures)
        except InvalidProgramError as error:
            error.culprit = error.culprit or declared
            raise
    _check_containment(program)
    _require_distinct((f"{print_type(each.type)}: {each.protocol}" for each in program.conformances), "conformance")
    for conformance in program.conformances:
        _check_conformance(conformance, program)
    _check_entry(program)


def implements(witness: Witness, requirement: Function, conformance: Conformance, program: Program) -> bool:
    conforming = conformance.type
    if witness.is_primitive:
        primitive = PRIMITIVES[witness.implementation]
        result = Rules(program).result_of(primitive.name, conforming)
        return (
            requirement.name == ("squareRoot" if primitive.name == "sqrt" else primitive.spelling)
            and [(each.type, each.inout) for each in requirement.parameters] == [(SELF, False)] * primitive.arity
            and substitute(requirement.result, {SELF.name: conforming}) == result
        )
    function = program.function_by_key.get(witness.implementation)
    return (
        function is not None
        and not (function.throws or function.accessor)
        and signature_of(function) == signature_of(requirement, conforming)
        and {generic.name for generic in function.generics} == parameters_in(conforming)
        and (is_operator(function.name) or (function.owner, function.kind) == (conforming, requirement.kind))
    )


def _require_distinct(names: Iterable[str], what: str) -> None:
    seen: set[str] = set()
    for name in names:
        require(name not in seen, f"{what} '{name}' is declared twice")
        seen.add(name)


def _check_struct(struct: Struct, program: Program) -> None:
    _require_distinct((field.name for field in struct.fields), "the field")
    validator = TypeValidator(program, struct.generics)
    for field in struct.fields:
        validator.check_type(field.type)
    for field, varies in zip(struct.fields, program.varying_fields(struct.name), strict=True):
        require(
            varies or field.access is Access.STORED,
            "accessors and wrappers of fields that have no derivative are not supported",
        )
    require(
        all(struct.can_keep_old(at) for at, each in enumerate(struct.fields) if each.access is Access.KEEPS_OLD),
        "observers that write to anything but a plain field of their own type are not supported",
    )
    is_plain = not (struct.generics or struct.is_class)
    require(is_plain or not struct.has_wrapper, "property wrappers in classes and generic types are not supported")


def _check_accessor(function: Function) -> None:
    receiver, *others = function.parameters
    is_setter = function.accessor is Accessor.SET
    is_subscript = len(others) > is_setter
    require(
        receiver.inout == is_setter == (function.result == VOID)
        and len(others) >= is_setter
        and is_subscript == (function.name == SUBSCRIPT)
        and not (function.throws or any(each.inout or isinstance(each.type, FunctionType) for each in others)),
        "such properties and subscripts are not supported",
    )


def _check_containment(program: Program) -> None:
    contained = {
        struct.name: [
            part.name
            for field in struct.fields
            for part in component_types(field.type)
            if isinstance(part, StructType)
        ]
        for struct in program.structs
    }
    try:
        TopologicalSorter(contained).prepare()
    except CycleError as cycle:
        culprit = program.struct_by_name[cycle.args[1][0]]
        raise InvalidProgramError("structs that contain themselves are not supported", culprit) from None


def _check_signature(function: Function, validator: TypeValidator) -> None:
    _require_distinct((parameter.name for parameter in function.parameters), "the parameter")
    types = [function.result, *(parameter.type for parameter in function.parameters)]
    types += [function.owner] if function.owner else []
    for type_ in types:
        validator.check_type(type_)
    if function.generics:
        mentioned = set().union(*map(parameters_in, types))
        require(len(mentioned) == len(function.generics), "a type parameter is not used in the signature")
    require((function.owner is None) == (function.kind is FunctionKind.FREE), "only a free function has no owner")
    receiver = [(each.name, each.type) for each in function.parameters[:1]]
    is_method = function.kind is FunctionKind.METHOD
    require((receiver == [("self", function.owner)]) == is_method, "only a method starts with `self`")


def _check_function(function: Function, program: Program, signatures: set[Hashable]) -> None:
    validator = BodyValidator(program, function)
    _check_signature(function, validator)
    if isinstance(function.owner, StructType):
        generics = program.struct_by_name[function.owner.name].generics
        require(
            function.owner.arguments == tuple(TypeParameter(each.name) for each in generics)
            and function.generics[: len(generics)] == generics,
            "a method's type parameters must start with those of its struct",
        )
    if is_operator(function.name):
        fits = len(function.parameters) in _OPERAND_COUNTS.get(function.name, (2,))
        is_open = function.kind is not FunctionKind.METHOD and not types_closed_to(function)
        require(fits and is_open, "such operators are not supported")
    if function.accessor:
        require(function.kind is FunctionKind.METHOD, "static properties and subscripts are not supported")
        _check_accessor(function)
    is_mutating = function.kind is FunctionKind.METHOD and function.parameters[0].inout
    require(
        not (is_mutating and program.is_class(function.parameters[0].type)), "setters of classes are not supported"
    )
    errors = [
        each.type.error for each in function.parameters if isinstance(each.type, FunctionType) and each.type.throws
    ]
    require(
        (Throws.GENERIC in errors) == (function.throws is Throws.GENERIC), "such generic errors are not supported"
    )
    signature = (function.owner, function.kind, function.generics, signature_of(function))
    require(signature not in signatures, f"the function '{function.name}' is declared twice")
    signatures.add(signature)
    is_derivable = not function.custom_derivative or can_have_derivative(function, program)
    require(is_derivable, "custom derivatives of such functions are not supported")
    validator.check_body()


def _check_conformance(conformance: Conformance, program: Program) -> None:
    type_, name = conformance.type, conformance.protocol
    protocol = next((each for each in program.protocols if each.name == name), None)
    if protocol is None or (isinstance(type_, StructType) and type_.name not in program.struct_by_name):
        raise InvalidProgramError(f"the conformance of {print_type(type_)} to {name} names an unknown type")
    fails = f"{print_type(type_)} does not conform to {name}"
    for inherited in protocol.inherits:
        require(Rules(program).conforms(type_, inherited), f"{fails}: it is not {inherited}", conformance)
    witnesses = {witness.requirement: witness for witness in conformance.witnesses}
    for requirement in protocol.requirements:
        witness = witnesses.pop(requirement.key, None)
        is_met = witness is not None and implements(witness, requirement, conformance, program)
        require(is_met, f"{fails}: nothing implements '{requirement.name}'", conformance)
    require(not witnesses, f"{fails}: a witness has no requirement", conformance)
    if isinstance(type_, TrackedType) and not all(each.is_primitive for each in conformance.witnesses):
        kinds = sum(isinstance(each.type, TrackedType) and each.protocol == name for each in program.conformances)
        require(kinds == 1, f"only one kind of Tracked can conform to {name} with its own methods", conformance)


def _check_entry(program: Program) -> None:
    require(program.entry in program.function_by_key, "the entry is missing")
    entry = program.entry_function
    require(entry.kind is FunctionKind.FREE, "an entry that is a method is not supported", entry)
    require(not entry.generics, "a generic entry is not supported; call it from one that is not", entry)
    require(not entry.throws, "an entry that throws is not supported; call it from one that does not", entry)
    is_whole = not any(each.outside_wrt for each in entry.parameters)
    require(
        is_whole, "on an entry, `wrt:` clauses that leave out a differentiable parameter are not supported", entry
    )
    pending = [entry.result, *(parameter.type for parameter in entry.parameters)]
    while pending:
        for part in component_types(pending.pop()):
            require(not isinstance(part, FunctionType), "an entry cannot take or return function values", entry)
            require(
                not isinstance(part, OptionalType), "Optionals in an entry's signature are not supported", entry
            )
            is_opaque = isinstance(part, VectorType) or program.is_class(part)
            require(not is_opaque, "vectors and classes in an entry's signature are not supported", entry)
            if isinstance(part, StructType):
                pending += program.field_types(part)
