"""Copies the local declarations that an expression needs, so that it can stand outside its own function."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from fuzz.targets.swift.foreign.outline import Outline
from fuzz.targets.swift.foreign.own_calls import OPERATORS
from fuzz.targets.swift.source_text import closing, code_only, outermost, split_commas

_ATTRIBUTES = r"(?:@\w+(?:\([^()]*\))?\s*)"
_DECLARATION = re.compile(
    rf"{_ATTRIBUTES}*(?:(?:final|lazy|private|fileprivate|public)\s+)*(let|var|func|typealias|struct|class|enum)\s+"
)
# A line that ends so, or the next that starts so, leaves its statement unfinished.
_OPEN_END = re.compile(rf"(?:^\s*{_ATTRIBUTES}+|[-+*/=,:&|]|->|\s\?)\s*$")
_CONTINUATION = re.compile(r"\s*(?:[.{]|[-+*/=?:&|<>]+\s|(?:else|catch|where)\b)")
# Neither a member nor a label.
_NAME = re.compile(r"(?<![\w$])(?<![^.]\.)[^\W\d]\w*\b(?!:)")
_CLOSURE_HEAD = re.compile(r"\{\s*(?:\[[^\]]*\]\s*)?(\w+(?:\s*,\s*\w+)*|\([^{}]*?\))(?:\s*->[^{}]*?)?\s+in\b")
_SETS_NOTHING = re.compile(
    rf"(?:return|guard|defer|print|assert|precondition|expect|XCT)|.*\b(?:{OPERATORS})\b", re.S
)


@dataclass(frozen=True, slots=True)
class Statement:
    start: int
    text: str
    keyword: str | None  # of a declaration
    names: frozenset[str]  # that it declares


def needed_statements(
    outline: Outline, position: int, expression: str, *, globals_too: bool = False
) -> list[Statement]:
    """The declarations around `position` that the expression uses, and the statements that change them."""
    wanted = _names_in(expression)
    if head := _CLOSURE_HEAD.match(code_only(expression)):
        wanted -= set(re.findall(r"(?:^|[(,])\s*(\w+)", head[1]))
    needed: list[Statement] = []
    for start, end in _scopes(outline, position, globals_too):
        visible = [
            each
            for each in _statements(outline, start, end)
            if not each.start <= position < each.start + len(each.text)
            and (each.start < position or each.keyword == "func")
            and (start or each.keyword in ("let", "var", None))
        ]
        taken: list[Statement] = []
        while more := [each for each in visible if each not in taken and _serves(each, wanted, taken)]:
            taken += more
            wanted = wanted.union(*(_names_in(each.text) for each in more))
        wanted = wanted.difference(*(each.names for each in taken))
        needed += taken
    return sorted(needed, key=lambda each: each.start)


def _names_in(text: str) -> set[str]:
    return set(_NAME.findall(text))


def _serves(statement: Statement, wanted: set[str], taken: list[Statement]) -> bool:
    if statement.keyword:
        return bool(statement.names & wanted)
    if _SETS_NOTHING.match(statement.text):
        return False
    # A `let` may be given its value later, or hold an object.
    subject = set(re.findall(r"^\w+", statement.text))
    return any(
        each.names & (_names_in(statement.text) if each.keyword == "var" else subject)
        for each in taken
        if each.keyword in ("let", "var")
    )


def _scopes(outline: Outline, position: int, globals_too: bool) -> list[tuple[int, int]]:
    """Innermost first."""
    code, opened = outline.code, []
    for brace in re.compile("[{}]").finditer(code, outline.type_around(position)[1], position):
        if brace[0] == "{":
            opened.append(brace.start())
        elif opened:
            opened.pop()
    return [(at + 1, closing(code, at)) for at in reversed(opened)] + [(0, len(code))] * globals_too


def _statements(outline: Outline, start: int, end: int) -> Iterator[Statement]:
    shallow = outermost(outline.code[start:end])
    begun = 0
    for stop in re.finditer(r"[;\n]|\Z", shallow):
        so_far = shallow[begun : stop.start()]
        if stop[0] == "\n" and (_OPEN_END.search(so_far) or _CONTINUATION.match(shallow, stop.end())):
            continue
        if so_far.strip():
            first = start + stop.start() - len(so_far.lstrip())
            last = first + len(so_far.strip())
            yield Statement(first, outline.source[first:last], *_declared(outline.code[first:last]))
        begun = stop.end()


def _declared(code: str) -> tuple[str | None, frozenset[str]]:
    if not (found := _DECLARATION.match(code)):
        return None, frozenset()
    rest = code[found.end() :]
    items = split_commas(rest) if found[1] in ("let", "var") else [rest]
    patterns = (pattern[0] for item in items if (pattern := re.match(r"\([^=]*?\)|\w+", item)))
    return found[1], frozenset(re.findall(r"\w+", " ".join(patterns))) - {"_"}
