"""The Swift that joins a program to the driver. It is compiled with every program, so it is kept tiny.

It differentiates nothing but a straight line of calls: of the entry, and of the driver's ports.
"""

from collections.abc import Iterable, Iterator, Sequence

from fuzz.targets.swift.driver_build import MODULE
from fuzz.targets.swift.entry import Entry
from oracles.language.program import Program
from oracles.language.spelling import print_type
from oracles.language.types import ArrayType, StructType, TrackedType, TupleType, Type

# Imports may come anywhere in a file. Last, they leave the user's own lines and columns as they are.
IMPORTS = f"\nimport _Differentiation\nimport {MODULE}\n"
# Top-level code that awaits ends in a call of exit, which this tells from one of the file's own.
END_OF_TOP_LEVEL = "gradsmithEndTopLevel()\n"


def symbol(number: int) -> str:
    """What the driver calls to run this program of a batch."""
    return f"gradsmith_program_{number}"


def no_entry() -> str:
    """For a file that is only run."""
    return f'\n@_cdecl("{symbol(0)}") public func {symbol(0)}() {{}}\n'


def glue(entry: Entry, number: int, points: Sequence[Sequence[str]] | None = None) -> str:
    """`points` are Swift expressions, by point and parameter. Without them, the job brings the values."""
    name = f"gradsmithGlue{number}"
    types = [print_type(parameter.type) for parameter in entry.parameters]
    source = "gradsmithArgument({})" if points is None else "gradsmithArgument{}()"
    inputs = [f"input{index}" for index in range(len(entry.inputs))]
    body = [
        *(f"let arg{index}: {type_} = {source.format(index)}" for index, type_ in enumerate(types)),
        *(f"let input{at} = gradsmithInput({leaf.expression}, token0)" for at, leaf in enumerate(entry.inputs)),
        *entry.statements(inputs),
        *(
            f"let token{at + 1} = gradsmithOutput({leaf.expression}, token{at})"
            for at, leaf in enumerate(entry.outputs)
        ),
        f"return token{len(entry.outputs)}",
    ]
    signature = [parameter.type for parameter in entry.parameters] + [entry.program.entry_function.result]
    boxes = sorted(set(map(print_type, _boxes(signature, entry.program))))
    lines = [
        *entry.declarations.splitlines(),
        *(_argument_functions(types, points) if points else ()),
        f"@differentiable(reverse) private func {name}(_ token0: GradsmithToken) -> GradsmithToken {{",
        *body,
        "}",
        f'@_cdecl("{symbol(number)}") public func {symbol(number)}() {{',
        *(f"gradsmithBoxes({{ {box}($0) }}, {{ $0.value }})" for box in boxes),
        f"gradsmithRun({name}) {{",
        f"let pullback = _Differentiation.pullback(at: 0 as GradsmithToken, of: {name})",
        "gradsmithNextStep()",
        "_ = pullback(1)",
        "}}",
    ]
    return "\n".join(lines) + "\n"


def _argument_functions(types: Sequence[str], points: Sequence[Sequence[str]]) -> Iterator[str]:
    for index, type_ in enumerate(types):
        yield f"@inline(never) private func gradsmithArgument{index}() -> {type_} {{"
        yield from (
            f"if gradsmithPoint() == {at} {{ return {point[index]} }}" for at, point in enumerate(points) if at
        )
        yield f"return {points[0][index]}"
        yield "}"


def _boxes(types: Iterable[Type], program: Program) -> Iterator[TrackedType]:
    seen: set[Type] = set()
    pending = list(types)
    while pending:
        if (type_ := pending.pop()) in seen:
            continue
        seen.add(type_)
        match type_:
            case TrackedType():
                yield type_
            case ArrayType(element):
                pending.append(element)
            case TupleType(elements):
                pending.extend(elements)
            case StructType():
                pending.extend(program.field_types(type_))
