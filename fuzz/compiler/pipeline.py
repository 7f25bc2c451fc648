"""The compiler's stages, in order, and the configurations that pick among them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fuzz.compiler.autodiff.differentiate import Differentiator
from fuzz.compiler.autodiff.number_rules import NUMBER_RULES, NumberRules
from fuzz.compiler.exports import export_derivative, export_original
from fuzz.compiler.ir.core import Module
from fuzz.compiler.ir.derivative_types import MODES
from fuzz.compiler.ir.verifier import verify
from fuzz.compiler.lower.module import lower_program
from fuzz.compiler.passes.by_address import pass_by_address
from fuzz.compiler.passes.callee_owned import make_callee_owned
from fuzz.compiler.passes.cse import merge_common
from fuzz.compiler.passes.device_tape import move_tapes_to_device
from fuzz.compiler.passes.inline import inline
from fuzz.compiler.passes.lower_allocations import lower_allocations
from fuzz.compiler.passes.ownership import place_ownership
from fuzz.compiler.passes.prune import prune
from fuzz.compiler.passes.reabstract import reabstract
from fuzz.compiler.passes.resolve_function_values import resolve_function_values
from fuzz.compiler.passes.simplify import simplify
from fuzz.compiler.passes.specialize_closures import specialize_closures
from oracles.language.program import Program


class Configuration(NamedTuple):
    description: str
    passes: tuple[str, ...] = ()  # the optional stages that it turns on
    llvm_level: int = 0


_SPECIALIZATION = ("resolve-function-values", "specialize-closures")
_MEMORY_PASSES = ("callee-owned", "by-address", *_SPECIALIZATION, "lower-allocations")
CONFIGURATIONS = {
    "Onone": Configuration("no optimization; LLVM at O0"),
    "O": Configuration(
        "the next four together, inlining and merging; LLVM at O2", (*_MEMORY_PASSES, "inline", "cse"), 2
    ),
    "callee-owned": Configuration("linear maps consume their context", ("callee-owned",)),
    "by-address": Configuration("large values are passed by address", ("by-address",)),
    "specialize-closures": Configuration("linear maps take inner closures' captures", _SPECIALIZATION),
    "lower-allocations": Configuration("late allocation and copies; stack promotion", ("lower-allocations",)),
    "device-tape": Configuration("tapes live in a second, simulated memory space", ("device-tape",)),
}


@dataclass(frozen=True)
class Sabotage:
    """A way to break the compiler: a rewrite of the IR after one stage, or other derivative rules."""

    after: str = ""
    rewrite: Callable[[Module], None] | None = None
    rules: NumberRules = field(default_factory=dict)


class Stage(NamedTuple):
    name: str
    run: Callable[[Module], bool | None]  # an optional stage says whether it changed anything
    optional: bool = False


class Compilation:
    """One program on its way through the stages."""

    def __init__(
        self, program: Program, configuration: str, sabotage: Sequence[Sabotage] = (), without: Collection[str] = ()
    ) -> None:
        self.module = Module()
        self.fired: list[str] = []
        self._program = program
        self._passes = [name for name in CONFIGURATIONS[configuration].passes if name not in without]
        self._sabotage = sabotage
        named = {*self._passes, *(each.after for each in sabotage if each.rewrite)}
        if unknown := named.difference(stage.name for stage in self._every_stage()):
            raise ValueError(f"a configuration or a fault names the stage {min(unknown)!r}, and there is none")

    def stages(self) -> list[Stage]:
        return [stage for stage in self._every_stage() if not stage.optional or stage.name in self._passes]

    def _every_stage(self) -> list[Stage]:
        return [
            Stage("lower", self._lower),
            Stage("resolve-function-values", resolve_function_values, optional=True),
            Stage("differentiate", self._differentiate),
            Stage("callee-owned", make_callee_owned, optional=True),
            Stage("by-address", pass_by_address, optional=True),
            Stage("specialize-closures", specialize_closures, optional=True),
            Stage("reabstract", reabstract),
            Stage("inline", inline, optional=True),
            Stage("prune", prune),
            Stage("cse", merge_common, optional=True),
            Stage("lower-allocations", lower_allocations, optional=True),
            Stage("device-tape", move_tapes_to_device, optional=True),
            Stage("ownership", place_ownership),
        ]

    def steps(self) -> Iterator[str]:
        """Run the stages, giving the name of each once it is done."""
        for stage in self.stages():
            if stage.run(self.module):
                self.fired.append(stage.name)
            for each in self._sabotage:
                if each.rewrite and each.after == stage.name:
                    each.rewrite(self.module)
            yield stage.name
        # A release compiler has no verifier, so the running program must be what reveals a planted fault.
        if not self._sabotage:
            verify(self.module)

    def finish(self) -> Module:
        for _ in self.steps():
            pass
        return self.module

    def _lower(self, module: Module) -> None:
        module.functions = lower_program(self._program).functions
        simplify(module)

    def _differentiate(self, module: Module) -> None:
        rules = NUMBER_RULES | {op: rule for each in self._sabotage for op, rule in each.rules.items()}
        differentiator = Differentiator(module, rules, name_origins="specialize-closures" in self._passes)
        entry = module.functions[self._program.entry]
        export_original(module, entry)
        for mode in MODES:
            export_derivative(module, differentiator.derivative(entry, mode), mode)
        differentiator.finish()
        simplify(module, *(mode.linear_map for mode in MODES))
