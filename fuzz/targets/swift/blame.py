"""Which SIL pass makes a case fail. A crash names its own; otherwise the optimizer is stopped ever earlier."""

import re
from bisect import bisect_left
from collections.abc import Callable

from fuzz.targets.swift import glue, reports
from fuzz.targets.swift.alone import observe_alone, program_text
from fuzz.targets.swift.compiler import Compiler
from fuzz.targets.swift.entry import Entry
from fuzz.targets.watching.workspace import Workspace
from oracles.language.case import Case
from oracles.observation import Observation

# A small case takes some tens of thousands of runs of a pass on a function.
MOST_RUNS = 1 << 20
_LAST_PASS = r"\*\*\* SIL \w+ (?:before|after) +#{}, stage (?!IRGen|Mandatory|SILGen)[^\n]*?pass \d+: (\w+)"


def blame(
    case: Case, still_fails: Callable[[Observation], bool], compiler: Compiler, workspace: Workspace
) -> str | None:
    def stopping_after(runs: int, *more: str) -> Compiler:
        options = [word for option in (f"-sil-opt-pass-count={runs}", *more) for word in ("-Xllvm", option)]
        return compiler.with_flags(options)

    def fails_after(runs: int) -> bool:
        return still_fails(observe_alone(case, stopping_after(runs), workspace))

    if crashing := reports.crashing_pass(observe_alone(case, compiler, workspace).message):
        return crashing
    if "-O" not in compiler.flags or fails_after(0):
        return None
    runs = bisect_left(range(MOST_RUNS), True, key=fails_after)
    text = f"{program_text(case, compiler)}\n{glue.IMPORTS}{glue.glue(Entry(case.program), 0)}"
    printed = stopping_after(runs, "-sil-print-last").compile(workspace, text).output
    found = re.search(_LAST_PASS.format(runs - 1), printed)
    return found[1] if found else None
