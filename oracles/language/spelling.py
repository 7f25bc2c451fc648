"""How Swift spells names, operators and types. The printer and the parser share it."""

import re
from enum import IntEnum

from oracles.language.types import (
    BOOL,
    ERROR_NAME,
    GENERIC_ERROR_NAME,
    INT,
    REALS,
    VOID,
    ArrayType,
    FunctionType,
    OptionalType,
    ScalarType,
    StructType,
    Throws,
    TrackedType,
    TupleType,
    Type,
    TypeParameter,
    VectorType,
)


class Precedence(IntEnum):
    """Swift's standard precedence groups, loosest first."""

    ASSIGNMENT = 0
    TERNARY = 1
    DISJUNCTION = 2
    CONJUNCTION = 3
    COMPARISON = 4
    COALESCING = 5
    CASTING = 6
    RANGE = 7
    ADDITION = 8
    MULTIPLICATION = 9
    PREFIX = 10
    POSTFIX = 11


INFIX_PRECEDENCE = {
    **dict.fromkeys(("=", "+=", "-=", "*=", "/=", "%="), Precedence.ASSIGNMENT),
    "||": Precedence.DISJUNCTION,
    "&&": Precedence.CONJUNCTION,
    **dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), Precedence.COMPARISON),
    "??": Precedence.COALESCING,
    **dict.fromkeys(("..<", "..."), Precedence.RANGE),
    **dict.fromkeys(("+", "-"), Precedence.ADDITION),
    **dict.fromkeys(("*", "/", "%"), Precedence.MULTIPLICATION),
}

# These are names only between backticks.
KEYWORDS = frozenset(
    """Any as associatedtype break case catch class continue default defer deinit do else enum extension
    fallthrough false fileprivate for func guard if import in init inout internal is let nil operator
    precedencegroup private protocol public repeat rethrows return static struct subscript super switch throw
    throws true try typealias var where while""".split()  # noqa: SIM905
)

DIFFERENTIABLE = "@differentiable(reverse)"

# What follows the `//` of a comment in which a case describes itself.
HEADER_LINE = re.compile(
    r"\s*(entry|at|gradient|expect|fault|trigger|workaround|issue|accepted|storage)\s*:\s*(.*)", re.IGNORECASE
)


def is_operator(name: str) -> bool:
    return name in INFIX_PRECEDENCE or name == "!"


def print_name(name: str) -> str:
    return f"`{name}`" if name in KEYWORDS else name


def labelled(label: str | None, text: str) -> str:
    return text if label is None else f"{print_name(label)}: {text}"


def print_type(type_: Type) -> str:
    match type_:
        case ScalarType(name) | TypeParameter(name):
            return name
        case TrackedType(scalar):
            return f"Tracked<{scalar.name}>"
        case ArrayType(element):
            return f"[{print_type(element)}]"
        case VectorType(element, width):
            return f"SIMD{width}<{element.name}>"
        case OptionalType(wrapped):
            return f"{print_type(wrapped)}?"
        case TupleType(elements):
            return "Void" if type_ == VOID else print_tuple(type_, [print_type(each) for each in elements])
        case StructType(name, arguments):
            return print_name(name) + (f"<{', '.join(map(print_type, arguments))}>" if arguments else "")
        case FunctionType(parameters, result):
            marked = () if type_.plain else (INT, BOOL)
            listed = ", ".join("@noDerivative " * (each in marked) + print_type(each) for each in parameters)
            effects = print_effects(type_.error if type_.throws else None)
            return f"{DIFFERENTIABLE} " * (not type_.plain) + f"({listed}){effects} -> {print_type(result)}"


def print_effects(throws: Throws | None, error_name: str = ERROR_NAME) -> str:
    named = {Throws.TYPED: f"({error_name})", Throws.GENERIC: f"({GENERIC_ERROR_NAME})"}
    return f" throws{named.get(throws, '')}" if throws else ""


def print_tangent(type_: Type) -> str:
    return print_type(type_) + ".TangentVector" * (type_ not in REALS)


def print_tuple(type_: TupleType, elements: list[str]) -> str:
    return f"({', '.join(map(labelled, type_.labels or (None,) * len(elements), elements))})"


def print_scalar(value: float | int | bool, type_: Type) -> str:
    if type_ == BOOL:
        return "true" if value else "false"
    if type_ == INT or isinstance(type_, TypeParameter):
        return str(int(value))
    text = repr(float(value))
    return text.replace("inf", f"{print_type(type_)}.infinity").replace("nan", f"{print_type(type_)}.nan")
