"""The table of how each instruction is written in LLVM. The modules beside this one fill it."""

from collections.abc import Callable

from fuzz.compiler.codegen.writer import Row, Writer
from fuzz.compiler.ir.core import Instruction
from fuzz.compiler.ir.ops import Op

# A rule gives the row of all the instruction's results, joined.
Rule = Callable[[Writer, Instruction], Row]
RULES: dict[Op, Rule] = {}


def writes(*written: Op) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        RULES.update(dict.fromkeys(written, rule))
        return rule

    return register
