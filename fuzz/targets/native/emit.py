"""What `gradsmith compile` shows."""

from collections.abc import Sequence

from fuzz.compiler.codegen.module import write_module
from fuzz.compiler.errors import DiagnosticError, UnsupportedError
from fuzz.compiler.faults import FAULTS
from fuzz.compiler.ir.printer import print_module
from fuzz.compiler.pipeline import Compilation
from oracles.language.case import Case
from oracles.language.errors import InputError


def emit(case: Case, configuration: str, faults: Sequence[str], form: str, after: str | None) -> str:
    """Our IR as one stage leaves it, by default the last; or the LLVM IR that is made from that."""
    compilation = Compilation(case.program, configuration, [FAULTS[name].sabotage for name in faults])
    names = [stage.name for stage in compilation.stages()]
    if after is not None and after not in names:
        raise InputError(f"--after: native:{configuration} has no pass {after!r}; use one of {', '.join(names)}")
    if after is not None and form == "llvm":
        raise InputError("--after: LLVM IR is made only after the last pass; leave it out, or use --emit ir")
    try:
        for name in compilation.steps():
            if name == after:
                break
        return write_module(compilation.module).llvm if form == "llvm" else print_module(compilation.module)
    except (DiagnosticError, UnsupportedError) as error:
        raise InputError(f"{case.path}: the built-in compiler refuses it: {error}") from error
