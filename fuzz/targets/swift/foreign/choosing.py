"""Which functions of a foreign file to check, and the Swift that reaches one which has no name at top level."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from fuzz.targets.swift.foreign.outline import FunctionText, Outline, ParameterText
from fuzz.targets.swift.foreign.own_calls import OwnCall, own_calls
from fuzz.targets.swift.foreign.questions import HandedTypes
from fuzz.targets.swift.foreign.scopes import needed_statements
from fuzz.targets.swift.foreign.signatures import Types
from fuzz.targets.swift.source_text import split_commas
from oracles.language.case import ForeignCase
from oracles.language.errors import SourceError

WRAPPER_ADVICE = "add a top-level `@differentiable(reverse) func` of Double, Float, array or struct parameters"
# Code on no actor may call what is marked so.
ON_MAIN_ACTOR = "@preconcurrency @MainActor "


class UncallableError(SourceError):
    """We cannot call this entry, or not at these points. Another may do."""


@dataclass(frozen=True, slots=True)
class OwnPoint:
    shown: str  # as the file has it
    expressions: tuple[str, ...]  # fit for top level


@dataclass(frozen=True, slots=True)
class Candidate:
    title: str
    line: int
    function: FunctionText | None  # None: its type is not known
    points: tuple[OwnPoint, ...] = ()
    declarations: str = ""  # that define the function, if the file does not


def handed_functions(case: ForeignCase, outline: Outline, types: Callable[[], HandedTypes]) -> list[Candidate]:
    """What the file differentiates itself, each with all of its points. `types` costs a call of the compiler."""
    found: dict[str, Candidate] = {}
    for call in own_calls(outline):
        if function := _named(call, outline):
            candidate = _candidate(function)
        elif case.header.entry:
            continue
        else:
            candidate = _hoisted(call, outline, types())
        key = candidate.declarations or candidate.title
        candidate = found.setdefault(key, candidate)
        if call.arguments and (point := _point(call, outline)) not in candidate.points:
            found[key] = replace(candidate, points=(*candidate.points, point))
    if not case.points:
        return list(found.values())
    count = len(list(split_commas(case.points[0])))
    return [each for each in found.values() if each.function and len(each.function.parameters) == count]


def declared_function(case: ForeignCase, outline: Outline, handed: Sequence[Candidate] = ()) -> Candidate:
    """The one that `// entry:` names, or else the last that is marked. Raises UncallableError."""
    functions = [
        each for each in outline.functions if each.owner is None or outline.types[each.owner].keyword != "protocol"
    ]
    if name := case.header.entry:
        candidates = [each for each in functions if name in (each.name, f"{each.owner}.{each.name}")]
        candidates = [each for each in candidates if "@differentiable" in each.prefix] or candidates
        missing = f"`// entry: {name}` names no function of this file; name a top-level function or a method"
    else:
        candidates = [each for each in functions if "@differentiable" in each.prefix]
        missing = f"there is no function to differentiate; {WRAPPER_ADVICE}, or name one in `// entry:`"
    if not candidates:
        raise UncallableError(case.path, 1, 1, missing)
    usable = [each for each in candidates if not obstacle(each, outline)]
    function = ([each for each in usable if not each.owner] or usable or candidates)[-1]
    return next((each for each in handed if each.function == function), _candidate(function))


def obstacle(function: FunctionText, outline: Outline) -> str | None:
    if function.is_generic or (function.owner and outline.types[function.owner].generics):
        return "is generic"
    if "async" in function.effects:
        return "is async"
    if any(each.type.endswith("...") for each in function.parameters):
        return "has a variadic parameter"
    return None


def _candidate(function: FunctionText) -> Candidate:
    name = f"{function.owner}.{function.name}" if function.owner else function.name
    return Candidate(f"`{name}` (line {function.line})", function.line, function)


def _named(call: OwnCall, outline: Outline) -> FunctionText | None:
    """The declaration that the call hands over, if its name and signature leave no doubt."""
    if needed_statements(outline, call.position, call.function):
        return None
    qualifier, _, name = call.function.rpartition(".")
    owners = [call.owner] if qualifier == "Self" else [qualifier] if qualifier else [call.owner, None]
    for owner in owners:
        if matches := [each for each in outline.functions if (each.owner, each.name) == (owner, name)]:
            function, *overloads = matches
            is_method = owner and not re.search(r"\b(static|class)\b", function.prefix)
            is_partial = "wrt" in function.prefix or any(each.has_default for each in function.parameters)
            return None if overloads or is_method or is_partial or obstacle(function, outline) else function
    return None


def _hoisted(call: OwnCall, outline: Outline, types: HandedTypes) -> Candidate:
    """It becomes a static property of the type around the call, which can see all that the call could."""
    is_closure = call.function.startswith("{")
    title = (
        f"the closure on line {call.line}" if is_closure else f"`{call.function}` (handed over on line {call.line})"
    )
    if (call.line, call.column) not in types:
        return Candidate(title, call.line, None)
    parameters, result = types[call.line, call.column]
    statements = needed_statements(outline, call.position, call.function)
    type_ = f"@differentiable(reverse) ({', '.join(parameters)}) -> {result}"
    body = "\n".join((*(each.text for each in statements), f"return {call.function}"))
    # What it captures is made once, as in the file. Without captures, the optimizer may see through the property.
    if any(each.keyword != "func" for each in statements):
        member = f"let gradsmithFunction: {type_} = {{\n{body}\n}}()"
    else:
        member = f"var gradsmithFunction: {type_} {{\n{body}\n}}"
    home = f"extension {call.owner}" if call.owner else "private enum GradsmithEntry"
    isolation = ON_MAIN_ACTOR * ("@MainActor" in outline.code)
    name = f"{call.owner or 'GradsmithEntry'}.gradsmithFunction"
    listed = tuple(ParameterText(None, f"x{at + 1}", each) for at, each in enumerate(parameters))
    function = FunctionText(name, None, "", False, listed, "", result, call.line)
    return Candidate(title, call.line, function, (), f"{home} {{\n{isolation}fileprivate static {member}\n}}")


def _point(call: OwnCall, outline: Outline) -> OwnPoint:
    # Moving an input changes an object in place, so each step must make its own.
    is_differentiable = Types(outline).is_differentiable
    has_objects = any(each.keyword == "class" and is_differentiable(each) for each in outline.types.values())
    expressions = []
    for argument in call.arguments:
        statements = needed_statements(outline, call.position, argument, globals_too=has_objects)
        lines = (re.sub(r"^(?:private|fileprivate|public)\s+", "", each.text) + "\n" for each in statements)
        expressions.append(f"{{\n{''.join(lines)}return {argument}\n}}()" if statements else argument)
    return OwnPoint(" ".join(", ".join(call.arguments).split()), tuple(expressions))
