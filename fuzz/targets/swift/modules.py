"""A program as two modules: a library, and the entry that imports it. One text holds both, the library first."""

from dataclasses import replace

from oracles.language import prelude
from oracles.language.field_printer import initializer_text
from oracles.language.printer import print_function, print_program
from oracles.language.program import Function, Program
from oracles.language.spelling import DIFFERENTIABLE
from oracles.language.types import FunctionType

LIBRARY = "Library"
LIBRARY_FILE, LIBRARY_OBJECT = f"{LIBRARY}.swift", f"{LIBRARY}.o"
# Testing lets the entry see declarations that are not public.
LIBRARY_FLAGS = ("-enable-testing", "-parse-as-library", "-emit-module-path", f"{LIBRARY}.swiftmodule")
BOUNDARY = f"@testable import {LIBRARY}\n"


def print_in_two(program: Program) -> str:
    """Swift differentiates nothing of another module that is not marked, so all that can be is."""
    structs = tuple(replace(each, own_initializer=True) for each in program.structs)
    program = replace(
        program, structs=structs, functions=tuple(_marked(each, program) for each in program.functions)
    )
    entry = print_function(program.entry_function, program)
    library = print_program(program).replace(f"\n{entry}\n", "\n")
    heads = [f"static func {sign}= (a: inout Self" for sign in "+-*/"]
    heads += (initializer_text(each, program) for each in structs if any(program.varying_fields(each.name)))
    for head in dict.fromkeys(each for each in heads if not each.startswith(DIFFERENTIABLE)):
        library = library.replace(head, f"{DIFFERENTIABLE} {head}")
    return f"{library}{BOUNDARY}{prelude.IMPORTS}\n{entry}\n"


def split(text: str) -> tuple[str, str]:
    """The library, which is empty if there is none, and the rest."""
    library, boundary, rest = text.rpartition(f"\n{BOUNDARY}")
    return (f"{library}\n", BOUNDARY + rest) if boundary else ("", text)


def _marked(function: Function, program: Program) -> Function:
    """One that may hand its closure on as a plain one is only ever called on constants."""
    taken = [each.type for other in program.functions for each in other.parameters]
    has_plain = any(isinstance(each, FunctionType) and each.plain for each in taken)
    takes_closure = any(isinstance(each.type, FunctionType) for each in function.parameters)
    parameters = tuple(replace(each, outside_wrt=False) for each in function.parameters)
    is_marked = function.differentiable or not (has_plain and takes_closure)
    return replace(function, parameters=parameters, differentiable=is_marked)
