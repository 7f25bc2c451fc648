"""Reduces a user's file: on the typed tree where it can, and as text until it can."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from fuzz.checking import Result
from fuzz.checking_files import check_case
from fuzz.reduce import cvise
from fuzz.reduce.configurations import left_behind, ranked
from fuzz.reduce.header import header_for
from fuzz.reduce.search import reduce_case
from fuzz.reduce.text import AnyCase, TextSearch, with_header
from fuzz.reduce.trials import Budget, Listener
from fuzz.targets.base import Target
from oracles.language.case import Case, ForeignCase, Header
from oracles.language.casefile import format_case
from oracles.language.errors import InputError
from oracles.language.walk import count_statements


@dataclass(frozen=True, slots=True)
class FailingFile:
    text: str  # its comments state the failures
    statements: int | None  # None outside our subset
    failures: tuple[Result, ...]  # the first is the one that was kept


@dataclass(frozen=True, slots=True)
class FileReduction:
    reduced: FailingFile
    candidates: int
    finished: bool  # false if the budget ran out first


def reduce_file(
    case: AnyCase,
    targets: Sequence[Target],
    budget: Budget | None = None,
    on_smaller: Callable[[FailingFile], None] = lambda _: None,
    on_stray: Callable[[FailingFile], None] = lambda _: None,
) -> FileReduction:
    """`on_smaller` first gets the case itself. Raises InputError if it fails on none of the targets."""
    results = check_case(case, targets)
    failures = ranked(each for each in results if each.is_finding)
    if not failures:
        raise InputError(_why_not(case, results))
    if isinstance(case, ForeignCase):
        _require_cvise(case, f"it is outside our subset (line {case.reason.line}: {case.reason.message})")
    target = next(each for each in targets if each.name == failures[0].target)

    def file(case: AnyCase, failures: Sequence[Result], base: Header) -> FailingFile:
        header = header_for(base, failures, target.options)
        if isinstance(case, ForeignCase):
            return FailingFile(with_header(case.source, header), None, tuple(failures))
        text = with_header(case.source, header) if case.source else format_case(replace(case, header=header))
        return FailingFile(text, count_statements(case.program), tuple(failures))

    def stray(other: AnyCase, result: Result) -> None:
        on_stray(file(other, [result], Header(description=(f"{result.verdict}, met while reducing another case",))))

    on_smaller(file(case, failures, case.header))
    run = _Run(
        target, budget or Budget(), lambda best, result: on_smaller(file(best, [result], case.header)), stray
    )
    best, kept = run.reduce(case, failures[0])
    others = check_case(best, [each for each in targets if each is not target])
    shown = [kept, *(each for each in others if each.is_finding)]
    for failure in left_behind(failures[1:], shown):
        stray(case, failure)
    return FileReduction(file(best, shown, case.header), run.candidates, run.finished)


class _Run:
    def __init__(
        self,
        target: Target,
        budget: Budget,
        on_smaller: Callable[[AnyCase, Result], None],
        on_stray: Callable[[AnyCase, Result], None],
    ) -> None:
        self.candidates, self.finished = 0, True
        self._target, self._budget, self._on_smaller, self._on_stray = target, budget, on_smaller, on_stray
        self._deadline = time.monotonic() + budget.seconds

    def reduce(self, case: AnyCase, failure: Result) -> tuple[AnyCase, Result]:
        if isinstance(case, ForeignCase):
            case, failure = self._as_text(case, failure)
        if isinstance(case, ForeignCase):
            return case, failure
        listener = Listener(self._on_smaller, self._on_stray)
        if reduction := reduce_case(case, failure, self._target, self._rest(), listener):
            self.candidates += reduction.candidates
            self.finished = reduction.finished
            return reduction.case, reduction.result
        self._on_smaller(case, failure)
        _require_cvise(case, "its failure does not show once it is printed afresh")
        return self._as_text(case, failure)

    def _as_text(self, case: AnyCase, failure: Result) -> tuple[AnyCase, Result]:
        """A foreign file is handed back as soon as it is within our subset, where reduction is much quicker."""
        is_foreign = isinstance(case, ForeignCase)
        search = TextSearch(case, failure, self._target, self._on_smaller, self._on_stray)
        self.finished = search.run(self._rest(), lambda: is_foreign and isinstance(search.best, Case))
        self.candidates += search.count
        return search.best, search.result

    def _rest(self) -> Budget:
        return Budget(self._budget.candidates - self.candidates, self._deadline - time.monotonic())


def _require_cvise(case: AnyCase, why: str) -> None:
    if not cvise.is_installed():
        raise InputError(f"{case.path}: {why}, so it can only be reduced as text; {cvise.HOW_TO_GET_IT}")


def _why_not(case: AnyCase, results: Sequence[Result]) -> str:
    verdicts = ", ".join(f"{each.verdict} on {each.target}" for each in results)
    tried = {each.target for each in results}
    hints = [f"--target {each.target}" for each in case.header.expect if each.target not in tried]
    hints += [f"--fault {fault}" for fault in case.header.faults]
    advice = f"its comments suggest {hints[0]}" if hints else "name the target that it fails on with --target"
    return f"{case.path or '<text>'}: it does not fail ({verdicts}), so there is nothing to reduce; {advice}"
