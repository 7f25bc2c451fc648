"""Applies the rules of Swift that depend on spacing and line breaks, so that the grammar can be LALR.

It ends statements at line breaks, tells prefix from binary operators and blocks from closures, and refuses by name
the constructs that one token gives away.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lark import Token

from oracles.language.limits import MAX_BRACKETS
from oracles.language.reading.refusal import LimitError, RefusalError, unsupported
from oracles.language.spelling import INFIX_PRECEDENCE, KEYWORDS

_UNSUPPORTED_WORDS = {
    "fallthrough": "`fallthrough` statements",
    **dict.fromkeys(("deinit", "super"), "deinitializers and subclasses"),
    **dict.fromkeys(("operator", "precedencegroup"), "new operators"),
    **dict.fromkeys(("Any", "is"), "existentials and type tests"),
    "associatedtype": "associated types",
    "enum": "enums",
    "import": "incomplete imports",
    "rethrows": "rethrowing functions",
}
_UNSUPPORTED_BEFORE_NAME = {
    **dict.fromkeys(("some", "any"), "`some` and `any` types"),
    **dict.fromkeys(("consuming", "borrowing", "__owned", "__shared"), "ownership modifiers"),
    "async": "async functions",
    "lazy": "lazy variables",
    "postfix": "postfix operators",
}
_ACCESSORS = ("get", "set", "_modify", "didSet", "willSet")
_ALIASES = {"class": "STRUCT", "default": "CASE", "true": "BOOLEAN", "false": "BOOLEAN"}
_MODIFIERS = ("static", "public", "private", "fileprivate", "internal")
_MODIFIERS_BEFORE_NAME = ("mutating", "nonmutating", "prefix", "infix", "final", "package", "nonisolated")
_SIGNS = {
    "(": "LPAR", ")": "_RPAR", "[": "LSQB", "]": "_RSQB", "}": "_RBRACE", ",": "_COMMA", ":": "_COLON",
    ";": "_END", ".": "_DOT", "=": "EQUALS", "->": "_ARROW", "?": "QUESTION", "&": "_AND",
}  # fmt: skip
_CLOSER = {"(": ")", "[": "]", "{": "}"}
_OPENS_BLOCK = {
    "IF",
    "ELSE",
    "FOR",
    "WHILE",
    "REPEAT",
    "FUNC",
    "STRUCT",
    "PROTOCOL",
    "EXTENSION",
    "DO",
    "CATCH",
    "DEFER",
    "INIT",
    "SUBSCRIPT",
    "ACCESSOR",
    "SWITCH",
}
_ENDS_OPERAND = {
    "NAME",
    "NUMBER",
    "POSITION",
    "BOOLEAN",
    "_RPAR",
    "_RSQB",
    "_RBRACE",
    "_CLOSE_ANGLE",
    "NIL",
    "FORCE",
    "MAYBE",
}
_ENDS_STATEMENT = {*_ENDS_OPERAND, "BREAK", "CONTINUE", "RETURN"}
_STARTS_EXPRESSION = {
    "NAME",
    "NUMBER",
    "BOOLEAN",
    "LPAR",
    "LSQB",
    "PREFIX",
    "CLOSURE",
    "SIGNED_CLOSURE",
    "NIL",
    "TRY",
}
_CONTINUES_STATEMENT = {
    *("BINARY", "EQUALS", "QUESTION", "_DOT", "_COMMA", "_COLON", "_ARROW", "_AND", "_END", "_RBRACE"),
    *("BLOCK", "CLOSURE", "SIGNED_CLOSURE", "ELSE", "WHERE", "AS", "IN", "CATCH", "THROWS"),
}
_SIGNATURE_PART = re.compile(r"[\w`@]+|[()\[\],:.<>]|->")


@dataclass
class _Level:
    """What stands between a pair of brackets."""

    opener: Token
    awaits_block: bool = False  # the next `{` opens a block, not a closure
    must_go_on: bool = False
    awaits_accessors: bool = False  # the next `{` opens those of a property or a subscript
    holds_accessors: bool = False
    in_label: bool = False  # between `case` and its colon


class Layout:
    def __init__(self, text: str, tokens: Sequence[Token]) -> None:
        self.text = text
        self.tokens = [token for at, token in enumerate(tokens) if not _is_plain_try(tokens, at)]
        self.levels = [_Level(Token("BLOCK", "{"))]
        self.previous = Token("_END", ";")
        self.must_go_on = False  # just after the body of a `repeat`, or the details of an attribute

    def __iter__(self) -> Iterator[Token]:
        for index, token in enumerate(self.tokens):
            kind = self._kind(index)
            if self._ends_statement(token, kind):
                self.levels[-1].awaits_block = self.levels[-1].awaits_accessors = False
                yield self.previous.update("_END", "\n")
            self._track_brackets(token, kind)
            self.previous = token.update(kind, token.strip("`"))
            yield self.previous
            if kind == "_COLON" and self.levels[-1].in_label:
                self.levels[-1].in_label = False
                self.previous = token.update("_END", ";")
                yield self.previous
        if len(self.levels) > 1:
            raise RefusalError(self.levels[-1].opener, f"this '{self.levels[-1].opener}' is never closed")

    def _ends_statement(self, token: Token, kind: str) -> bool:
        is_member = kind in ("ACCESSOR", "ATTRIBUTE", "MODIFIER") and self.levels[-1].holds_accessors
        if (kind == "CASE" or is_member) and self.previous.type in _ENDS_STATEMENT and not self.must_go_on:
            return True
        if token.line == self.previous.line or self.levels[-1].opener != "{" or self.must_go_on:
            return False
        if self.previous.type == "RETURN":
            return kind not in _STARTS_EXPRESSION
        return self.previous.type in _ENDS_STATEMENT and kind not in _CONTINUES_STATEMENT

    def _track_brackets(self, token: Token, kind: str) -> None:
        level, ends_repeat = self.levels[-1], self.must_go_on and kind == "WHILE"
        self.must_go_on = False
        if self.previous.type == "CATCH" and kind != "BLOCK":
            raise unsupported(token, "`catch` clauses with patterns")
        if kind == "CASE" and (self.previous.type in ("IF", "GUARD", "WHILE", "FOR", "_COMMA") or level.in_label):
            raise unsupported(token, "case patterns outside a switch")
        opens_accessors, level.in_label = (
            kind == "BLOCK" and level.awaits_accessors,
            level.in_label or kind == "CASE",
        )
        if kind in ("VAR", "SUBSCRIPT", "BLOCK", "EQUALS", "_END", "IN"):
            level.awaits_accessors = kind in ("VAR", "SUBSCRIPT")
        if kind in _OPENS_BLOCK:
            level.awaits_block = not ends_repeat
        elif kind in ("BLOCK", "_END"):
            level.awaits_block = False
        if token.value in _CLOSER:
            if len(self.levels) > MAX_BRACKETS:
                raise LimitError(token, f"brackets are nested more than {MAX_BRACKETS} deep; flatten the code")
            must_go_on = kind == "_DETAILS" or self.previous.type == "REPEAT"
            self.levels.append(_Level(token, must_go_on=must_go_on, holds_accessors=opens_accessors))
        elif token.value in (")", "]", "}"):
            if len(self.levels) == 1:
                raise RefusalError(token, f"this '{token}' closes nothing")
            if token != _CLOSER[level.opener]:
                opened = f"the '{level.opener}' of line {level.opener.line}"
                raise RefusalError(token, f"expected '{_CLOSER[level.opener]}' to close {opened}, found '{token}'")
            self.must_go_on = self.levels.pop().must_go_on

    def _kind(self, index: int) -> str:
        token = self.tokens[index]
        match token.type:
            case "NAME":
                return self._word(token, self._after(index))
            case "OPERATOR":
                return self._operator(token)
            case "PUNCTUATION" if token == "{":
                if self.levels[-1].awaits_block or self.levels[-1].awaits_accessors:
                    return "BLOCK"
                return "SIGNED_CLOSURE" if self._has_signature(index) else "CLOSURE"
            case "PUNCTUATION" if token == "\\":
                raise unsupported(token, "key paths")
            case "PUNCTUATION" if token not in _SIGNS:
                raise RefusalError(token, f"unexpected character {token.value!r}")
            case "PUNCTUATION" if token == "." and self.previous.type not in _ENDS_OPERAND:
                return "_LEADING_DOT"
            case "PUNCTUATION" if token == "(" and self.previous.type in (
                "ATTRIBUTE",
                "MODIFIER",
                "THROWS",
                "ACCESSOR",
            ):
                return "_DETAILS" if self.previous.end_pos == token.start_pos else "LPAR"
            case "PUNCTUATION":
                return _SIGNS[token]
            case "OPEN_ANGLE" | "CLOSE_ANGLE":
                return f"_{token.type}"
            case "STRING":
                raise unsupported(token, "strings")
            case "OPEN_COMMENT":
                raise RefusalError(token, "this comment is never closed")
            case "ATTRIBUTE" if token == "@transpose":
                raise unsupported(token, "transposes")
        return token.type

    def _after(self, index: int) -> Sequence[Token]:
        return self.tokens[index + 1 : index + 3]

    def _word(self, word: Token, following: Sequence[Token]) -> str:
        text = word.value
        before_name = bool(following) and following[0].type == "NAME" and following[0].line == word.line
        if text in _ACCESSORS and self.levels[-1].holds_accessors and following[:1] in (["{"], ["("]):
            return "ACCESSOR"
        if text == "yield" and following[:1] == ["&"]:
            return "YIELD"
        if text not in KEYWORDS:
            is_plain_name = self.previous.type in ("LPAR", "_COMMA") or not before_name
            if is_plain_name or following[0] in ("in", "as", "else", "where"):
                return "NAME"
            if text in _UNSUPPORTED_BEFORE_NAME:
                raise unsupported(word, _UNSUPPORTED_BEFORE_NAME[text])
            return "MODIFIER" if text in _MODIFIERS_BEFORE_NAME else "NAME"
        starts_item = self.previous.type in ("LPAR", "_COMMA") and self.levels[-1].opener == "("
        is_label = starts_item and ":" in following[: 2 if before_name else 1] and text != "inout"
        if is_label or self.previous.type in ("_DOT", "_LEADING_DOT"):
            return "NAME"
        if text in _UNSUPPORTED_WORDS:
            raise unsupported(word, _UNSUPPORTED_WORDS[text])
        if text == "var" and self.previous.type in ("IF", "GUARD", "WHILE"):
            raise unsupported(word, "conditions that bind a `var`")
        return "MODIFIER" if text in _MODIFIERS else _ALIASES.get(text, text.upper())

    def _operator(self, sign: Token) -> str:
        start, end = sign.start_pos or 0, sign.end_pos or 0
        before, after = self.text[max(start - 2, 0) : start], self.text[end : end + 2]
        bound_left = before[-1:].strip() not in "([{,;:" and before != "*/"
        bound_right = after[:1].strip() not in ")]},;:" and after not in ("/*", "//")
        if self.previous.type == "FUNC" and (sign in INFIX_PRECEDENCE or sign == "!"):
            return "NAME"
        if bound_left and sign in ("?", "!"):
            return "MAYBE" if sign == "?" else "FORCE"
        if sign in ("=", "->", "?"):
            return _SIGNS[sign]
        if bound_right and not bound_left and sign in ("-", "+", "!", "&"):
            return "PREFIX"
        if sign not in INFIX_PRECEDENCE and sign != "&":
            raise RefusalError(sign, f"the operator '{sign}' is not supported")
        if bound_left != bound_right:
            if sign in ("...", "..<"):
                raise unsupported(sign, "one-sided ranges")
            raise RefusalError(sign, f"'{sign}' needs a space on both sides or on neither")
        if self.previous.type in ("LPAR", "_COMMA"):
            raise unsupported(sign, "operators as function values")
        return "_AND" if sign == "&" else "BINARY"

    def _has_signature(self, brace: int) -> bool:
        for index in range(brace + 1, len(self.tokens)):
            token = self.tokens[index]
            if (token in KEYWORDS and token not in ("inout", "throws")) or not _SIGNATURE_PART.fullmatch(token):
                return bool(token == "in")
        return False


def _is_plain_try(tokens: Sequence[Token], at: int) -> bool:
    """The tree has no node for one, since it says only what the callees' signatures do."""
    if tokens[at] != "try" or at + 1 == len(tokens) or tokens[at - 1] == ".":
        return False
    following = tokens[at + 1]
    return following not in (":", "?", "!") or (following == "!" and following.start_pos != tokens[at].end_pos)
