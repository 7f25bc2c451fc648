"""Collects a file's declarations, so that bodies can be checked in any order."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from lark import Token

from oracles.language.prelude import WRAPPED
from oracles.language.program import (
    Access,
    Conformance,
    Function,
    FunctionKind,
    Generic,
    Parameter,
    Program,
    Protocol,
    Struct,
)
from oracles.language.reading.attributes import Prefixes
from oracles.language.reading.members import access_of, accessor_functions, subscript_parameters, words_of
from oracles.language.reading.refusal import Node, RefusalError, Where, unsupported
from oracles.language.reading.typenames import Place, TypeNames
from oracles.language.rules import STANDARD_BOUNDS, same_head, types_closed_to
from oracles.language.spelling import is_operator, print_type
from oracles.language.syntax import Expression, Statement
from oracles.language.types import (
    REALS,
    SELF,
    VOID,
    ScalarType,
    StructType,
    TrackedType,
    Type,
    TypeParameter,
)

_OPTIONAL_CASES = ("none", "some")


@dataclass
class Stored:
    """A field, a parameter's default, or a global or static constant. Its value is checked on first use."""

    name: Token
    place: Place
    annotation: Type | None
    initializer: Node | None
    mutable: bool = False
    no_derivative: bool = False
    access: Access = Access.STORED
    value: Expression | None = None
    in_progress: bool = False


@dataclass
class Declared:
    """A function whose body is yet to be checked."""

    function: Function
    node: Node
    defaults: dict[int, Stored] = field(default_factory=dict)


@dataclass
class _Holder:
    """A struct, or an extension."""

    owner: Type
    bounds: tuple[str, ...]
    node: Node


class Declarations:
    """`outline` has the structs without their fields and the conformances without their witnesses."""

    def __init__(self, file: Node) -> None:
        self.types = TypeNames()
        self.functions: list[Declared] = []
        self.by_name: dict[str, list[Declared]] = defaultdict(list)
        self.fields: dict[str, list[Stored]] = {}
        self.initializers: dict[str, Node] = {}
        self.classes: set[str] = set()
        self.constants: dict[str, list[Stored]] = defaultdict(list)
        self.places: dict[object, Where] = {}  # of protocols and structs by name; of conformances by type
        # By identity. Holding each statement keeps its id from being used again.
        self.statement_places: dict[int, tuple[Statement, Token]] = {}
        self._key_counts: Counter[str] = Counter()

        items: dict[str, list[Node]] = defaultdict(list)
        for item in file.children:
            if item.data not in ("function", "struct", "protocol", "extension", "alias", "variables"):
                raise unsupported(item, "statements outside functions")
            if _is_error(item):
                self.types.errors.add(self.types.claim(item.children[2]))
            else:
                items[item.data].append(item)
        self._name_types(items)
        self.outline = Program((), "", protocols=tuple(map(self._protocol, items["protocol"])))
        holders = self._holders(items["struct"], items["extension"])
        self._outline_types(holders)
        for holder in holders:
            self._members(holder)
        for item in items["variables"]:
            self._variables(item, Place())
        for item in items["function"]:
            self._add(self._function(item, Place()))

    def generics_of(self, owner: Type) -> tuple[Generic, ...]:
        return self.types.struct_generics[owner.name] if isinstance(owner, StructType) else ()

    def members(self, owner: Type, name: str) -> list[Declared]:
        return [each for each in self.by_name.get(name, ()) if same_head(each.function.owner, owner)]

    def _name_types(self, items: dict[str, list[Node]]) -> None:
        for item in (*items["protocol"], *items["alias"], *items["struct"]):
            Prefixes(item.children[0])
            name = self.types.claim(item.children[2])
            self.places[name] = item.children[2]
            if item.data == "protocol":
                self.types.protocols.add(name)
            elif item.data == "alias":
                self.types.aliases[name] = item.children[-1]
            else:
                generics = self.types.generics(item.children[3])
                self.types.struct_generics[name] = self.types.constrained(generics, [item.children[5]])
                self.fields[name] = []
                if item.children[1] == "class":
                    if "final" not in Prefixes(item.children[0]):
                        raise unsupported(item.children[1], "classes that are not final")
                    self.classes.add(name)

    def _protocol(self, node: Node) -> Protocol:
        _, _, name, bounds, constraints, block = node.children
        # That Self is its own tangent changes no result, and the tree has no place for it.
        (own,) = self.types.constrained([Generic(SELF.name, self.types.bounds(bounds.children))], [constraints])
        place = Place(SELF, (Generic(SELF.name, (name.value,)),))
        requirements = []
        for member in block.children[1:]:
            if member.data != "function" or member.children[3].children or member.children[-1]:
                raise unsupported(member, "requirements other than plain functions and operators")
            if member.children[5].children:
                raise unsupported(member.children[5], "throwing requirements")
            requirements.append(replace(self._function(member, place, name.value).function, generics=()))
        return Protocol(name.value, tuple(requirements), own.bounds)

    def _holders(self, structs: list[Node], extensions: list[Node]) -> list[_Holder]:
        owners: list[tuple[Type, Node]] = [(self._own_type(node.children[2].value), node) for node in structs]
        owners += [(owner, node) for node in extensions for owner in self._extended(node)]
        holders = [_Holder(owner, self.types.bounds(node.children[-3].children), node) for owner, node in owners]
        for holder in holders:
            if isinstance(holder.owner, StructType) and holder.node.data == "extension":
                self._tighten(holder.owner.name, holder.node.children[-2], holders)
        return holders

    def _own_type(self, name: str) -> StructType:
        return StructType(name, tuple(TypeParameter(each.name) for each in self.types.struct_generics[name]))

    def _extended(self, extension: Node) -> Iterator[Type]:
        prefixes, _, target, _, clause, _ = extension.children
        Prefixes(prefixes)
        name = target.children[0]
        if (
            target.data != "named_type"
            or name in ("Array", "Optional")
            or name.value in (*self.types.protocols, *STANDARD_BOUNDS)
        ):
            raise unsupported(target, "extensions of protocols and arrays")
        type_ = self.types.named(name, target.children[1], Place())
        match type_, [constraint.children for constraint in clause.children[1:]]:
            case StructType(struct, ()), _:
                yield self._own_type(struct)
            case TrackedType(), [] if self.types.is_incomplete(type_):
                yield from map(TrackedType, REALS)
            case TrackedType(), [[_, "==", scalar]]:
                held = self.types.resolve(scalar, Place())
                yield from (TrackedType(each) for each in REALS if each == held)
            case ScalarType() | TrackedType(), []:
                yield type_
            case _:
                raise unsupported(target, "extensions of this kind")

    def _tighten(self, name: str, clause: Node, holders: list[_Holder]) -> None:
        """What an extension asks of the type parameters is asked of every use of the struct."""
        implied, before = self.outline.implied_bounds, self.types.struct_generics[name]
        after = self.types.struct_generics[name] = self.types.constrained(before, [clause])
        gained = [implied(new.bounds) - implied(old.bounds) for old, new in zip(before, after, strict=True)]
        if any("Differentiable" in bounds for bounds in gained) and any(
            holder.owner == self._own_type(name)
            and "Differentiable" in implied(holder.bounds)
            and not (holder.node.data == "extension" and holder.node.children[-2].children)
            for holder in holders
        ):  # the fields of that type would wrongly join the tangent
            raise unsupported(
                clause, "extensions that add Differentiable to a parameter of a differentiable struct"
            )

    def _outline_types(self, holders: list[_Holder]) -> None:
        bounds: dict[Type, set[str]] = defaultdict(set)
        for holder in holders:
            bounds[holder.owner] |= self.outline.implied_bounds(holder.bounds)
            self.places.setdefault(holder.owner, holder.node.children[2])
        structs = [
            Struct(name, (), generics, "Differentiable" in bounds[self._own_type(name)], name in self.classes)
            for name, generics in self.types.struct_generics.items()
        ]
        conformances = [
            Conformance(owner, protocol.name, ())
            for owner, names in bounds.items()
            for protocol in self.outline.protocols
            if protocol.name in names
        ]
        self.outline = replace(self.outline, structs=tuple(structs), conformances=tuple(conformances))

    def _members(self, holder: _Holder) -> None:
        place = Place(holder.owner, self.generics_of(holder.owner))
        for member in holder.node.children[-1].children[1:]:
            if member.data == "function":
                self._add(self._function(member, place))
            elif member.data == "variables" and member.children[2].children[-1]:
                self._property(member, place)
            elif member.data == "custom_subscript":
                prefixes, keyword, listed, result, block = member.children
                self._accessors(prefixes, keyword, subscript_parameters(listed), result, block, place)
            elif member.data == "init":
                name = getattr(holder.owner, "name", "")
                if holder.node.data != "struct" or self.initializers.setdefault(name, member) is not member:
                    raise unsupported(member.children[1], "initializers besides the memberwise one")
                Prefixes(member.children[0], ("@differentiable",))
            elif member.data == "variables":
                self._variables(member, place, may_be_field=holder.node.data == "struct")
            elif member.data in ("struct", "protocol", "alias"):
                raise unsupported(member, "nested types and typealiases")
            else:
                raise RefusalError(member, "expected a declaration")

    def _property(self, node: Node, place: Place) -> None:
        prefixes, _, binding, *others = node.children
        name, annotation, initializer, block = binding.children
        if others or initializer.children or not (isinstance(name, Token) and annotation.children):
            raise unsupported(block, "such properties")
        fields = self.fields.get(getattr(place.owner, "name", ""), [])
        access = access_of(name, fields[-1].name if fields else "", block)
        type_ = self.types.resolve(annotation.children[0], place)
        if access in (Access.DID_SET, Access.WILL_SET, Access.KEEPS_OLD) and not prefixes.children:
            fields.append(Stored(name, place, type_, None, True, access=access))
        elif access and fields and (fields[-1].name, fields[-1].annotation) == (f"stored_{name}", type_):
            fields[-1] = replace(fields[-1], name=name, access=access)
        else:
            self._accessors(prefixes, name, [], annotation, block, place)

    def _accessors(
        self, prefixes: Node, name: Token, indices: list[Node], typed: Node, block: Node, place: Place
    ) -> None:
        if not typed.children:
            raise RefusalError(name, "a subscript needs a type")
        for accessor, node in accessor_functions(prefixes, name, indices, typed.children[0], block):
            declared = self._function(node, place)
            self._add(replace(declared, function=replace(declared.function, accessor=accessor)))

    def _variables(self, node: Node, place: Place, may_be_field: bool = False) -> None:
        prefixes = Prefixes(node.children[0], ("static", "@noDerivative", "@differentiable", f"@{WRAPPED}"))
        access = Access.WRAPPED if f"@{WRAPPED}" in prefixes else Access.STORED
        mutable, bindings = node.children[1] == "var", node.children[2:]
        for pattern, annotation, initializer in typed_bindings(bindings):
            if not isinstance(pattern, Token):
                raise unsupported(pattern, "tuple patterns outside functions")
            type_ = self.types.resolve(annotation, place) if annotation else None
            stored = Stored(pattern, place, type_, initializer, mutable, "@noDerivative" in prefixes, access)
            if may_be_field and "static" not in prefixes and isinstance(place.owner, StructType):
                self.fields[place.owner.name].append(stored)
            elif mutable or initializer is None or (place.owner is not None and "static" not in prefixes):
                raise unsupported(pattern, "global and static variables", "use a `let` with a value")
            elif place.owner is not None and pattern in _OPTIONAL_CASES:
                raise unsupported(pattern, "static members named like the cases of Optional")
            elif any(other.place.owner == place.owner for other in self.constants[pattern.value]):
                raise RefusalError(pattern, f"'{pattern}' is declared twice")
            else:
                self.constants[pattern.value].append(stored)

    def _add(self, declared: Declared) -> None:
        function = declared.function
        if declared.node.children[-1] is None:
            raise RefusalError(declared.node.children[2], f"'{function.name}' has no body")
        if types := types_closed_to(function):
            raise unsupported(declared.node.children[2], f"new operators on {types}")
        if function.kind is FunctionKind.STATIC and function.name in _OPTIONAL_CASES:
            raise unsupported(declared.node.children[2], "static members named like the cases of Optional")
        self.functions.append(declared)
        self.by_name[function.name].append(declared)

    def _function(self, node: Node, outer: Place, owner_name: str = "") -> Declared:
        attributes, keyword, name, listed, parameter_list, effects, result, clause, _ = node.children
        prefixes = Prefixes(attributes, ("@differentiable", *(("static", "mutating") if outer.owner else ())))
        errors = [each for each in listed.children if words_of(each)[1:] == ["Error"]]
        listed = Node("generics", [each for each in listed.children if each not in errors[:1]])
        generics = outer.generics + self.types.generics(listed)
        if len({generic.name for generic in generics}) < len(generics):
            raise RefusalError(listed, "a type parameter is declared twice")
        generics = self.types.constrained(generics, [clause, *prefixes.constraints()])
        if generics[: len(outer.generics)] != outer.generics:
            raise unsupported(name, "`where` clauses on the type parameters of the enclosing type")
        place = Place(outer.owner, generics, errors[0].children[0].value if errors else None)
        kind = FunctionKind.FREE
        parameters: list[Parameter] = []
        if outer.owner is not None:
            kind = FunctionKind.STATIC if "static" in prefixes else FunctionKind.METHOD
            if kind is FunctionKind.METHOD:
                parameters.append(Parameter("self", outer.owner, inout="mutating" in prefixes))
        defaults = {}
        for each in parameter_list.children[1:]:
            parameters.append(self._parameter(each, place, is_operator(name.value)))
            if initializer := each.children[3].children:
                defaults[len(parameters) - 1] = Stored(each.children[0], place, parameters[-1].type, initializer[1])
        if is_operator(name.value) and (
            kind is FunctionKind.METHOD or len(parameters) != 2 - ("prefix" in prefixes)
        ):
            raise RefusalError(name, "an operator is static or free, with two parameters or, if prefix, one")
        owner_name = owner_name or (print_type(outer.owner).partition("<")[0] if outer.owner else "")
        function = Function(
            self._new_key(f"{owner_name}.{name}" if owner_name else name.value),
            name.value,
            tuple(parameters),
            self.types.resolve(result.children[0], place) if result.children else VOID,
            (),
            generics,
            kind,
            outer.owner,
            "@differentiable" in prefixes,
            self.types.throws(effects, place),
            prefixes.inlining(),
            conditional=any(each.children for each in prefixes.constraints()),
            line=keyword.line,
        )
        return Declared(function, node, defaults)

    def _parameter(self, node: Node, place: Place, of_operator: bool) -> Parameter:
        label, name, annotation, _ = node.children
        if not annotation.children:
            raise RefusalError(label, f"the parameter '{name or label}' needs a type")
        spelled = annotation.children[0]
        inout = spelled.data == "marked_type" and spelled.children[0] == "inout"
        type_ = self.types.resolve(spelled.children[1] if inout else spelled, place)
        return Parameter((name or label).value, type_, None if of_operator or label == "_" else label.value, inout)

    def _new_key(self, name: str) -> str:
        self._key_counts[name] += 1
        return name if self._key_counts[name] == 1 else f"{name}.{self._key_counts[name]}"


def _is_error(item: Node) -> bool:
    """Whether it is like `struct Oops: Error {}`. Every `catch` takes all errors, so the tree has just one."""
    if item.data != "struct" or item.children[1] == "class":
        return False
    _, _, _, generics, bounds, _, block = item.children
    return [each.children[0] for each in bounds.children] == ["Error"] and not (
        generics.children or block.children[1:]
    )


def typed_bindings(bindings: list[Node]) -> list[tuple[Token | Node, Node | None, Node | None]]:
    """Each pattern with its annotation and value. In `var a, b: Double` the annotation is a's too."""
    typed = []
    shared = None
    for binding in reversed(bindings):
        pattern, annotation, initializer, accessors = binding.children
        if accessors:
            raise unsupported(accessors, "computed variables and observers outside types")
        own = annotation.children[0] if annotation.children else None
        value = initializer.children[1] if initializer.children else None
        shared = None if value else own or shared
        typed.append((pattern, own or shared, value))
    return typed[::-1]
