"""What in a file may make differences disagree with a gradient that is right."""

import re

from fuzz.targets.swift.foreign.outline import Outline
from fuzz.targets.swift.foreign.signatures import DISCRETE, Types
from fuzz.targets.swift.source_text import closing
from oracles.differences import DOUBLE_PRECISION, SINGLE_PRECISION, Precision
from oracles.language.prelude import TRACKED_DEFINITIONS
from oracles.language.program import Program
from oracles.language.spelling import print_type
from oracles.language.types import StructType

# They hide neither a Float nor a constant. A portable file names those of every platform.
_SYSTEM_MODULES = frozenset((
    "Swift", "_Differentiation", "_Concurrency", "Synchronization", "Foundation", "FoundationEssentials",
    "Dispatch", "XCTest", "Testing", "Glibc", "Musl", "Android", "Bionic", "WASILibc", "Darwin",
    "CRT", "ucrt", "MSVCRT", "WinSDK",
))  # fmt: skip
_IMPORT = re.compile(r"(?<![.`])\bimport\s+(?:(?:typealias|struct|class|enum|protocol|let|var|func)\s+)?(\w+)")
# An expression that is plainly a count, an index or a condition.
_DISCRETE_EXPRESSION = re.compile(
    r"\s*at:\s*(?:(?:[\w.\[\]]+\.(?:count|indices|isEmpty|startIndex|endIndex)|Int\([^()]*\)|\d+)\s*(?:[-+*/%]\s*)?)+"
)
_NO_DERIVATIVE = re.compile(r"@noDerivative\s+(?:(?:\w+(?:\(set\))?\s+)*?(?:var|let)\s+\w+\s*:\s*)?([\w\[\]?<>]*)")
_ROUNDING = re.compile(r"\b(?:round|rounded|floor|ceil|trunc|rint|nearbyint)f?\s*\(")
# What can give an infinite or NaN value or slope at everyday numbers.
_SINGULAR = re.compile(
    r"/(?!=?\s*[1-9])|\.(?:nan|infinity|greatestFiniteMagnitude)\b|\b(?:sqrt|squareRoot|cbrt|pow|hypot|log(?:2|10|1p)?|exp(?:2|m1)?"
    r"|sinh|cosh|tan|asin|acos|acosh|atanh|fmod|remainder)f?\s*\("
)


def rounds_numbers(outline: Outline) -> bool:
    return bool(_ROUNDING.search(outline.code))


def has_singularities(outline: Outline) -> bool:
    """Whether an original function of the file, or of a module of the user's, may have one."""
    return bool(_SINGULAR.search(outline.without_custom_derivatives) or _users_modules(outline))


def lowest_precision(outline: Outline) -> Precision:
    """Another module may compute in Float without a word of it here."""
    single = re.search(r"\bFloat(?:16|32)?\b", outline.code) or _users_modules(outline)
    return SINGLE_PRECISION if single else DOUBLE_PRECISION


def constant_by_design(source: str) -> str | None:
    """Something that keeps a varying number out of the gradient on purpose, if the file may have any."""
    outline = Outline(source.replace(TRACKED_DEFINITIONS, ""))
    code = outline.code
    for call in re.finditer(r"\bwithoutDerivative\s*\(", code):
        if not _DISCRETE_EXPRESSION.fullmatch(code, call.end(), closing(code, call.end() - 1)):
            return "withoutDerivative"
    if re.search(r"\bwithDerivative\b", code):
        return "withDerivative"
    if "autodiff.nonvarying" in source:
        return "a function that is marked as not varying"

    types = Types(outline)
    differentiable = [name for name, declared in outline.types.items() if types.is_differentiable(declared)]
    structs = [types.read(name) for name in differentiable]
    program = Program((), "", tuple(types.structs.values()))
    marked_fields = 0
    for struct in (types.structs[each.name] for each in structs if isinstance(each, StructType)):
        for field, varies in zip(struct.fields, program.varying_fields(struct.name), strict=True):
            marked_fields += field.no_derivative
            if not (varies or _is_discrete(print_type(field.type), outline)):
                return f"the constant field {struct.name}.{field.name}"
    marks = [mark[1] for mark in _NO_DERIVATIVE.finditer(code)]
    if len(marks) > marked_fields and not all(_is_discrete(type_, outline) for type_ in marks):
        return "@noDerivative"
    return next((f"the module {name}" for name in _users_modules(outline)), None)


def _users_modules(outline: Outline) -> list[str]:
    return [name for name in _IMPORT.findall(outline.code) if name not in _SYSTEM_MODULES]


def _is_discrete(type_: str, outline: Outline) -> bool:
    return bool(DISCRETE.fullmatch(outline.aliases.get(type_, type_)))
