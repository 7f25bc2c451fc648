"""Case files: a Swift program under comments that say how to run it. docs/cases.md has the format."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from oracles.language.attribute_printer import can_be_marked_differentiable
from oracles.language.case import Case, ForeignCase, Header, Point
from oracles.language.errors import InputError
from oracles.language.limits import MAX_FILE_CHARACTERS
from oracles.language.printer import print_program, print_value
from oracles.language.program import Program
from oracles.language.spelling import HEADER_LINE


def read_text(path: str | PathLike[str]) -> str:
    """It stops just past the limit on a case's size."""
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            return file.read(MAX_FILE_CHARACTERS + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: it is not UTF-8 text; save it as that") from None


def read_any_case(path: str | PathLike[str]) -> Case | ForeignCase:
    """A ForeignCase if the code is outside our language."""
    return parse_any_case(read_text(path), str(path))


def read_case(path: str | PathLike[str]) -> Case:
    return _within_language(read_any_case(path))


def parse_case(text: str, path: str = "<text>") -> Case:
    return _within_language(parse_any_case(text, path))


def parse_any_case(text: str, path: str = "<text>") -> Case | ForeignCase:
    # A campaign only prints, so it need not pay for importing the parser.
    from oracles.language.reading import cases

    if len(text) > MAX_FILE_CHARACTERS:
        raise InputError(f"{path}: a case may have {MAX_FILE_CHARACTERS:,} characters; split or shorten it")
    return cases.parse_any_case(text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), path)


def parse_header(text: str, path: str) -> Header:
    """What the comments of a text from `read_text` state. The code is not parsed."""
    from oracles.language.reading import cases

    return cases.parse_header(text, path)


def _within_language(case: Case | ForeignCase) -> Case:
    if isinstance(case, ForeignCase):
        raise case.reason
    return case


def format_case(case: Case) -> str:
    """The text of a case file, printed afresh from the tree."""
    program, header = case.program, case.header
    entry = program.entry_function.name if header.entry or not _is_default_entry(program) else None
    points = [format_point(point, program) for point in case.points]
    return format_header(replace(header, entry=entry), points, program.storage) + print_program(program)


def format_header(header: Header, points: Sequence[str], storage: str | None = None) -> str:
    """The comments that open a case file. Each point is the text after its `// at:`."""
    return "".join(f"// {line}".rstrip() + "\n" for line in _header_lines(header, points, storage))


def format_point(point: Point, program: Program) -> str:
    """The arguments of the entry, as they follow `// at:`."""
    parameters = program.entry_function.parameters
    return ", ".join(print_value(value, each.type, program) for value, each in zip(point, parameters, strict=True))


def _header_lines(header: Header, points: Sequence[str], storage: str | None) -> Iterator[str]:
    for line in (line for text in header.description for line in text.splitlines() or [""]):
        yield f"({line})" if HEADER_LINE.fullmatch(line) and line[0].islower() else line
    if header.entry:
        yield f"entry: {header.entry}"
    if storage:
        yield f"storage: {storage}"
    yield from (f"at: {point}" for point in points)
    if header.gradient is not None:
        yield f"gradient: {', '.join(repr(float(each)) for each in header.gradient)}"
    for known in header.expect:
        yield f"expect: {known.target} {known.verdict}" + (f" (seen on {known.seen_on})" if known.seen_on else "")
    yield from (f"fault: {fault}" for fault in header.faults)
    yield from (f"trigger: {trigger}" for trigger in header.triggers)
    for key, text in (("workaround", header.workaround), ("issue", header.issue), ("accepted", header.accepted)):
        if text:
            yield f"{key}: {' '.join(text.split())}"


def _is_default_entry(program: Program) -> bool:
    marked = [
        each.key
        for each in program.functions
        if each.owner is None and each.differentiable and can_be_marked_differentiable(each, program, each.generics)
    ]
    return marked[-1:] == [program.entry]
