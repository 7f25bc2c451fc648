"""Drops what the parser need not see: comments, imports and the prelude's helpers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache

from lark import Token

from oracles.language.prelude import HELPERS
from oracles.language.reading.lexer import tokenize
from oracles.language.reading.refusal import RefusalError, unsupported

_IMPORTED_KINDS = ("func", "struct", "var", "let", "protocol", "typealias", "class", "enum")


def without_preamble(tokens: Sequence[Token]) -> Iterator[Token]:
    code = [token for token in tokens if token.type != "COMMENT"]
    conditions: list[Token] = []
    index = 0
    while index < len(code):
        token = code[index]
        if token.type == "DIRECTIVE":
            _follow_directive(token, conditions)
            index += 1
        elif skipped := _import_length(code, index) or _helper_length(code, index):
            index += skipped
        elif conditions:
            raise unsupported(conditions[-1], "#if blocks round anything but imports")
        else:
            yield token
            index += 1
    if conditions:
        raise RefusalError(conditions[-1], "this #if has no #endif")


def _follow_directive(directive: Token, conditions: list[Token]) -> None:
    word = re.split(r"[^#\w]", directive)[0]
    if word == "#if":
        conditions.append(directive)
    elif word not in ("#else", "#elseif", "#endif"):
        raise unsupported(directive, f"directives and macros such as {word}")
    elif not conditions:
        raise RefusalError(directive, f"this {word} has no #if")
    elif word == "#endif":
        conditions.pop()


def _import_length(code: Sequence[Token], start: int) -> int:
    end = start + (code[start].type == "ATTRIBUTE")
    if end + 1 >= len(code) or code[end].value != "import":
        return 0
    end += 3 if code[end + 1] in _IMPORTED_KINDS else 2
    while end < len(code) and code[end] == ".":
        end += 2
    return end - start


def _helper_length(code: Sequence[Token], start: int) -> int:
    expected = _helper_tokens().get(code[start].value, [])
    return len(expected) if [token.value for token in code[start : start + len(expected)]] == expected else 0


@cache
def _helper_tokens() -> dict[str, list[str]]:
    """By the first, in which they all differ."""
    helpers = ([token.value for token in tokenize(text)] for text in HELPERS.values())
    return {words[0]: words for words in helpers}
