"""Reads a case: its comments, then its code, then its points."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from oracles.language.case import Case, ForeignCase, Header
from oracles.language.errors import OutsideSubsetError, SourceError
from oracles.language.limits import allow_deep_trees
from oracles.language.prelude import TRACKED_DEFINITIONS
from oracles.language.program import Function, Program
from oracles.language.reading.checker import FileChecker
from oracles.language.reading.derivatives import split_derivatives, with_derivatives, without_own_tracked
from oracles.language.reading.header import Comments, read_comments
from oracles.language.reading.lexer import tokenize
from oracles.language.reading.parser import parse
from oracles.language.reading.points import default_points, read_point
from oracles.language.reading.preamble import without_preamble
from oracles.language.reading.refusal import LimitError, RefusalError
from oracles.language.spelling import is_operator
from oracles.language.types import FunctionType

_HANDWRITTEN = "hand-written derivatives are not supported"


def parse_any_case(text: str, path: str) -> Case | ForeignCase:
    allow_deep_trees()
    tokens = list(tokenize(text))
    with _reported_as(SourceError, path):
        comments = read_comments(tokens)
    try:
        with _reported_as(OutsideSubsetError, path):
            code, own_tracked = without_own_tracked(list(without_preamble(tokens)))
            code, derivatives = split_derivatives(code)
            checker = FileChecker(parse(text, code, "file"))
            checker.unfinished, handwritten = with_derivatives(checker.unfinished, derivatives)
            program = checker.finish(_entry(checker.unfinished, comments, path))
    except OutsideSubsetError as reason:
        return ForeignCase(text, path, comments.header, tuple(comments.values["at"]), reason)
    program = replace(program, storage=next(iter(comments.values["storage"]), None))
    with _reported_as(SourceError, path):
        _require_derivative(program, checker)
        points = tuple(read_point(line, checker.top_level, program) for line in comments.tokens["at"])
    names = {token.value for token in tokens}
    if "Tracked" in names and "TrackedBox" not in names and not own_tracked:
        text += "\n" + TRACKED_DEFINITIONS  # for swiftc; at the end, so that line numbers hold
    case = Case(program, points or default_points(program), comments.header, text, path)
    if not (handwritten := own_tracked or handwritten):
        return case
    why = OutsideSubsetError(path, handwritten.line or 1, handwritten.column or 1, _HANDWRITTEN)
    return replace(case, as_written=ForeignCase(text, path, comments.header, tuple(comments.values["at"]), why))


def parse_header(text: str, path: str) -> Header:
    with _reported_as(SourceError, path):
        return read_comments(list(tokenize(text))).header


@contextmanager
def _reported_as(kind: type[SourceError], path: str) -> Iterator[None]:
    try:
        yield
    except RefusalError as error:
        kind = SourceError if isinstance(error, LimitError) else kind
        raise kind(path, error.line, error.column, error.message) from None
    except RecursionError:
        raise SourceError(path, 1, 1, "constants or typealiases are defined too deeply by one another") from None


def _entry(program: Program, comments: Comments, path: str) -> Function:
    name = next(iter(comments.tokens["entry"]), None)
    if name and "." in name:
        raise RefusalError(name, "a method as the entry is not supported")
    candidates = [each for each in program.functions if (each.name == name if name else each.differentiable)]
    if name and not candidates:
        raise SourceError(path, name.line or 1, name.column or 1, f"there is no function '{name}'")
    if not candidates:
        raise SourceError(
            path, 1, 1, "no function is marked @differentiable(reverse); mark one, or add `// entry:`"
        )
    return max(reversed(candidates), key=lambda each: (_can_be_entry(each), each.differentiable))


def _can_be_entry(function: Function) -> bool:
    takes_function = any(isinstance(each.type, FunctionType) for each in function.parameters)
    return not (function.owner or function.generics or takes_function or is_operator(function.name))


def _require_derivative(program: Program, checker: FileChecker) -> None:
    entry = program.entry_function
    outputs = [entry.result, *(each.type for each in entry.parameters if each.inout)]
    for role, types in (("parameter", [each.type for each in entry.parameters]), ("result", outputs)):
        if not any(map(program.is_differentiable, types)):
            raise RefusalError(checker.place_of(entry), f"the entry '{entry.name}' has no differentiable {role}")
