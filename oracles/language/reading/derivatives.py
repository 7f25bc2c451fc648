"""Sets custom derivatives aside before parsing, and afterwards gives each to its function."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from lark import Token

from oracles.language.derivatives import can_have_derivative
from oracles.language.field_printer import initializer_derivative_text
from oracles.language.printer import print_derivative
from oracles.language.program import Accessor, Program
from oracles.language.reading.lexer import tokenize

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


def without_own_tracked(tokens: Sequence[Token]) -> tuple[list[Token], Token | None]:
    """A file's own `struct Tracked`, if it is not generic, is taken for `Tracked<Double>`. Also gives its name."""
    words = _words(tokens)
    start = next((at for at in range(len(words)) if words[at : at + 3] == ["struct", "Tracked", ":"]), None)
    if start is None or "{" not in words[start:]:
        return list(tokens), None
    end, depth = words.index("{", start) + 1, 1
    while depth and end < len(words):
        end, depth = end + 1, depth + (words[end] == "{") - (words[end] == "}")
    arguments = (("OPEN_ANGLE", "<"), ("NAME", "Double"), ("CLOSE_ANGLE", ">"))
    rest = [
        each
        for token in (*tokens[:start], *tokens[end:])
        for each in (token, *(token.update(*part) for part in arguments if token == "Tracked"))
    ]
    return rest, tokens[start + 1]


def with_derivatives(program: Program, derivatives: Sequence[Sequence[Token]]) -> tuple[Program, Token | None]:
    """Also gives the first that is not in the form that we print. The tree has that form instead, if it can."""
    keys: set[str] = set()
    foreign: list[Token] = []
    of_initializers = [initializer_derivative_text(each, program) for each in program.structs if each.has_wrapper]
    for tokens in derivatives:
        if _words(tokens) in (_words(tokenize(text)) for text in of_initializers):
            continue
        name = tokens[_NAME_AT].strip("`") if len(tokens) > _NAME_AT else None
        is_setter = _words(tokens[_NAME_AT + 1 : _NAME_AT + 3]) == [".", "set"]
        named = (each for each in program.functions if each.name == name)
        function = next((each for each in named if (each.accessor is Accessor.SET) == is_setter), None)
        if not (function and can_have_derivative(function, program)):
            foreign.append(tokens[0])
            continue
        foreign += [tokens[0]] * (_words(tokenize(print_derivative(function, program))) != _words(tokens))
        keys.add(function.key)
    functions = tuple(replace(each, custom_derivative=each.key in keys) for each in program.functions)
    return replace(program, functions=functions) if keys else program, next(iter(foreign), None)


def _words(tokens: Iterable[Token]) -> list[str]:
    return [token.value for token in tokens]
