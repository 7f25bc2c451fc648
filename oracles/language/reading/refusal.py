"""Errors that know their place in the text but not the file. `casefile` adds that."""

from __future__ import annotations

from typing import Any

from lark import Token, Tree


class Node(Tree[Any]):
    """A node of the parse tree. Its rule says which of its children are tokens, nodes or None."""

    children: list[Any]


Where = Node | Token


def first_token(where: Where) -> Token:
    while not isinstance(where, Token):
        where = next(child for child in where.children if isinstance(child, Token) or (child and child.children))
    return where


class RefusalError(Exception):
    """The text is not in our language."""

    def __init__(self, where: Where, message: str) -> None:
        super().__init__(message)
        token = first_token(where)
        self.line, self.column, self.message = token.line or 1, token.column or 1, message


class LimitError(RefusalError):
    """The text is past one of `limits`."""


def unsupported(where: Where, constructs: str, advice: str = "") -> RefusalError:
    return RefusalError(where, f"{constructs} are not supported" + (f"; {advice}" if advice else ""))
