"""Cuts any Swift text into tokens. It refuses nothing, so that it also serves files outside our language."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lark import Token

_TOKEN = re.compile(
    r"""(?P<SPACE>\s+|\A\#!.*)
    |(?P<COMMENT>//.*)
    |(?P<BLOCK_COMMENT>/\*)
    |(?P<NAME>[^\W\d]\w*|`[^\W\d]\w*`|\$\d+)
    |(?P<POSITION>(?<=[\w)\]`]\.)\d+)
    |(?P<NUMBER>0x[0-9a-fA-F_]+(?:(?:\.[0-9a-fA-F_]+)?[pP][-+]?\d[\d_]*)?|0[bo][\d_]+
        |\d[\d_]*(?:\.\d[\d_]*)?(?:[eE][-+]?\d[\d_]*)?)
    |(?P<OPERATOR>\.\.[.<]|(?:[-+*%=!<>&|^~?]|/(?![/*]))+)
    |(?P<STRING>(?P<hashes>\#*+)(?:\"\"\"[\s\S]*?(?:\"\"\"(?P=hashes)|\Z)|"(?:\\.|[^"\\\n])*+"?))
    |(?P<ATTRIBUTE>@\w+)
    |(?P<DIRECTIVE>\#\w.*|\#+)
    |(?P<PUNCTUATION>.)""",
    re.VERBOSE,
)
# A `?` or `!` that touches what comes before it stands alone, whatever follows.
_SUFFIX = re.compile(r"(?<=[\w)\]>`!?])(?:!(?!=)|\?(?!\?[^\s)\],>=]))")
_COMMENT_EDGE = re.compile(r"/\*|\*/")
# What follows the `<` of `Box<T>`, and not that of a comparison. The bound keeps the look-ahead cheap.
_GENERIC_LIST = re.compile(r"<(?:[\w\s,.:\[\]()<@?]|&(?!&)|->){1,300}+>")


def tokenize(text: str) -> Iterator[Token]:
    """Every token, line comments included. The angle brackets of generic lists are OPEN_ANGLE and CLOSE_ANGLE."""
    position, line, line_start, open_angles = 0, 1, 0, 0
    previous = before_previous = ""
    while found := _TOKEN.match(text, position):
        kind, end = str(found.lastgroup), found.end()
        if kind == "BLOCK_COMMENT":
            closed_at = _end_of_block_comment(text, position)
            kind, end = ("SPACE", closed_at) if closed_at else ("OPEN_COMMENT", len(text))
        elif kind == "OPERATOR" and text[position] == ">" and open_angles:
            kind, end, open_angles = "CLOSE_ANGLE", position + 1, open_angles - 1
        elif kind == "OPERATOR" and _SUFFIX.match(text, position):
            end = position + 1
        elif kind == "OPERATOR" and _GENERIC_LIST.match(text, position):
            follows_type = previous.lstrip("_")[:1].isupper() and not text[position - 1].isspace()
            if follows_type or before_previous in ("func", "struct", "class"):
                kind, end, open_angles = "OPEN_ANGLE", position + 1, open_angles + 1
        if kind != "SPACE":
            before_previous, previous = previous, text[position:end]
            yield Token(kind, previous, position, line, position - line_start + 1, line, None, end)
        if kind in ("SPACE", "STRING") and (newlines := text.count("\n", position, end)):
            line, line_start = line + newlines, text.rindex("\n", position, end) + 1
        position = end


def _end_of_block_comment(text: str, start: int) -> int | None:
    depth = 0
    for edge in _COMMENT_EDGE.finditer(text, start):
        depth += 1 if edge.group() == "/*" else -1
        if depth == 0:
            return edge.end()
    return None
