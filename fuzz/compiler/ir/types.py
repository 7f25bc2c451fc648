"""The IR's types. Each carries its own text, which is also its identity."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

# The caches of this compiler are bounded, so that a worker's memory stays flat. One program fits easily.
CACHE_SIZE = 4096


class Type:
    __slots__ = ("address_only", "dependent", "differentiable", "has_function", "parts", "text", "trivial")

    def __init__(
        self,
        text: str,
        parts: tuple[Type, ...] = (),
        *,
        trivial: bool = False,
        address_only: bool = False,
        differentiable: bool = False,
    ) -> None:
        self.text = text
        self.parts = parts
        self.trivial = trivial  # holds no counted reference, so it needs no copy or destroy
        self.address_only = address_only  # its size depends on a type parameter
        self.differentiable = differentiable
        self.dependent = False  # mentions a type parameter
        self.has_function = False
        for part in parts:
            self.dependent |= part.dependent
            self.has_function |= part.has_function

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Type) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return self.text

    def with_parts(self, parts: Sequence[Type]) -> Type:
        return self

    def descendants(self) -> Iterator[Type]:
        yield self
        for part in self.parts:
            yield from part.descendants()


F32 = Type("f32", trivial=True, differentiable=True)
F64 = Type("f64", trivial=True, differentiable=True)
INT = Type("int", trivial=True)
BOOL = Type("bool", trivial=True)
CONTEXT = Type("context")  # a loop context: it owns its entries and all that they hold
ENTRY = Type("entry", trivial=True)  # an unowned pointer to one entry of a loop context
SIMPLE_TYPES = {each.text: each for each in (F32, F64, INT, BOOL, CONTEXT, ENTRY)}


class Tracked(Type):
    __slots__ = ("scalar",)

    def __init__(self, scalar: Type) -> None:
        super().__init__(f"tracked<{scalar.text}>", differentiable=True)
        self.scalar = scalar


class Array(Type):
    __slots__ = ("element",)

    def __init__(self, element: Type) -> None:
        super().__init__(f"[{element.text}]", (element,), differentiable=element.differentiable)
        self.element = element

    def with_parts(self, parts: Sequence[Type]) -> Type:
        return Array(parts[0])


class Opaque(Type):
    """A type parameter, or its tangent type. All that is known of it comes from a witness table."""

    __slots__ = ("is_tangent", "name")

    def __init__(self, name: str, is_tangent: bool = False) -> None:
        super().__init__(f"${name}'" if is_tangent else f"${name}", address_only=True, differentiable=True)
        self.name = name
        self.is_tangent = is_tangent
        self.dependent = True


class Tuple(Type):
    """A tuple, or a struct if it has a name. The elements at the `constant` positions have no tangent."""

    __slots__ = ("arguments", "constant", "elements", "name")

    def __init__(
        self,
        elements: Sequence[Type],
        constant: frozenset[int] = frozenset(),
        name: str = "",
        arguments: Sequence[Type] = (),
    ) -> None:
        self.elements = tuple(elements)
        self.constant = constant
        self.name = name
        self.arguments = tuple(arguments)
        inside = ", ".join([f"const {e.text}" if i in constant else e.text for i, e in enumerate(elements)])
        super().__init__(
            f"struct {json.dumps(name)}{angled(arguments)}({inside})" if name else f"({inside})",
            self.elements + self.arguments,
            trivial=all(each.trivial for each in elements),
            address_only=any(each.address_only for each in elements),
            differentiable=any(e.differentiable and i not in constant for i, e in enumerate(elements)),
        )

    def with_parts(self, parts: Sequence[Type]) -> Type:
        count = len(self.elements)
        return Tuple(parts[:count], self.constant, self.name, parts[count:])


UNIT = Tuple(())


class Bundle(Tuple):
    """A differentiable function value: the original function, then its derivative functions."""

    __slots__ = ()

    def __init__(self, functions: Sequence[Type]) -> None:
        super().__init__(functions)
        self.text = f"bundle{self.text}"

    def with_parts(self, parts: Sequence[Type]) -> Type:
        return Bundle(parts)


class Enum(Type):
    """A branch trace: one case, with a payload, for each way into a block."""

    __slots__ = ("cases",)

    def __init__(self, cases: Sequence[Type]) -> None:
        super().__init__(
            f"enum({', '.join([case.text for case in cases])})",
            tuple(cases),
            trivial=all(case.trivial for case in cases),
            address_only=any(case.address_only for case in cases),
        )
        self.cases = tuple(as_tuple(case) for case in cases)

    def with_parts(self, parts: Sequence[Type]) -> Type:
        return Enum(parts)


class Witnessed(NamedTuple):
    """What an associated type is for one conforming type, in terms of that type's own parameters."""

    head: str
    generics: tuple[Type, ...]
    type: Type


class Associated(Type):
    """A type that depends on which type a type parameter stands for. Substitution looks it up."""

    __slots__ = ("table",)

    def __init__(self, subject: Type, table: Sequence[Witnessed]) -> None:
        rows = ", ".join(f"{json.dumps(row.head)}{angled(row.generics)}: {row.type}" for row in table)
        super().__init__(f"associated {subject.text} {{{rows}}}", (subject,), address_only=True)
        self.table = tuple(table)

    def with_parts(self, parts: Sequence[Type]) -> Type:
        if isinstance(parts[0], Opaque):
            return Associated(parts[0], self.table)
        name, arguments = head(parts[0])
        row = next(row for row in self.table if row.head == name)
        return substitute(row.type, dict(zip(type_names(row.generics), arguments, strict=True)))


class Slot(NamedTuple):
    """A parameter or result, with its convention. What is not owned is guaranteed by the caller."""

    type: Type
    owned: bool
    indirect: bool

    def __repr__(self) -> str:
        return f"{'@owned ' if self.owned else ''}{'@indirect ' if self.indirect else ''}{self.type.text}"


def natural_slot(type_: Type, owned: bool) -> Slot:
    return Slot(type_, owned, type_.address_only)


class Origin(NamedTuple):
    """The function, with its type arguments, that a closure is known to be made from."""

    function: str
    types: tuple[Type, ...]


class Signature(Type):
    """The type of a function, and of a closure. Calling a `callee_owned` closure consumes it."""

    __slots__ = ("callee_owned", "linear", "origin", "parameters", "results")

    def __init__(
        self,
        parameters: Sequence[Slot],
        results: Sequence[Slot],
        *,
        linear: bool = False,
        callee_owned: bool = False,
        origin: Origin | None = None,
    ) -> None:
        self.parameters = tuple(parameters)
        self.results = tuple(results)
        self.linear = linear
        self.callee_owned = callee_owned
        self.origin = origin
        head = f"{'linear' if linear else 'fn'}{' @callee_owned' if callee_owned else ''}"
        if origin:
            head += f" from @{json.dumps(origin.function)}{angled(origin.types)}"
        super().__init__(
            f"{head}({', '.join(map(repr, parameters))}) -> ({', '.join(map(repr, results))})",
            (*[slot.type for slot in self.parameters + self.results], *(origin.types if origin else ())),
        )
        self.has_function = True

    def with_parts(self, parts: Sequence[Type]) -> Type:
        # Conventions are kept: a function compiled for `$T` takes its argument by address at any type.
        old = self.parameters + self.results
        slots = [Slot(part, slot.owned, slot.indirect) for slot, part in zip(old, parts, strict=False)]
        count = len(self.parameters)
        origin = self.origin and Origin(self.origin.function, tuple(parts[len(old) :]))
        return Signature(
            slots[:count], slots[count:], linear=self.linear, callee_owned=self.callee_owned, origin=origin
        )

    def with_slots(self, parameters: Sequence[Slot], results: Sequence[Slot]) -> Signature:
        return Signature(
            parameters, results, linear=self.linear, callee_owned=self.callee_owned, origin=self.origin
        )

    def with_origin(self, origin: Origin | None) -> Signature:
        return Signature(
            self.parameters, self.results, linear=self.linear, callee_owned=self.callee_owned, origin=origin
        )


def angled(types: Sequence[Type]) -> str:
    return f"<{', '.join([each.text for each in types])}>" if types else ""


def as_tuple(type_: Type) -> Tuple:
    assert isinstance(type_, Tuple), type_
    return type_


def as_array(type_: Type) -> Array:
    assert isinstance(type_, Array), type_
    return type_


def as_signature(type_: Type) -> Signature:
    assert isinstance(type_, Signature), type_
    return type_


@lru_cache(CACHE_SIZE)
def tangent(type_: Type) -> Type:
    """An element with no derivative keeps its position, as the empty tuple. Substitution commutes with this."""
    match type_:
        case Bundle():
            return UNIT
        case Tuple():
            return Tuple([UNIT if i in type_.constant else tangent(e) for i, e in enumerate(type_.elements)])
        case Array():
            return Array(tangent(type_.element))
        case Opaque():
            return Opaque(type_.name, is_tangent=True)
    return type_ if type_.differentiable else UNIT


def substitute(type_: Type, bindings: Mapping[str, Type]) -> Type:
    return _substitute(type_, tuple(bindings.items())) if type_.dependent and bindings else type_


@lru_cache(CACHE_SIZE)
def _substitute(type_: Type, bindings: tuple[tuple[str, Type], ...]) -> Type:
    if isinstance(type_, Opaque):
        bound = dict(bindings).get(type_.name)
        return type_ if bound is None else tangent(bound) if type_.is_tangent else bound
    return type_.with_parts([_substitute(part, bindings) if part.dependent else part for part in type_.parts])


def signature_mapper(change: Callable[[Signature], Type], skip_bundles: bool = False) -> Callable[[Type], Type]:
    """A function that applies `change` to each signature within a type, innermost first."""
    done: dict[Type, Type] = {}

    def mapped(type_: Type) -> Type:
        if not type_.has_function or (skip_bundles and isinstance(type_, Bundle)):
            return type_
        if type_ not in done:
            rebuilt = type_.with_parts([mapped(part) for part in type_.parts])
            done[type_] = change(rebuilt) if isinstance(rebuilt, Signature) else rebuilt
        return done[type_]

    return mapped


def type_names(generics: Sequence[Type]) -> tuple[str, ...]:
    return tuple([each.name for each in generics if isinstance(each, Opaque)])


def type_parameters(*types: Type) -> tuple[str, ...]:
    names = {each.name for t in types if t.dependent for each in t.descendants() if isinstance(each, Opaque)}
    return tuple(sorted(names))


def head(type_: Type) -> tuple[str, tuple[Type, ...]]:
    """What a conformance is filed under, and the type arguments of its witnesses."""
    if isinstance(type_, Tuple) and type_.name:
        return f"struct {type_.name}", type_.arguments
    return type_.text, ()
