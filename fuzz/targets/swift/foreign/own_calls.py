"""The calls of `gradient(at:of:)` and its kin with which a file takes derivatives itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from fuzz.targets.swift.foreign.outline import Outline
from fuzz.targets.swift.source_text import closing, split_commas

OPERATORS = "gradient|valueWithGradient|pullback|valueWithPullback"
_CALL = re.compile(
    rf"(?<![\w.])(?<!func )(?:_Differentiation\.)?(?P<name>{OPERATORS})\s*(?:\((?=\s*(?:at|of)\s*:)|(?=\{{))"
)
_TRAILING_CLOSURE = re.compile(r"\s*\{")


@dataclass(frozen=True, slots=True)
class OwnCall:
    function: str  # an expression: mostly a name or a closure
    arguments: tuple[str, ...]  # those of `at:`, if it has one
    position: int
    line: int
    column: int  # in bytes, as swiftc counts
    owner: str | None  # the type in whose body it stands


def own_calls(outline: Outline) -> Iterator[OwnCall]:
    """A call inside a custom derivative is part of a rule, and not what the file is about."""
    code, source = outline.without_custom_derivatives, outline.source
    for call in _CALL.finditer(code):
        end, items = call.end(), []
        if call[0].endswith("("):
            end = closing(code, end - 1) + 1
            items = list(split_commas(source[call.end() : end - 1]))
        if items and items[-1].startswith("of") and (handed := re.match(r"of\s*:\s*", items[-1])):
            function = items.pop()[handed.end() :]
        elif (brace := _TRAILING_CLOSURE.match(code, end)) and (items or _is_operand(code, call.start())):
            function = source[brace.end() - 1 : closing(code, brace.end() - 1) + 1]
        else:
            continue
        at = call.start("name")
        column = len(source[source.rfind("\n", 0, at) + 1 : at].encode()) + 1
        arguments = tuple(re.sub(r"^at\s*:\s*", "", item) for item in items)
        yield OwnCall(function, arguments, at, code.count("\n", 0, at) + 1, column, outline.type_around(at)[0])


def _is_operand(code: str, at: int) -> bool:
    """Tells `let slope = gradient { ... }` from `for each in gradient { ... }` and the like."""
    before = code[code.rfind("\n", 0, at) + 1 : at]
    return not re.search(r"\b(?:if|for|while|switch|func|var \w+:)\s[^{]*$", before)
