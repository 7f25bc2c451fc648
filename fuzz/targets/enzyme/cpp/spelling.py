"""Names, types and literals in C++."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from oracles.language.program import Generic, Program
from oracles.language.spelling import is_operator
from oracles.language.types import (
    BOOL,
    DOUBLE,
    FLOAT,
    INT,
    VOID,
    ArrayType,
    ScalarType,
    StructType,
    TrackedType,
    TupleType,
    Type,
    TypeParameter,
)

_SCALARS = {DOUBLE: "double", FLOAT: "float", INT: "long", BOOL: "bool"}
_SHORT = re.compile(r"[A-Za-z][0-9]*")


def identifier(name: str) -> str:
    """No keyword, macro or name of our own is a single letter with digits, or ends with an underscore."""
    if _SHORT.fullmatch(name):
        return name
    return re.sub(r"^_|[^A-Za-z0-9_]", lambda found: f"U{ord(found[0]):x}", name) + "_"


def function_names(program: Program) -> dict[str, str]:
    """By key, requirements too. No two are alike, so C++ has no overloads of the program's to resolve."""
    uses: Counter[str] = Counter()
    names: dict[str, str] = {}
    for function in (*program.functions, *program.requirement_by_key.values()):
        name = identifier("op" if is_operator(function.name) else function.name)
        uses[name] += 1
        # A variable may share the name of a method or a requirement.
        is_clear = uses[name] == 1 and function.owner is None
        names[function.key] = name if is_clear else f"{name.removesuffix('_')}_{len(names)}"
    return names


def spell_type(type_: Type) -> str:
    match type_:
        case ScalarType():
            return _SCALARS[type_]
        case TypeParameter(name):
            return identifier(name)
        case TrackedType(scalar):
            return applied("Tracked", [scalar])
        case ArrayType(element):
            return applied("Array", [element])
        case TupleType(elements):
            return applied(f"Tuple{len(elements)}", elements)
        case StructType(name, arguments):
            return applied(identifier(name), arguments)
    raise AssertionError(f"the target does not declare {type_}")


def spell_result(type_: Type) -> str:
    return "void" if type_ == VOID else spell_type(type_)


def applied(name: str, arguments: Sequence[Type]) -> str:
    return f"{name}<{', '.join(map(spell_type, arguments))}>" if arguments else name


def template_head(generics: Iterable[Generic]) -> str:
    listed = ", ".join(f"class {identifier(each.name)}" for each in generics)
    return f"template <{listed}> " if listed else ""


def spell_literal(value: float, type_: Type) -> str:
    if type_ == BOOL:
        return "true" if value else "false"
    if type_ == INT:
        return f"{value}L" if value > -(2**63) else f"({value + 1}L - 1)"
    if type_ == FLOAT:
        return f"{np.float32(value)!s}f"
    return repr(float(value)) if type_ == DOUBLE else f"{spell_type(type_)}({float(value)!r})"
