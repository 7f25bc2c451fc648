"""Planted faults: each breaks the compiler as a real one was broken."""

from dataclasses import dataclass

from fuzz.compiler.autodiff.number_rules import times
from fuzz.compiler.ir.ops import OPS
from fuzz.compiler.pipeline import Sabotage


@dataclass(frozen=True)
class Fault:
    name: str
    description: str
    source: str
    configuration: str
    sabotage: Sabotage


FAULTS = {
    fault.name: fault
    for fault in (
        Fault(
            "imprecise-rule",
            "The derivative of sin on Double is off by a relative 1e-9.",
            "ours: it tests the error bounds",
            "Onone",
            Sabotage(rules={OPS["sin"]: (lambda r, x: times(x.call("cos") * (1 + 1e-9)),)}),
        ),
    )
}
