"""Reads how to call a foreign file's entry, and the points to run it at."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from fuzz.targets.swift.entry import Entry
from fuzz.targets.swift.foreign.choosing import ON_MAIN_ACTOR, WRAPPER_ADVICE, Candidate, UncallableError, obstacle
from fuzz.targets.swift.foreign.outline import FunctionText, Outline, ParameterText
from fuzz.targets.swift.foreign.signatures import Types
from fuzz.targets.swift.source_text import closing, split_commas
from oracles.language.case import ForeignCase
from oracles.language.errors import SourceError
from oracles.language.program import Function, FunctionKind, Parameter, Program
from oracles.language.spelling import labelled, print_name

# The range of the real numbers, and the Int, of each default point. The first is in nearly every domain.
_DEFAULT_POINTS = (((0.2, 0.9), 2), ((1.1, 2.4), 3), ((-1.9, -0.2), 1))
_DIGITS = 3
_MOST_OWN_POINTS = 8
_FORWARDER = "gradsmithEntry"


@dataclass(frozen=True, slots=True)
class ForeignEntry:
    entry: Entry
    points: list[list[str]]  # Swift expressions, by point and parameter
    line: int
    title: str
    shown: list[str]  # the points in a note, unless `// at:` lines state them


def read_entry(case: ForeignCase, outline: Outline, candidate: Candidate) -> list[ForeignEntry]:
    """The entry with each set of points that is worth a try, the best first. Raises SourceError."""

    def refuse(what: str) -> UncallableError:
        return UncallableError(case.path, candidate.line, 1, f"the entry, {candidate.title}, {what}")

    if not (function := candidate.function):
        raise refuse(f"has a type that swiftc does not tell; {WRAPPER_ADVICE}")
    if hindrance := obstacle(function, outline):
        raise refuse(f"{hindrance}; {WRAPPER_ADVICE} that calls it, and name that in `// entry:`")
    is_method = function.owner is not None and not re.search(r"\b(static|class)\b", function.prefix)
    receiver = [
        ParameterText(None, "self", "inout " * ("mutating" in function.prefix.split()) + "Self")
    ] * is_method
    declared = [*receiver, *function.parameters]
    varying = _varying(function, declared, is_method)

    types = Types(outline)
    bindings = {"Self": function.owner or "Self"}
    stated = [list(split_commas(point)) for point in case.points]
    if stated and len(stated[0]) < len(declared):
        declared = [each for each in declared if not each.has_default]
    elif not stated:
        declared = [each for each in declared if not each.has_default or re.search("Double|Float", each.type)]
    parameters = tuple(
        Parameter(each.name, types.read(each.type, bindings), each.label, each.type.startswith("inout "))
        for each in declared
    )
    kind = FunctionKind.METHOD if is_method else FunctionKind.STATIC if function.owner else FunctionKind.FREE
    owner = types.read(function.owner) if function.owner else None
    forwarder = _forwarder(function, declared[is_method:], outline)
    name = _FORWARDER if forwarder else function.name
    header = Function("entry", name, parameters, types.read(function.result, bindings), (), (), kind, owner)
    entry = Entry(
        Program((header,), header.key, tuple(types.structs.values())),
        throws="throws" in function.effects,
        constants=frozenset(at for at, each in enumerate(declared) if each not in varying),
        declarations=forwarder or candidate.declarations,
    )
    if not (entry.inputs and entry.outputs):
        raise refuse(f"has no differentiable {'result' if entry.inputs else 'parameter'}; {WRAPPER_ADVICE}")
    if stated:
        points = [_checked_point(case, number, point, parameters) for number, point in enumerate(stated)]
        return [ForeignEntry(entry, points, candidate.line, candidate.title, [])]
    own = [(each.shown, list(each.expressions)) for each in candidate.points[:_MOST_OWN_POINTS]]
    made_up = [(", ".join(point), point) for point in _default_points(parameters, types)]
    if not (own or made_up):
        raise refuse("has a parameter that gradsmith cannot make up; add an `// at:` line with its arguments")
    choices = [own + made_up, own[:1] + made_up, made_up, own]
    return [
        ForeignEntry(
            entry, [point for _, point in each], candidate.line, candidate.title, [text for text, _ in each]
        )
        for at, each in enumerate(choices)
        if each and each not in choices[:at]
    ]


def line_of_point(case: ForeignCase, number: int) -> int:
    lines = [at for at, text in enumerate(case.source.split("\n"), start=1) if re.match(r"\W*//\s*at\s*:", text)]
    return lines[number] if number < len(lines) else 1


def _forwarder(function: FunctionText, parameters: Sequence[ParameterText], outline: Outline) -> str:
    """A function that we may call, for one that is private to its type or may be bound to the main actor."""
    modifiers = re.findall(r"@?\w+", function.prefix)
    isolated = "@MainActor" in (outline.code if function.owner else modifiers)
    if not (isolated or (function.owner and "private" in modifiers)):
        return ""
    kind = "static " if {"static", "class"} & set(modifiers) else "mutating " * ("mutating" in modifiers)
    listed = ", ".join(f"{each.label or '_'} x{at}: {each.type}" for at, each in enumerate(parameters))
    passed = (
        labelled(each.label, "&" * each.type.startswith("inout ") + f"x{at}") for at, each in enumerate(parameters)
    )
    throws = "throws" in function.effects
    text = (
        f"{ON_MAIN_ACTOR * isolated}fileprivate {kind}func {_FORWARDER}({listed}) {'throws ' * throws}"
        f"-> {function.result} {{ {'try ' * throws}{print_name(function.name)}({', '.join(passed)}) }}"
    )
    return f"extension {function.owner} {{\n{text}\n}}" if function.owner else text


def _varying(function: FunctionText, declared: Sequence[ParameterText], is_method: bool) -> list[ParameterText]:
    """The parameters in the widest of its `wrt:` lists. An attribute without one means all."""
    choices = []
    for attribute in re.finditer(r"@differentiable\s*\(", function.prefix):
        inside = function.prefix[attribute.end() : closing(function.prefix, attribute.end() - 1)]
        names = re.findall(r"\w+", re.split(r"\bwhere\b", inside)[0].partition("wrt")[2])
        choices.append([
            each
            for position, each in enumerate(declared, start=-is_method)
            if not names or each.name in names or str(position) in names
        ])  # fmt: skip
    return max(choices, key=len, default=list(declared))


def _checked_point(case: ForeignCase, number: int, point: list[str], parameters: Sequence[Parameter]) -> list[str]:
    if len(point) != len(parameters):
        names = ", ".join(each.name for each in parameters)
        message = (
            f"this `// at:` line has {len(point)} values; give one for each of the entry's parameters: {names}"
        )
        raise SourceError(case.path, line_of_point(case, number), 1, message)
    return [re.sub(r"^\w+\s*:\s*", "", text) for text in point]


def _default_points(parameters: Sequence[Parameter], types: Types) -> Iterator[list[str]]:
    for number, ((low, high), whole) in enumerate(_DEFAULT_POINTS):
        reals = _reals(Random(number), low, high)
        point = [types.example(each.type, reals, whole) for each in parameters]
        if None not in point:
            yield [text for text in point if text]


def _reals(random: Random, low: float, high: float) -> Iterator[float]:
    while True:
        yield round(random.uniform(low, high), _DIGITS)
