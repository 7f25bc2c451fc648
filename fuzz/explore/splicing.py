"""Puts one program inside another, as a callee whose result counts."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fuzz.generate.choices import Choices
from fuzz.generate.nodes import convert, is_numeric, operate
from fuzz.reduce.editing import declared_by, fresh_names, transform
from fuzz.reduce.stand_ins import StandIns
from fuzz.triage.rewrites.control import runs_with_its_statement
from fuzz.triage.sites import Site
from oracles.language import syntax as s
from oracles.language.program import Conformance, Function, Generic, Program, Protocol, Struct, Witness
from oracles.language.spelling import is_operator
from oracles.language.types import StructType


def variables_at(site: Site) -> list[s.Variable]:
    """Those with a value that its own function or closure declares before it, the newest first."""
    found: list[s.Variable] = []
    for inner in site.and_around():
        if inner.is_statement and inner.parent:
            block = inner.parent.named(inner.field)
            earlier = (each.node for each in reversed(block[: block.index(inner)]))
            found += [
                variable for each in earlier if getattr(each, "value", True) for variable in declared_by(each)
            ]
        if isinstance(inner.node, s.Closure) and inner is not site:
            return found + list(map(s.Variable, inner.node.parameters, inner.node.type.parameters))
    return found + [s.Variable(each.name, each.type) for each in site.function.parameters]


def is_number_read(site: Site) -> bool:
    return isinstance(site.node, s.Expression) and is_numeric(site.node.type) and runs_with_its_statement(site)


def spliced(site: Site, guest: Program, choices: Choices) -> Iterator[Program]:
    """The guest's entry is called on the variables at hand, and its numbers are added to the site's."""
    guest = _renamed(guest, f"g{len(site.program.functions)}")
    entry, fresh = guest.entry_function, fresh_names(site.program)
    stand_ins = StandIns(guest := replace(guest, structs=(*site.program.structs, *guest.structs)))
    at_hand = variables_at(site)
    arguments = [
        s.Declare(
            next(fresh),
            each.type,
            each.inout,
            stand_ins.make(each.type, at_hand[choices.below(len(at_hand) + 1) :]),
        )
        for each in entry.parameters
    ]
    call = s.Call(entry.key, (), tuple(declared_by(each)[0] for each in arguments), entry.result)
    result = s.Declare(next(fresh), entry.result, False, call)
    outputs = [
        each
        for declared in (result, *(each for each in arguments if each.mutable))
        for each in declared_by(declared)
    ]
    total = site.node
    for number in (each for output in outputs for each in _numbers(output, stand_ins)):
        total = operate("add", total, convert(number, total.type))
    host = site.replaced(total, before=(*arguments, result))
    yield replace(
        host,
        functions=(*guest.functions, *host.functions),
        structs=guest.structs,
        protocols=(*host.protocols, *guest.protocols),
        conformances=(*host.conformances, *guest.conformances),
    )


def _numbers(value: s.Expression, stand_ins: StandIns) -> list[s.Expression]:
    """Two at most, so that the sum stays quick to type-check."""
    if is_numeric(value.type):
        return [value]
    return [each for part in stand_ins.parts(value) for each in _numbers(part, stand_ins)][:2]


def _renamed(program: Program, suffix: str) -> Program:
    protocols = {each.name for each in program.protocols}

    def bounds(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name + suffix * (name in protocols) for name in names)

    def change(_: object, new: Any) -> object:
        match new:
            case Function(key, name):
                is_free = not (new.owner or is_operator(name))
                return replace(new, key=key + suffix, name=name + suffix * is_free)
            case s.Call(key) | s.FunctionReference(key):
                return replace(new, function=key + suffix)
            case s.RequirementCall(key):
                return replace(new, requirement=key + suffix)
            case Witness(key, implementation, is_primitive):
                return Witness(key + suffix, implementation + suffix * (not is_primitive), is_primitive)
            case Struct(name) | StructType(name):
                return replace(new, name=name + suffix)
            case Protocol(name, requirements, inherits):
                return Protocol(name + suffix, requirements, bounds(inherits))
            case Conformance(_, name):
                return replace(new, protocol=name + suffix)
            case Generic():
                return replace(new, bounds=bounds(new.bounds))
        return new

    return replace(transform(program, change), entry=program.entry + suffix)
