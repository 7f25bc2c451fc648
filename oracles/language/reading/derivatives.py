"""Sets custom derivatives aside before parsing, and afterwards checks that each is the one that we would print."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from lark import Token

from oracles.language.derivatives import can_have_derivative
from oracles.language.printer import print_derivative
from oracles.language.program import Program
from oracles.language.reading.lexer import tokenize
from oracles.language.reading.refusal import unsupported

_NAME_AT = 4  # in `@derivative(of: name)`


def split_derivatives(tokens: Sequence[Token]) -> tuple[list[Token], list[list[Token]]]:
    """The other tokens, and those of each declaration that starts with `@derivative`."""
    others: list[Token] = []
    derivatives: list[list[Token]] = []
    depth: int | None = None  # of braces, inside a derivative
    for token in tokens:
        if depth is None and token != "@derivative":
            others.append(token)
            continue
        if depth is None:
            derivatives.append([])
        derivatives[-1].append(token)
        depth = (depth or 0) + (token == "{") - (token == "}")
        if token == "}" and depth <= 0:
            depth = None
    return others, derivatives


def with_derivatives(program: Program, derivatives: Sequence[Sequence[Token]]) -> Program:
    keys = set()
    for tokens in derivatives:
        name = tokens[_NAME_AT].strip("`") if len(tokens) > _NAME_AT else None
        function = next((each for each in program.functions if each.name == name), None)
        if not (function and can_have_derivative(function, program)) or _words(
            tokenize(print_derivative(function, program))
        ) != _words(tokens):
            raise unsupported(tokens[0], "custom derivatives other than gradsmith's own")
        keys.add(function.key)
    functions = tuple(replace(each, custom_derivative=each.key in keys) for each in program.functions)
    return replace(program, functions=functions) if keys else program


def _words(tokens: Iterable[Token]) -> list[str]:
    return [token.value for token in tokens]
