"""Canonical names, so that programs which differ only in names are one text. Labels of arguments and tuples go."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, count
from typing import Any

from fuzz.reduce.editing import POINTS, renamed_variable, transform
from oracles.language import syntax as s
from oracles.language.program import SUBSCRIPT, Conformance, Function, Generic, Parameter, Program, Protocol, Struct
from oracles.language.spelling import is_operator
from oracles.language.types import StructType, TupleType, TypeParameter
from oracles.language.walk import declared_names, descendants


def _names(letters: str) -> Iterator[str]:
    """The letters, then the first of them with numbers. No two kinds of thing share a letter."""
    return chain(letters, (f"{letters[0]}{number}" for number in count(len(letters) + 1)))


def _assign(old: Iterable[str], letters: str) -> dict[str, str]:
    return dict(zip(dict.fromkeys(old), _names(letters), strict=False))


def with_canonical_names(draft: Program) -> Program:
    namer = _Namer(draft)
    return Program(
        tuple(map(namer.declaration, draft.functions)),
        draft.entry,
        tuple(map(namer.declaration, draft.structs)),
        tuple(map(namer.protocol, draft.protocols)),
        tuple(map(namer.conformance, draft.conformances)),
        draft.storage,
    )


class _Namer:
    def __init__(self, draft: Program) -> None:
        self._draft = draft
        self._structs = _assign((each.name for each in draft.structs), "S")
        self._protocols = _assign((each.name for each in draft.protocols), "PQ")
        self._fields = {each.name: _assign((field.name for field in each.fields), "uvw") for each in draft.structs}
        self._functions = _function_names(draft)
        # These three are of the declaration at hand.
        self._generics: dict[str, str] = {}
        self._variables: dict[str, str] = {}
        self._labels: dict[str, str] = {}

    def declaration(self, declared: Any) -> Any:
        self._generics = _assign((each.name for each in declared.generics), "TU")
        if isinstance(declared, Function):
            nodes = list(descendants(declared))
            counters = _assign(
                (name for node in nodes if type(node) is s.For for name in declared_names(node)), "ijk"
            )
            others = (name for node in nodes for name in declared_names(node) if name not in counters)
            parameters = (each.name for each in declared.parameters if each.name != "self")
            self._variables = _assign(parameters, "xyz") | counters | _assign(others, "abcd")
            jumps = (node.label for node in nodes if isinstance(node, s.Break | s.Continue))
            self._labels = _assign(filter(None, jumps), "L")
        return transform(declared, self._rename)

    def protocol(self, protocol: Protocol) -> Protocol:
        requirements = tuple(map(self.declaration, protocol.requirements))
        return Protocol(self._protocols[protocol.name], requirements, self._bounds(protocol.inherits))

    def conformance(self, conformance: Conformance) -> Conformance:
        type_ = conformance.type
        generics = self._draft.struct_by_name[type_.name].generics if isinstance(type_, StructType) else ()
        self._generics = _assign((each.name for each in generics), "TU")
        return Conformance(
            transform(type_, self._rename), self._protocols[conformance.protocol], conformance.witnesses
        )

    def _bounds(self, bounds: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(self._protocols.get(each, each) for each in bounds))

    def _rename(self, old: Any, new: Any) -> Any:
        match new:
            case StructType(name) if self._structs[name] != name:
                return replace(new, name=self._structs[name])
            case TypeParameter(name) if self._generics.get(name, name) != name:
                return TypeParameter(self._generics[name])
            case TupleType(elements, labels) if labels:
                return TupleType(elements)
            case s.Chain(_, name):
                wrapped = getattr(old.value.type, "wrapped", None)
                return replace(new, name=self._fields.get(getattr(wrapped, "name", ""), {}).get(name, name))
            case s.Member(_, name):
                return replace(new, name=self._fields.get(getattr(old.base.type, "name", ""), {}).get(name, name))
            case Generic(name, bounds):
                return replace(new, name=self._generics[name], bounds=self._bounds(bounds))
            case Parameter(name):
                return replace(new, name=self._variables.get(name, name), label=None)
            case Function(key, name):
                return replace(new, name=self._functions.get(key, name))
            case Struct(name, fields):
                fields = tuple(replace(each, name=self._fields[name][each.name]) for each in fields)
                return replace(new, name=self._structs[name], fields=fields)
            case s.For() | s.While() | s.Repeat() | s.Break() | s.Continue() if new.label:
                new = replace(new, label=self._labels.get(new.label))
        return renamed_variable(new, self._variables)


def _function_names(draft: Program) -> dict[str, str]:
    """By key. A witness keeps the name of its requirement, and what Swift itself implements keeps its own."""
    witnesses = [each for conformance in draft.conformances for each in conformance.witnesses]
    built_in = {draft.requirement_by_key[each.requirement].name for each in witnesses if each.is_primitive}
    required = _assign((each.name for each in draft.requirement_by_key.values()), "r")
    shared = [*draft.requirement_by_key.values()]
    shared += [draft.function_by_key[each.implementation] for each in witnesses if not each.is_primitive]
    names = {each.key: each.name if each.name in built_in else required[each.name] for each in shared}
    own = [each for each in reversed(draft.functions) if each.key not in (*names, draft.entry, POINTS)]
    names |= _assign((each.key for each in own if each.owner is None), "gh")
    names |= _assign((each.key for each in own if each.owner is not None), "m")
    operators = {
        each.key: each.name
        for each in (*shared, *own)
        if is_operator(each.name) or (each.accessor and each.name == SUBSCRIPT)
    }
    return names | operators | {draft.entry: "f"}
