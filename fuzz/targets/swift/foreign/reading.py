"""Finds a foreign file's entry, and the points to run it at."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from fuzz.targets.swift.entry import Entry
from fuzz.targets.swift.foreign.outline import FunctionText, Outline, ParameterText
from fuzz.targets.swift.foreign.signatures import Types
from fuzz.targets.swift.source_text import closing, split_commas
from oracles.language.case import ForeignCase
from oracles.language.errors import SourceError
from oracles.language.program import Function, FunctionKind, Parameter, Program

WRAPPER_ADVICE = "add a top-level `@differentiable(reverse) func` of Double, Float, array or struct parameters"

# The range of the real numbers, and the Int, of each default point. The first is in nearly every domain.
_DEFAULT_POINTS = (((0.2, 0.9), 2), ((1.1, 2.4), 3), ((-1.9, -0.2), 1))
_DIGITS = 3


@dataclass(frozen=True, slots=True)
class ForeignEntry:
    entry: Entry
    points: list[list[str]]  # Swift expressions, by point and parameter
    line: int


def read_entry(case: ForeignCase, outline: Outline) -> ForeignEntry:
    """Raises SourceError."""
    function = _choose(case, outline)

    def refuse(what: str) -> SourceError:
        return SourceError(case.path, function.line, 1, f"the entry `{function.name}` {what}")

    if obstacle := _obstacle(function, outline):
        raise refuse(f"{obstacle}; {WRAPPER_ADVICE} that calls it, and name that in `// entry:`")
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
    header = Function(
        "entry", function.name, parameters, types.read(function.result, bindings), (), (), kind, owner
    )
    entry = Entry(
        Program((header,), header.key, tuple(types.structs.values())),
        throws="throws" in function.effects,
        constants=frozenset(at for at, each in enumerate(declared) if each not in varying),
    )
    if not (entry.inputs and entry.outputs):
        raise refuse(f"has no differentiable {'result' if entry.inputs else 'parameter'}; {WRAPPER_ADVICE}")
    if stated:
        points = [_checked_point(case, number, point, parameters) for number, point in enumerate(stated)]
    elif not (points := list(_default_points(parameters, types))):
        raise refuse("has a parameter that gradsmith cannot make up; add an `// at:` line with its arguments")
    return ForeignEntry(entry, points, function.line)


def line_of_point(case: ForeignCase, number: int) -> int:
    lines = [at for at, text in enumerate(case.source.split("\n"), start=1) if re.match(r"\W*//\s*at\s*:", text)]
    return lines[number] if number < len(lines) else 1


def _choose(case: ForeignCase, outline: Outline) -> FunctionText:
    functions = [
        each for each in outline.functions if each.owner is None or outline.types[each.owner].keyword != "protocol"
    ]
    if name := case.header.entry:
        candidates = [each for each in functions if name in (each.name, f"{each.owner}.{each.name}")]
        candidates = [each for each in candidates if "@differentiable" in each.prefix] or candidates
        missing = f"`// entry: {name}` names no function of this file; name a top-level function"
    else:
        # A bug report often marks nothing, and hands its function to `gradient`.
        handed = set(re.findall(r"\bof:\s*(\w+)", outline.code))
        marked = [each for each in functions if "@differentiable" in each.prefix]
        candidates = [each for each in marked if not each.owner]
        candidates = candidates or [each for each in functions if each.name in handed and not each.owner] or marked
        missing = f"there is no function to differentiate; {WRAPPER_ADVICE}, or name one in `// entry:`"
    if not candidates:
        raise SourceError(case.path, 1, 1, missing)
    usable = [each for each in candidates if not _obstacle(each, outline)]
    return ([each for each in usable if not each.owner] or usable or candidates)[-1]


def _obstacle(function: FunctionText, outline: Outline) -> str | None:
    if function.is_generic or (function.owner and outline.types[function.owner].generics):
        return "is generic"
    if "async" in function.effects:
        return "is async"
    if function.owner and re.search(r"\bprivate\b", function.prefix):
        return "is private to its type"
    if any(each.type.endswith("...") for each in function.parameters):
        return "has a variadic parameter"
    return None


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
