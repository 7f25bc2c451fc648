"""The attributes and modifiers ahead of a declaration."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from lark import Token

from oracles.language.program import INLINING
from oracles.language.reading.refusal import Node, RefusalError

# They change nothing that a program computes.
HARMLESS = frozenset(
    """public private fileprivate internal package nonisolated nonmutating final prefix infix @inline @inlinable
    @usableFromInline @discardableResult @frozen @_optimize @_transparent @escaping @Sendable""".split()  # noqa: SIM905
)


class Prefixes:
    def __init__(self, prefixes: Node, allowed: Collection[str] = ()) -> None:
        self.all: list[Node] = prefixes.children
        self.names = {prefix.children[0].value for prefix in self.all}
        for prefix in self.all:
            if (word := prefix.children[0]).value not in HARMLESS and word.value not in allowed:
                raise RefusalError(word, f"'{word}' is not supported here")

    def __contains__(self, name: str) -> bool:
        return name in self.names

    def _differentiable(self) -> list[Node]:
        return [prefix for prefix in self.all if prefix.children[0] == "@differentiable"]

    def inlining(self) -> str | None:
        details = (prefix.children[1].children for prefix in self.all if prefix.children[0] == "@inline")
        return next((word.value for each in details for word in each[:1] if word in INLINING), None)

    def constraints(self) -> list[Node]:
        """The `where` clauses inside @differentiable."""
        return [each for prefix in self._differentiable() for each in prefix.children[1].children[-1:]]

    def left_out(self, parameters: Sequence[str]) -> set[str]:
        """Those that the widest `wrt:` does not name."""
        by_position = {str(position): name for position, name in enumerate(parameters)}
        subsets = (detail_words(prefix.children[1]) for prefix in self._differentiable())
        named = (
            {by_position.get(word, word) for word in words[1:]} if words else set(parameters) for words in subsets
        )
        return set(parameters) - max(named, key=len, default=set(parameters))


def detail_words(details: Node) -> list[str]:
    """What follows `reverse` in the details of @differentiable."""
    tokens = [token for token in details.children if isinstance(token, Token) and token.type != "LPAR"]
    if tokens and tokens[0].value not in ("reverse", "wrt"):
        raise RefusalError(tokens[0], f"@differentiable({tokens[0]}) is not supported; write `reverse`")
    return [token.value for token in tokens if token.value != "reverse"]
