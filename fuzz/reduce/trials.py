"""Asks a target whether cases still show the failure, within a budget, and notes other failures on the way."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fuzz.checking import RUNS_ALONE, Confirmation, Result, Subject, check_alone, check_batch
from fuzz.targets.base import Target
from oracles.language.case import Case
from oracles.language.casefile import format_case
from oracles.language.printer import print_declarations
from oracles.symptoms import Manner
from oracles.verdicts import Verdict

# One fault often shows under several verdicts, so the first few other failures hold nearly all that is new.
MAX_STRAYS = 4
# The candidates of a few dozen reductions, in about 10 MB.
REMEMBERED = 4000

_WILD = (Verdict.DOUBLE_FREE, Verdict.USE_AFTER_FREE, Verdict.BAD_ACCESS, Verdict.RUNTIME_CRASH)
_DIAGNOSTIC = re.compile(r":\d+:\d+: error: ")


class Failure(NamedTuple):
    """What reduction keeps. Targets take names and numbers out of signatures, so these outlast renaming."""

    verdict: Verdict
    specific_to_differentiation: bool
    at_run_time: bool
    signature: str
    after_errors: bool  # a compiler that crashes on code which it has refused has another fault, whatever it prints
    manner: Manner | None

    @classmethod
    def of(cls, result: Result) -> "Failure | None":
        seen = result.judgement
        if seen is None or not result.is_finding:
            return None
        ran = seen.step is not None
        after_errors = not ran and _DIAGNOSTIC.search(seen.explanation) is not None
        return cls(seen.verdict, seen.specific_to_differentiation, ran, seen.signature, after_errors, seen.manner)

    def loosened(self) -> "Failure":
        """Without what wild memory decides: the words of a crash, and whether a bad pointer is caught or kills."""
        if self.verdict in _WILD and self.manner in (None, Manner.STRAY):
            return self._replace(verdict=Verdict.RUNTIME_CRASH, signature="", manner=None)
        return self._replace(signature="")


@dataclass(frozen=True, slots=True)
class Budget:
    """Reduction stops at the first of the two limits, and then confirms what it has."""

    candidates: int = 5000  # compiled; a generated program takes a few hundred at most
    seconds: float = 600.0


@dataclass(frozen=True, slots=True)
class Listener:
    """Hears of things the moment that they happen, so that an interruption loses nothing."""

    on_smaller: Callable[[Case, Result], None] = lambda case, result: None
    on_stray: Callable[[Case, Result], None] = lambda case, result: None  # another failure, confirmed alone
    on_trial: Callable[[Case, Result], None] = lambda case, result: None  # each candidate, whatever it showed
    ignored: frozenset[Failure] = field(default_factory=frozenset)  # strays that it need not hear of


class Memory:
    """What one target made of recent cases. Reductions of one fault end alike, so they save by sharing it."""

    def __init__(self) -> None:
        self._results: dict[str, Result] = {}

    def results(
        self, subjects: Sequence[Subject], texts: Sequence[str], run: Callable[[list[Subject]], list[Result]]
    ) -> list[Result]:
        if len(self._results) > REMEMBERED:
            self._results.clear()
        new = {text: subject for text, subject in zip(texts, subjects, strict=True) if text not in self._results}
        self._results.update(zip(new, run(list(new.values())), strict=True))
        return [self._results[text] for text in texts]


class Trials:
    def __init__(
        self,
        goal: Failure,
        target: Target,
        budget: Budget,
        listener: Listener,
        memory: Memory,
        *,
        loosely: bool = False,
    ) -> None:
        self.goal, self.target, self._loosely = goal, target, loosely
        self.alone = False  # whether each case gets a compiler call and a process of its own
        self.count = 0
        self._kept = {goal}
        self._budget, self._listener, self._memory = budget, listener, memory
        self._deadline = time.monotonic() + budget.seconds
        self._strays: set[Failure] = set()

    @property
    def exhausted(self) -> bool:
        return self.count >= self._budget.candidates or time.monotonic() >= self._deadline

    @property
    def batch_size(self) -> int:
        return 1 if self.alone else max(1, min(self.target.batch_size, self._budget.candidates - self.count))

    def text_of(self, case: Case) -> str:
        """All of the case that can bear on the failure. The points cannot change what a compiler does."""
        return format_case(case) if self.goal.at_run_time else print_declarations(case.program)

    def run(self, subjects: Sequence[Subject]) -> list[Result | None]:
        """For each subject, its result if that is the failure being kept."""
        results = self._results(subjects)
        for subject, result in zip(subjects, results, strict=True):
            self._listener.on_trial(subject.case, result)
            self._note_stray(subject, Failure.of(result))
        return [result if self._is_kept(Failure.of(result)) else None for result in results]

    def calibrate(self, start: Subject) -> bool:
        """Learn how the unreduced case shows its failure. Returns whether it does at all.

        A compiler that reads wild memory dies differently from run to run. The signatures that one case shows when
        run alone are taken for one fault's. A batch is compiled under other names and flags, in which some failures
        hide or look different; then every candidate is run alone.
        """
        if self._is_kept(Failure.of(first := self._results([start])[0])):
            return True
        for _ in range(RUNS_ALONE):
            seen = Failure.of(check_alone(start, self.target))
            if seen and seen._replace(signature=self.goal.signature) == self.goal:
                self._kept.add(seen)
                self.alone = not self._is_kept(Failure.of(first))
                return True
        return False

    def confirm(self, subject: Subject) -> Result | None:
        """The result, with its reproducer, if the subject shows the failure being kept when it is run alone."""
        return self._confirm(subject, self._is_kept)

    def _is_kept(self, failure: Failure | None) -> bool:
        is_alike = self._loosely and failure is not None and failure.loosened() == self.goal.loosened()
        return is_alike or failure in self._kept

    def _confirm(self, subject: Subject, is_sought: Callable[[Failure | None], bool]) -> Result | None:
        for attempt in range(RUNS_ALONE):
            result = check_alone(subject, self.target)
            if is_sought(Failure.of(result)):
                result = replace(result, confirmation=Confirmation.SOMETIMES if attempt else Confirmation.CONFIRMED)
                return result.with_reproducer(subject.case, subject.expectation, self.target)
        return None

    def _results(self, subjects: Sequence[Subject]) -> list[Result]:
        texts = [self.text_of(subject.case) for subject in subjects]
        return self._run(subjects) if self.alone else self._memory.results(subjects, texts, self._run)

    def _run(self, subjects: Sequence[Subject]) -> list[Result]:
        self.count += len(subjects)
        if self.alone:
            return [check_alone(subject, self.target) for subject in subjects]
        return [result for [result] in check_batch(subjects, [self.target], confirm=False)]

    def _note_stray(self, subject: Subject, failure: Failure | None) -> None:
        if failure is None or self._is_kept(failure) or failure in (*self._strays, *self._listener.ignored):
            return
        if len(self._strays) < MAX_STRAYS:
            self._strays.add(failure)
            if result := self._confirm(subject, lambda seen: seen == failure):
                self._listener.on_stray(subject.case, result)
