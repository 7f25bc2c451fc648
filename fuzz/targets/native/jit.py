"""From LLVM IR to machine code in this process."""

from collections.abc import Iterable
from functools import cache
from itertools import count
from typing import Any

import llvmlite.binding as llvm

_RUNTIME = "runtime"


class Jit:
    def __init__(self, runtime: str, exported: Iterable[str]) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        self._engine = llvm.create_lljit_compiler(_machine(0))
        self._names = (f"program{number}" for number in count())
        # Unoptimized, since every `check` waits for it, and a run spends little of its time there.
        self.runtime = self._link(llvm.JITLibraryBuilder(), machine_code(runtime, 0), exported, _RUNTIME)

    def load(self, text: str, level: int, exported: Iterable[str]) -> Any:
        """A library whose items are the addresses of the exported symbols. Its code lasts as long as it does."""
        builder = llvm.JITLibraryBuilder().add_jit_library(_RUNTIME)
        return self._link(builder, machine_code(text, level), exported, next(self._names))

    def _link(self, builder: Any, code: bytes, exported: Iterable[str], name: str) -> Any:
        for symbol in exported:
            builder.export_symbol(symbol)
        return builder.add_object_img(code).add_current_process().link(self._engine, name)


def machine_code(text: str, level: int) -> bytes:
    machine = _machine(level)
    # A context of its own, since the global one never frees its types and constants.
    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        if level:
            passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(level))
            passes.getModulePassManager().run(module, passes)
        return bytes(machine.emit_object(module))


@cache
def _machine(level: int) -> Any:
    # The JIT's default code model is the large one, which the fast instruction selector does not handle.
    return llvm.Target.from_default_triple().create_target_machine(opt=level, reloc="pic", codemodel="small")
