"""Writing a whole module as LLVM IR."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from fuzz.compiler.codegen.functions import write_function
from fuzz.compiler.codegen.numbers import LIBRARY_DECLARATIONS
from fuzz.compiler.codegen.tables import Tables
from fuzz.compiler.codegen.writer import Site, Writer
from fuzz.compiler.ir.core import Module, Role
from fuzz.compiler.ir.types import Signature

RUNTIME_FILES = ("heap.ll", "values.ll", "arrays.ll", "closures.ll", "contexts.ll")
_CALLED = re.compile(r" @([a-z][\w.]*)\(")
_DEFINED = re.compile(r"^define (\w+) @(gs_\w+)(\(.*\))", re.MULTILINE)
_INTRINSICS = {
    "llvm.trap": "declare void @llvm.trap()",
    "llvm.memcpy.p0.p0.i64": "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)",
    "llvm.memset.p0.i64": "declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)",
}


@dataclass(frozen=True, slots=True)
class Compiled:
    llvm: str
    sites: list[Site]
    exports: dict[str, tuple[str, Signature]]  # by name in the IR: the symbol and the type


def write_module(module: Module) -> Compiled:
    tables = Tables(module)
    sites: list[Site] = [("the driver", "an input or a result", 0)]
    code = "\n\n".join([write_function(Writer(module, each, tables, sites)) for each in module.bodies()])
    declarations = [_declarations()[name] for name in dict.fromkeys(_CALLED.findall(code))]
    exports = {each.name: (tables.symbols[each.name][2:-1], each.signature) for each in module.bodies(Role.EXPORT)}
    return Compiled("\n".join([*tables.definitions(), *declarations, "", code, ""]), sites, exports)


@cache
def runtime_source() -> str:
    """The runtime, as a template: `$NAME` stands for a constant that it shares with the reader of its trace."""
    return "\n".join((files(__package__) / "runtime" / name).read_text("utf-8") for name in RUNTIME_FILES)


@cache
def _declarations() -> dict[str, str]:
    defined = _DEFINED.findall(runtime_source())
    runtime = {name: f"declare {result} @{name}{parameters}" for result, name, parameters in defined}
    return runtime | LIBRARY_DECLARATIONS | _INTRINSICS
