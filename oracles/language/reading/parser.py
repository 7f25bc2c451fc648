"""Parses tokens into an untyped tree, whose kinds of node are the rules of swift.lark."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from lark import Lark, Token, UnexpectedToken
from lark.lexer import Lexer

from oracles.language.limits import MAX_DEPTH
from oracles.language.reading.layout import Layout
from oracles.language.reading.refusal import LimitError, Node, RefusalError, Where, unsupported
from oracles.language.spelling import INFIX_PRECEDENCE, Precedence

# What to call the tokens that could have come next, most telling first.
_EXPECTED = {
    "NUMBER": "an expression",
    "INOUT": "a type",
    "_RPAR": "',' or ')'",
    "_RSQB": "']'",
    "_END": "the end of the statement",
    "BLOCK": "'{'",
    "ELSE": "'else'",
    "NAME": "a name",
    "LPAR": "'('",
    "WHILE": "'while'",
    "IN": "'in'",
    "_COLON": "':'",
    "FUNC": "a declaration",
}
_GROUPS_RIGHT = (Precedence.TERNARY, Precedence.ASSIGNMENT, Precedence.COALESCING)
_DOES_NOT_GROUP = (Precedence.COMPARISON, Precedence.RANGE)


def parse(text: str, tokens: Sequence[Token], start: str) -> Node:
    parser = _parser().parse_interactive(start=start)
    token = Token("$END", "", 0, 1, 1)
    try:
        for token in Layout(text, tokens):
            parser.feed_token(token)
        tree: Node = parser.feed_token(token.update("$END", ""))
    except UnexpectedToken as error:
        raise _syntax_error(error.token, parser.accepts()) from None  # type: ignore[no-untyped-call]
    _check_depth(tree)
    return tree


def too_deep(where: Where) -> LimitError:
    return LimitError(where, f"this is nested or chained more than {MAX_DEPTH:,} deep; split it into statements")


def _syntax_error(token: Token, accepted: set[str]) -> RefusalError:
    if token.type in ("CLOSURE", "SIGNED_CLOSURE") and "EQUALS" in accepted:
        return unsupported(token, "observers of a property that has a value")
    if token.type == "EQUALS" and "_RPAR" in accepted:
        return RefusalError(token, "an assignment must be a statement of its own")
    found = {"": "the end of the text", "\n": "the end of the line"}.get(token.value, f"'{token.value}'")
    expected = next((words for kind, words in _EXPECTED.items() if kind in accepted), None)
    return RefusalError(token, f"expected {expected}, found {found}" if expected else f"did not expect {found}")


def _check_depth(tree: Node) -> None:
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in node.children if isinstance(child, Node) and child.children]
        if not level:
            return
    raise too_deep(level[0])


class _Folder:
    """Groups a flat sequence of operators by precedence, into `binary`, `ternary` and `cast` nodes."""

    def expression(self, items: list[Any]) -> Node:
        operands: list[Node] = [items[0]]
        waiting: list[tuple[Precedence, Where]] = []

        def fold(above: int) -> None:
            while waiting and waiting[-1][0] > above:
                operator, right, left = waiting.pop()[1], operands.pop(), operands.pop()
                if isinstance(operator, Token):
                    operands.append(Node("binary", [operator, left, right]))
                else:
                    operands.append(Node("ternary", [operator.children[0], left, operator.children[1], right]))

        rest = iter(items[1:])
        for item in rest:
            if isinstance(item, Node) and item.data == "cast":
                fold(Precedence.CASTING)
                operands.append(Node("cast", [item.children[0], operands.pop(), item.children[1]]))
                continue
            precedence = INFIX_PRECEDENCE[item] if isinstance(item, Token) else Precedence.TERNARY
            fold(precedence)
            if waiting and waiting[-1][0] is precedence and precedence in _DOES_NOT_GROUP:
                raise RefusalError(item, f"'{waiting[-1][1]}' and '{item}' need parentheses between them")
            if precedence not in _GROUPS_RIGHT:
                fold(precedence - 1)
            waiting.append((precedence, item))
            operands.append(next(rest))
        fold(-1)
        return operands[0]


class _FedTokens(Lexer):
    """Stops Lark from building a lexer: `parse` feeds it the tokens."""

    def __init__(self, _configuration: object) -> None:
        pass

    def lex(self, lexer_state: Any, parser_state: Any = None) -> Iterator[Token]:
        return iter(())


@cache
def _parser() -> Lark:
    grammar = files(__package__).joinpath("swift.lark").read_text(encoding="utf-8")
    return Lark(
        grammar, parser="lalr", lexer=_FedTokens, start=["file", "point"], transformer=_Folder(), tree_class=Node
    )
