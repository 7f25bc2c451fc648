"""Many programs in one compiler call, and whom to blame when that call fails."""

import math
import os
import re
import signal
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import replace

from fuzz.targets.swift import glue, reports
from fuzz.targets.swift.alone import observe_alone
from fuzz.targets.swift.compiler import SOURCE_NAME, Compiler
from fuzz.targets.swift.entry import Entry
from fuzz.targets.swift.library import Library, LinkError
from fuzz.targets.watching.workspace import Exit, Workspace
from oracles.language import prelude
from oracles.language.case import Case
from oracles.language.derivatives import derivative_name
from oracles.language.printer import print_declarations
from oracles.language.program import Program
from oracles.language.spelling import is_operator
from oracles.language.types import StructType
from oracles.observation import Ending, Observation

# Beyond this, a call's fixed cost is already small beside its programs'.
LARGEST_BATCH = 16
# A call's fixed cost is that of about so many lines, which a call that fails has compiled for nothing.
FIXED_COST_IN_LINES = 60
# The failure rate and the length follow about the last 30 programs. A fresh campaign avoids no known fault.
RATE_MEMORY = 30
FIRST_FAILURE_RATE = 0.1
# A batch is stopped early, since one program that hangs the compiler would use up the time of all. That is no
# verdict: its programs are compiled again, in the end alone and with the whole limit.
LEAST_SECONDS, TIMES_THE_LAST_PACE = 5, 4

# It is one word to Swift's mangling, which abbreviates only words that it has already spelled out.
_TAG = re.compile(r"_?gsq(\d+)q")
_WORD = re.compile(r"\w+")


class Batcher:
    def __init__(self, compiler: Compiler) -> None:
        self._compiler = compiler
        self._failure_rate = FIRST_FAILURE_RATE
        self._lines = float(FIXED_COST_IN_LINES)  # of a program with its glue
        self._seconds_per_line = math.inf

    @property
    def size(self) -> int:
        """The size n at which fixed / n + rate * lines * n / 2, the overhead per program, is least."""
        best = math.sqrt(2 * FIXED_COST_IN_LINES / self._lines / max(self._failure_rate, 1e-6))
        return min(LARGEST_BATCH, math.ceil(best))

    def observe(self, cases: Mapping[int, Case], workspace: Workspace) -> dict[int, Observation]:
        seen: dict[int, Observation] = {}
        waiting = list(cases)
        while waiting:
            size = self.size
            chosen, waiting = waiting[:size], waiting[size:]
            texts = {number: _member_text(cases[number].program, number) for number in chosen}
            for number, observation in self._settle(texts, cases, workspace).items():
                seen[number] = observation
                failed = observation.ending is Ending.REJECTED or observation.ending.is_compiler_failure
                self._failure_rate += (failed - self._failure_rate) / RATE_MEMORY
                self._lines += (texts[number].count("\n") - self._lines) / RATE_MEMORY
        return seen

    def _compile(self, text: str, workspace: Workspace) -> Exit:
        lines, before = text.count("\n"), sum(os.times()[2:4])
        patience = LEAST_SECONDS + TIMES_THE_LAST_PACE * self._seconds_per_line * lines
        if not (ended := self._compiler.compile(workspace, text, most_seconds=patience)).status:
            self._seconds_per_line = (sum(os.times()[2:4]) - before) / lines
        return ended

    def _settle(
        self, texts: dict[int, str], cases: Mapping[int, Case], workspace: Workspace
    ) -> dict[int, Observation]:
        seen: dict[int, Observation] = {}
        groups = [list(texts)]
        while groups:
            if not (group := groups.pop()):
                continue
            batch = _Batch({number: texts[number] for number in group})
            ended = self._compile(batch.text, workspace)
            if not ended.status:
                try:
                    seen |= Library(self._compiler, workspace).run_cases(
                        {number: cases[number] for number in group}
                    )
                    continue
                except LinkError:
                    pass
            suspects = batch.suspects(ended)
            if not suspects:
                groups += [group[: len(group) // 2], group[len(group) // 2 :]]
                continue
            has_failed = ended.status not in (0, -signal.SIGXCPU)
            for number in suspects:
                seen[number] = _own_crash(ended) or observe_alone(
                    cases[number], self._compiler, workspace, suspect=has_failed
                )
            groups.append([number for number in group if number not in suspects])
        return seen


class _Batch:
    def __init__(self, texts: Mapping[int, str]) -> None:
        programs = "".join(texts.values())
        head = "".join((prelude.IMPORTS, glue.IMPORTS, *prelude.helpers_for(programs)))
        self.text = head + programs
        self._numbers = list(texts)
        self._first_lines = [head.count("\n") + 1]
        for text in texts.values():
            self._first_lines.append(self._first_lines[-1] + text.count("\n"))

    def suspects(self, ended: Exit) -> set[int]:
        """The programs that a failure points at; none if it leaves doubt."""
        if len(self._numbers) == 1:
            return set(self._numbers)
        if ended.status > 0:
            return self._owners(reports.error_lines(ended.output))
        stack = reports.stack_of(ended.output)
        lines = [int(line) for line in re.findall(rf"{SOURCE_NAME}:(\d+)", stack)]
        named = self._owners(lines) | {int(number) for number in _TAG.findall(stack)}
        return named if len(named) == 1 and named <= set(self._numbers) else set()

    def _owners(self, lines: list[int]) -> set[int]:
        places = {bisect_right(self._first_lines, line) - 1 for line in lines}
        return {self._numbers[place] for place in places if 0 <= place < len(self._numbers)}


def _own_crash(ended: Exit) -> Observation | None:
    """A crash in one of the program's own functions needs no second look.

    Anything else does: the glue or the renaming may have caused it, and a time limit is the whole batch's.
    """
    if ended.status >= 0:
        return None
    failure = reports.compiler_failure(ended)
    stack = reports.stack_of(ended.output)
    if failure.ending is not Ending.COMPILER_CRASHED or not _TAG.search(stack) or "gradsmith" in stack.lower():
        return None
    message = re.sub(rf" \(at {SOURCE_NAME}[:\d]*\)", "", _TAG.sub("", failure.message))
    return replace(failure, message=message, signature=_TAG.sub("", failure.signature))


def can_be_batched(program: Program) -> bool:
    """An operator cannot be renamed, so one on types that all programs share would change what the others mean."""
    operators = (each for each in program.functions if is_operator(each.name))
    return all(any(isinstance(part.type, StructType) for part in each.parameters) for each in operators)


def _member_text(program: Program, number: int) -> str:
    """The program and its glue, with a tag on each name that could clash with another program's."""
    names = {
        program.error_name,
        *(struct.name for struct in program.structs),
        *(protocol.name for protocol in program.protocols),
        *(function.name for function in program.functions if not isinstance(function.owner, StructType)),
    }
    names |= {derivative_name(each) for each in program.functions if each.custom_derivative}
    tagged = {name: f"{name}_gsq{number}q" for name in names}
    text = print_declarations(program) + glue.glue(Entry(program), number)
    return _WORD.sub(lambda word: tagged.get(word[0], word[0]), text)
