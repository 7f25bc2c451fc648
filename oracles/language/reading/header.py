"""Reads the comments in which a case describes itself."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from lark import Token

from oracles.language.case import Header, KnownFault
from oracles.language.features import STORAGES
from oracles.language.reading.refusal import RefusalError
from oracles.language.spelling import HEADER_LINE
from oracles.verdicts import Verdict

_EXPECTATION = re.compile(r"([\w-]+(?::[\w-]+)?)\s+([\w-]+)(?:\s+\(seen on (.+)\))?")
_SINGLE = ("entry", "gradient", "storage")


def _matching(pattern: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError
        return text

    return read


def _gradient(text: str) -> tuple[float, ...]:
    numbers = tuple(float(part.strip("[]() \t")) for part in text.removesuffix(",").split(",")) if text else ()
    if not all(map(math.isfinite, numbers)):
        raise ValueError
    return numbers


def _expectation(text: str) -> KnownFault:
    if not (found := _EXPECTATION.fullmatch(text)):
        raise ValueError
    return KnownFault(found[1], Verdict(found[2]).value, found[3])


# For each key: its reader, which raises ValueError, and the form that it takes.
_READERS: dict[str, tuple[Callable[[str], Any], str]] = {
    "entry": (_matching(r"\w+(?:\.\w+)*"), "the name of a function, or TYPE.NAME"),
    "at": (
        _matching(r"(?:\w+:\s*)?(?:[-+.\d\[(]|true\b|false\b|nil\b|[\w.<>, ]+\(|[A-Z]\w*\.).*"),
        "Swift literals",
    ),
    "gradient": (_gradient, "finite numbers, separated by commas"),
    "expect": (_expectation, f"a target and a verdict ({', '.join(Verdict)})"),
    "fault": (_matching(r"[\w-]+"), "the name of one planted fault"),
    "trigger": (_matching(r"an? [^;]+(?:;[^;]+)*"), "a kind of site and facts about it, separated by semicolons"),
    "workaround": (_matching(r".+"), "a change to the code, in words"),
    "issue": (_matching(r"\S*(?:://|#\d|-\d).*"), "a URL"),
    "accepted": (_matching(r".+"), "a reason"),
    "storage": (_matching("|".join(STORAGES)), f"one of {', '.join(STORAGES)}"),
}


@dataclass
class Comments:
    """For each key, what its lines say and where. A token here is the text after the colon."""

    values: dict[str, list[Any]] = field(default_factory=lambda: {key: [] for key in _READERS})
    tokens: dict[str, list[Token]] = field(default_factory=lambda: {key: [] for key in _READERS})
    description: list[str] = field(default_factory=list)

    @property
    def header(self) -> Header:
        values = self.values
        return Header(
            entry=next(iter(values["entry"]), None),
            gradient=next(iter(values["gradient"]), None),
            expect=tuple(values["expect"]),
            faults=tuple(values["fault"]),
            triggers=tuple(values["trigger"]),
            workaround=" ".join(values["workaround"]) or None,
            issue=" ".join(values["issue"]) or None,
            accepted=" ".join(values["accepted"]) or None,
            description=tuple(self.description),
        )


def read_comments(tokens: Sequence[Token]) -> Comments:
    comments = Comments()
    for comment, is_at_top in _own_line_comments(tokens):
        if not _read_keyed(comment, comments) and is_at_top:
            comments.description.append(comment[2:].removeprefix(" ").rstrip())
    for key in _SINGLE:
        if len(comments.tokens[key]) > 1:
            raise RefusalError(comments.tokens[key][1], f"a case has only one `// {key}:` line")
    if comments.tokens["gradient"] and not comments.tokens["at"]:
        raise RefusalError(comments.tokens["gradient"][0], "a gradient needs its point; add an `// at:` line")
    return comments


def _read_keyed(comment: Token, comments: Comments) -> bool:
    found = HEADER_LINE.fullmatch(comment.rstrip(), 2)
    if found is None:
        return False
    key, text = found[1].lower(), found[2] if found[1] == "issue" else found[2].partition(" //")[0].rstrip()
    token = Token("COMMENT", text, None, comment.line, (comment.column or 1) + found.start(2))
    reader, form = _READERS[key]
    try:
        comments.values[key].append(reader(text))
    except ValueError:
        if found[1] != key:  # "Gradient: ..." opens a sentence
            return False
        raise RefusalError(token, f"`// {key}:` takes {form}; if this is prose, reword its start") from None
    comments.tokens[key].append(token)
    return True


def _own_line_comments(tokens: Sequence[Token]) -> Iterator[tuple[Token, bool]]:
    """The comments outside all braces that have a line to themselves, and whether each precedes all code."""
    depth, last_code_line = 0, 0
    for token in tokens:
        if token.type != "COMMENT":
            depth += (token.value == "{") - (token.value == "}")
            last_code_line = token.line or 0
        elif depth <= 0 and token.line != last_code_line:
            yield token, last_code_line == 0
