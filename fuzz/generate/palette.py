"""Choosing types. Structs are declared when they are first chosen."""

from dataclasses import replace

from fuzz.generate.nodes import root
from fuzz.generate.protocols import CONFORMING, conform
from fuzz.generate.scope import Scope, T
from fuzz.generate.shapes import is_class, leaf_count
from oracles.language.program import Access, Field, Generic, Struct
from oracles.language.types import (
    BOOL,
    DOUBLE,
    FLOAT,
    INT,
    ArrayType,
    StructType,
    TrackedType,
    TupleType,
    Type,
)

GENERIC_STRUCT = "Box"
PLAIN = Generic(T.name, ("Differentiable",))
ORDERED = Generic(T.name, ("Differentiable", "Comparable"))
FLOATING = Generic(T.name, ("Differentiable", "FloatingPoint"), own_tangent=True)
OWN_TANGENT = Generic(T.name, ("Differentiable",), own_tangent=True)
PINNED = Generic(T.name, ("Differentiable",), tangent=DOUBLE)

# Each kind of type, with the feature that it needs.
_NUMBERS = {"real-type": None, "other-real-type": "float", "tracked-type": "tracked"}
_ELEMENTS = {**_NUMBERS, "struct-type": "struct"}
_DIFFERENTIABLE = {**_ELEMENTS, "array-type": "array", "generic-struct-type": "generic-struct"}
_ALL = {**_DIFFERENTIABLE, "tuple-type": "tuple"}
_IN_GENERIC_CODE = {kind: _ALL[kind] for kind in ("real-type", "array-type", "generic-struct-type", "tuple-type")}
_ACCESSES = {
    "stored-field": Access.STORED,
    "computed-field": Access.GET_AND_SET,
    "modify-field": Access.MODIFY,
    "did-set-field": Access.DID_SET,
    "will-set-field": Access.WILL_SET,
    "wrapped-field": Access.WRAPPED,
}


def any_type(scope: Scope) -> Type:
    """A type that carries a derivative. In generic code it is built from the type parameter."""
    return _pick(scope, _IN_GENERIC_CODE if scope.generic else _ALL)


def waiting_type(scope: Scope) -> Type:
    """Mostly the type of a variable that is still unread."""
    if scope.unread and scope.maybe("waiting-type"):
        return root(scope.choices.pick(scope.unread)).type
    return any_type(scope)


def differentiable_type(scope: Scope) -> Type:
    """One that conforms to Differentiable, which a tuple does not."""
    return T if scope.generic else _pick(scope, _DIFFERENTIABLE)


def element_type(scope: Scope) -> Type:
    return T if scope.generic else _pick(scope, {**_ELEMENTS, "nested-array-type": "nested-array"})


def _pick(scope: Scope, kinds: dict[str, str | None]) -> Type:
    real = scope.draft.real
    match scope.choose([kind for kind, feature in kinds.items() if not feature or scope.has(feature)]):
        case "other-real-type":
            return FLOAT if real is DOUBLE else DOUBLE
        case "tracked-type":
            return TrackedType(real)
        case "struct-type":
            return struct_type(scope)
        case "array-type":
            return ArrayType(element_type(scope))
        case "nested-array-type":
            return ArrayType(_pick(scope, _NUMBERS))
        case "tuple-type":
            return _tuple_type(scope)
        case "generic-struct-type":
            return generic_struct_type(scope)
    return scope.number


def _tuple_type(scope: Scope) -> TupleType:
    elements = [scope.number if scope.flip() else differentiable_type(scope) for _ in range(2)]
    if scope.maybe("triple"):
        elements.append(scope.number)
    labels = ("first", "second", "third")[: len(elements)] if scope.maybe("tuple-labels") else ()
    return TupleType(tuple(elements), labels)


def struct_type(scope: Scope) -> StructType:
    known = [StructType(name) for name in scope.draft.structs if name != GENERIC_STRUCT]
    if known and (len(known) == scope.bounds.structs or not scope.maybe("another-struct")):
        return scope.choices.pick(known)
    shapes = ["small-struct", "large-struct", *["small-tangent-struct"] * scope.has("no-derivative-field")]
    shape = scope.choose(shapes)
    large = scope.bounds.large_struct_fields
    varying = [_field_type(scope, known) for _ in range(1 + scope.maybe("second-field"))]
    if shape == "large-struct":
        varying += [scope.draft.real] * (large - len(varying))
    settings = large - 1 if shape == "small-tangent-struct" else 0
    return StructType(_declare_struct(scope, f"S{len(known) + 1}", varying, settings, ()))


def _field_type(scope: Scope, structs: list[StructType]) -> Type:
    if structs and scope.maybe("nested-struct"):
        return scope.choices.pick(structs)
    type_ = _pick(scope, _NUMBERS)
    return ArrayType(type_) if scope.has("array") and scope.maybe("array-field") else type_


def _declare_struct(
    scope: Scope, name: str, varying: list[Type], settings: int, generics: tuple[Generic, ...]
) -> str:
    """The first two of `varying` lead. The fields are shuffled, so that any kind may stand anywhere."""
    if scope.has("no-derivative-field") and scope.maybe("no-derivative-field"):
        settings += 1
    fields = [Field("abcdefgh"[index], type_) for index, type_ in enumerate(varying)]
    scope.draft.lead_fields[name] = tuple(field.name for field in fields[:2])
    for index in range(settings):
        type_ = scope.choices.pick((scope.draft.real, INT, BOOL))
        fields.append(Field(f"k{index + 1}", type_, no_derivative=True))
    shuffled = tuple(fields.pop(scope.choices.below(len(fields))) for _ in range(len(fields)))
    is_class = scope.has("class") and not (scope.draft.in_signature or generics) and scope.maybe("class")
    struct = Struct(name, shuffled, generics, is_class=is_class)
    scope.draft.structs[name] = _with_accessors(scope, struct) if scope.has("accessor") else struct
    return name


def _with_accessors(scope: Scope, struct: Struct) -> Struct:
    ways = [way for way in _ACCESSES if way != "wrapped-field" or not (struct.generics or struct.is_class)]
    fields = (
        each if each.no_derivative else replace(each, access=_ACCESSES[scope.choose(ways)])
        for each in struct.fields
    )
    struct = replace(struct, fields=tuple(fields))
    fitting = [at for at, each in enumerate(struct.fields) if not each.no_derivative and struct.can_keep_old(at)]
    if fitting and scope.maybe("field-keeps-old"):
        observed = struct.fields[scope.choices.pick(fitting)]
        changed = (replace(each, access=Access.KEEPS_OLD) if each is observed else each for each in struct.fields)
        struct = replace(struct, fields=tuple(changed))
    return replace(struct, own_initializer=not struct.spells_initializer and scope.maybe("own-initializer"))


def generic_struct_type(scope: Scope) -> Type:
    """The generic struct at some type; in generic code whose bounds do not admit that, the type parameter."""
    draft = scope.draft
    if draft.generic_struct is None:
        draft.generic_struct = (
            CONFORMING if scope.has("protocol") and scope.generic in (None, CONFORMING) else PLAIN
        )
        _declare_struct(scope, GENERIC_STRUCT, [T] * (1 + scope.maybe("second-field")), 0, (draft.generic_struct,))
    argument = type_argument(scope, draft.generic_struct)
    return T if argument is None else StructType(GENERIC_STRUCT, (argument,))


def type_argument(scope: Scope, generic: Generic, preferred: Type | None = None) -> Type | None:
    """A type that satisfies the bounds, with its conformance declared. Generic code passes its own T on."""
    chosen = preferred if preferred and satisfies(scope, preferred, generic) else element_type(scope)
    if not satisfies(scope, chosen, generic):
        if scope.generic:
            return None
        chosen = generic.tangent or scope.draft.real
    if generic is CONFORMING:
        conform(scope.draft, chosen)
    return chosen


def satisfies(scope: Scope, type_: Type, generic: Generic) -> bool:
    if type_ is T:
        return generic in (scope.generic, PLAIN) or (generic is ORDERED and scope.generic is FLOATING)
    if isinstance(type_, TrackedType):
        return generic not in (FLOATING, PINNED)
    if isinstance(type_, ArrayType):
        return generic is PLAIN
    if isinstance(type_, StructType):
        return generic is PLAIN or (
            generic is CONFORMING
            and scope.has("method")
            and not is_class(scope.draft, type_)
            and (not type_.arguments or scope.draft.generic_struct is CONFORMING)
            and leaf_count(scope.draft, type_) <= scope.bounds.conformer_leaves
        )
    return type_ in (FLOAT, DOUBLE) and generic.tangent in (None, type_)
