"""Case files: a Swift program under comments that say how to run it. docs/cases.md has the format."""

from __future__ import annotations

from collections.abc import Iterator

from oracles.language.case import Case, Header, Point
from oracles.language.printer import can_be_marked_differentiable, print_program, print_value
from oracles.language.program import Program


def format_case(case: Case) -> str:
    """The text of a case file, printed afresh from the tree."""
    comments = "".join(f"// {line}".rstrip() + "\n" for line in _header_lines(case, case.header))
    return comments + print_program(case.program)


def format_point(point: Point, program: Program) -> str:
    """The arguments of the entry, as they follow `// at:`."""
    parameters = program.entry_function.parameters
    return ", ".join(print_value(value, each.type, program) for value, each in zip(point, parameters, strict=True))


def _header_lines(case: Case, header: Header) -> Iterator[str]:
    program = case.program
    yield from (line for text in header.description for line in text.splitlines() or [""])
    if header.entry or not _is_default_entry(program):
        yield f"entry: {program.entry_function.name}"
    yield from (f"at: {format_point(point, program)}" for point in case.points)
    if header.gradient is not None:
        yield f"gradient: {', '.join(repr(float(each)) for each in header.gradient)}"
    for known in header.expect:
        yield f"expect: {known.target} {known.verdict}" + (f" (seen on {known.seen_on})" if known.seen_on else "")
    yield from (f"fault: {fault}" for fault in header.faults)
    for key, text in (("issue", header.issue), ("accepted", header.accepted)):
        if text:
            yield f"{key}: {' '.join(text.split())}"


def _is_default_entry(program: Program) -> bool:
    marked = [
        each.key
        for each in program.functions
        if each.owner is None and each.differentiable and can_be_marked_differentiable(each, program, each.generics)
    ]
    return marked[-1:] == [program.entry]
