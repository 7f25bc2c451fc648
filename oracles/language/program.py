"""Declarations, and the program that holds them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import count

from oracles.language.syntax import Block, Located
from oracles.language.types import (
    ERROR_NAME,
    REALS,
    ArrayType,
    FunctionType,
    OptionalType,
    ScalarType,
    StructType,
    Throws,
    TrackedType,
    TupleType,
    Type,
    TypeParameter,
    VectorType,
    substitute,
)

INLINING = ("never", "__always")  # what `@inline` takes
SUBSCRIPT = "subscript"


@dataclass(frozen=True, slots=True)
class Generic:
    """A type parameter. Its bounds are the program's protocols, Differentiable, Comparable or FloatingPoint."""

    name: str
    bounds: tuple[str, ...]
    own_tangent: bool = False  # where T == T.TangentVector
    tangent: ScalarType | None = None  # where T.TangentVector == Double


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    type: Type
    label: str | None = None
    inout: bool = False
    outside_wrt: bool = False  # a `wrt:` leaves it out, so Swift makes another derivative where it is active


class FunctionKind(Enum):
    FREE = auto()
    METHOD = auto()  # the first parameter is `self`; it is `inout` if the method is mutating
    STATIC = auto()  # operators too: their name is their sign


class Accessor(Enum):
    """A method that is spelled as part of a property or, if it is named SUBSCRIPT, of a subscript."""

    GET = "get"
    SET = "set"  # it is mutating, and its last parameter is the new value


@dataclass(frozen=True, slots=True)
class Function(Located):
    """`key` is unique in the program; `name` is what the source says, and may be overloaded.

    `owner` is the type that a method or static function belongs to. If that is a generic struct, it is
    applied to its own parameters, and `generics` starts with those.
    """

    key: str
    name: str
    parameters: tuple[Parameter, ...]
    result: Type
    body: Block
    generics: tuple[Generic, ...] = ()
    kind: FunctionKind = FunctionKind.FREE
    owner: Type | None = None
    differentiable: bool = True  # whether it is marked @differentiable(reverse)
    throws: Throws | None = None
    inlining: str | None = None  # one of INLINING
    custom_derivative: bool = False  # it has one of the form that `derivatives` prints
    accessor: Accessor | None = None
    conditional: bool = False  # `@differentiable(reverse where ...)` states its bounds, if they can be left to that


class Access(Enum):
    """How a field is declared. It means the same in each way but the last."""

    STORED = auto()
    GET_AND_SET = auto()  # a computed property that stands for a stored one
    MODIFY = auto()  # the same, with `_modify`
    DID_SET = auto()
    WILL_SET = auto()
    WRAPPED = auto()
    KEEPS_OLD = auto()  # a `didSet` puts the old value in the field before it


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    type: Type
    mutable: bool = True
    no_derivative: bool = False
    access: Access = Access.STORED

    @property
    def stored_name(self) -> str:
        return f"stored_{self.name}" if self.access in (Access.GET_AND_SET, Access.MODIFY) else self.name


@dataclass(frozen=True, slots=True)
class Struct:
    """An instance of a class is changed only if nothing else refers to it, so it means what a struct does."""

    name: str
    fields: tuple[Field, ...]
    generics: tuple[Generic, ...] = ()
    differentiable: bool = True
    is_class: bool = False
    own_initializer: bool = False  # it spells out the memberwise one even if it need not

    def can_keep_old(self, position: int) -> bool:
        return position > 0 and self.fields[position - 1] == Field(
            self.fields[position - 1].name, self.fields[position].type
        )

    @property
    def has_wrapper(self) -> bool:
        return any(each.access is Access.WRAPPED for each in self.fields)

    @property
    def spells_initializer(self) -> bool:
        renames = any(each.stored_name != each.name for each in self.fields)
        return self.own_initializer or self.is_class or self.has_wrapper or renames

    def field(self, name: str) -> Field:
        return self.fields[self.position(name)]

    def position(self, field_name: str) -> int:
        return next(index for index, field in enumerate(self.fields) if field.name == field_name)


@dataclass(frozen=True, slots=True)
class Protocol:
    """Each requirement is a function with no body and no generics, owned by `types.SELF`."""

    name: str
    requirements: tuple[Function, ...]
    inherits: tuple[str, ...] = ("Differentiable",)


@dataclass(frozen=True, slots=True)
class Witness:
    """What implements a requirement: a function's key, or a primitive's name (`extension Double: Ring {}`)."""

    requirement: str
    implementation: str
    is_primitive: bool = False


@dataclass(frozen=True, slots=True)
class Conformance:
    """`type` is a scalar, a Tracked, or a struct applied to its own parameters.

    It has a witness for each of the protocol's own requirements: an inherited protocol has its own conformance.
    """

    type: Type
    protocol: str
    witnesses: tuple[Witness, ...]


@dataclass(frozen=True)
class Program:
    """`entry` is the key of a free function that is not generic and takes no function values.

    `storage` is one of `features.STORAGES`. It changes no meaning, and only a target that lowers arrays reads it.
    """

    functions: tuple[Function, ...]
    entry: str
    structs: tuple[Struct, ...] = ()
    protocols: tuple[Protocol, ...] = ()
    conformances: tuple[Conformance, ...] = ()
    storage: str | None = None

    @cached_property
    def function_by_key(self) -> dict[str, Function]:
        return {function.key: function for function in self.functions}

    @cached_property
    def requirement_by_key(self) -> dict[str, Function]:
        return {each.key: each for protocol in self.protocols for each in protocol.requirements}

    @cached_property
    def struct_by_name(self) -> dict[str, Struct]:
        return {struct.name: struct for struct in self.structs}

    @cached_property
    def can_throw(self) -> bool:
        return any(function.throws for function in self.functions)

    @cached_property
    def error_name(self) -> str:
        """Of the struct that the printer adds for `throw`."""
        taken = {each.name for each in self.structs} | {each.name for each in self.protocols}
        return next(name for length in count() if (name := ERROR_NAME + "_" * length) not in taken)

    @property
    def entry_function(self) -> Function:
        return self.function_by_key[self.entry]

    def is_class(self, type_: Type) -> bool:
        struct = self.struct_by_name.get(type_.name) if isinstance(type_, StructType) else None
        return struct is not None and struct.is_class

    def field_types(self, type_: StructType) -> tuple[Type, ...]:
        struct = self.struct_by_name[type_.name]
        bindings = bind(struct.generics, type_.arguments)
        return tuple(substitute(field.type, bindings) for field in struct.fields)

    def varying_fields(self, struct_name: str) -> tuple[bool, ...]:
        """For each field, whether it is part of the tangent. By Swift's design the others are constants."""
        struct = self.struct_by_name[struct_name]
        return tuple(
            struct.differentiable
            and field.mutable
            and not field.no_derivative
            and not isinstance(field.type, TupleType)
            and self.is_differentiable(field.type, struct.generics)
            for field in struct.fields
        )

    def is_differentiable(self, type_: Type, generics: Iterable[Generic] = ()) -> bool:
        """Whether a value can carry a derivative; a tuple can if one of its elements can."""
        match type_:
            case ScalarType():
                return type_ in REALS
            case TrackedType() | VectorType():
                return True
            case ArrayType(element) | OptionalType(element):
                return not isinstance(element, TupleType) and self.is_differentiable(element, generics)
            case TupleType(elements):
                return any(self.is_differentiable(each, generics) for each in elements)
            case StructType(name):
                return self.struct_by_name[name].differentiable
            case TypeParameter(name):
                bounds = next(generic.bounds for generic in generics if generic.name == name)
                return "Differentiable" in self.implied_bounds(bounds)
            case FunctionType():
                return False

    def implied_bounds(self, bounds: Iterable[str]) -> set[str]:
        """The bounds, with all that they inherit."""
        inherited = {protocol.name: protocol.inherits for protocol in self.protocols}
        inherited["FloatingPoint"] = ("Comparable",)
        implied: set[str] = set()
        pending = list(bounds)
        while pending:
            bound = pending.pop()
            if bound not in implied:
                implied.add(bound)
                pending.extend(inherited.get(bound, ()))
        return implied

    def witness(self, requirement: str, conforming: Type) -> Witness:
        """The implementation for a type that is no type parameter. A struct's arguments are its type arguments."""
        return self._witnesses[requirement, _head(conforming)]

    @cached_property
    def _witnesses(self) -> dict[tuple[str, Type], Witness]:
        return {
            (witness.requirement, _head(conformance.type)): witness
            for conformance in self.conformances
            for witness in conformance.witnesses
        }


def bind(generics: Iterable[Generic], arguments: Iterable[Type]) -> dict[str, Type]:
    return {generic.name: argument for generic, argument in zip(generics, arguments, strict=True)}


def _head(type_: Type) -> Type:
    return StructType(type_.name) if isinstance(type_, StructType) else type_
