"""The list of planted faults, and the small edits that several of them make."""

from collections.abc import Callable
from dataclasses import dataclass

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Instruction, Module
from fuzz.compiler.pipeline import CONFIGURATIONS, Sabotage

Rewrite = Callable[[Module], None]

# Sources that several faults have.
CALLEE_OWNED = 'swiftlang/swift#34935, "Use owned callee convention for linear maps"'
LOOPS_SEGFAULT = 'the Swift issue "Pullbacks w/ loops can segfault"'
ENZYME_LOWERING = "Enzyme's LowerLLVMExtPass.cpp"


@dataclass(frozen=True)
class Fault:
    name: str
    description: str
    source: str
    configuration: str  # one in which it can fire
    sabotage: Sabotage

    def can_fire_in(self, configuration: str) -> bool:
        return set(CONFIGURATIONS[self.configuration].passes) <= set(CONFIGURATIONS[configuration].passes)


FAULTS: dict[str, Fault] = {}


def add_fault(fault: Fault) -> None:
    if FAULTS.setdefault(fault.name, fault) is not fault:
        raise ValueError(f"two faults are named {fault.name!r}")


def plants(
    name: str, description: str, *, source: str, after: str, configuration: str = "Onone"
) -> Callable[[Rewrite], Rewrite]:
    """Register a rewrite of the module, to run after the named stage."""

    def register(rewrite: Rewrite) -> Rewrite:
        add_fault(Fault(name, description, source, configuration, Sabotage(after, rewrite)))
        return rewrite

    return register


def make_cast(instruction: Instruction) -> None:
    """Let the operand's bits stand for the result: a copy loses its retain, and a closure its thunk."""
    instruction.op, instruction.symbol, instruction.types = ops.CAST, "", ()
