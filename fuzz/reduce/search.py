"""Try-and-commit: runs the passes, and keeps each simpler case that still fails in the same way."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from fuzz.checking import Result, Subject
from fuzz.reduce.candidates import gate, make_candidate, tidied
from fuzz.reduce.drafts import draft_of
from fuzz.reduce.passes import TIERS, Pass
from fuzz.reduce.pruning import without_dead_code
from fuzz.reduce.size import size_of
from fuzz.reduce.trials import Budget, Failure, Listener, Memory, Trials
from fuzz.targets.base import Target
from oracles.language.case import Case
from oracles.language.casefile import format_case, parse_any_case
from oracles.language.walk import count_statements
from oracles.numeric import DEFAULT_BUDGET, LARGE_BUDGET
from oracles.verdicts import Verdict

# A cut often makes a loop endless, and the oracle should find that out quickly. A candidate may take this many
# times the operations of the best case, and never need take fewer than the floor.
OPERATIONS_SLACK = 4
OPERATIONS_FLOOR = 2_000
# A compiler call costs about as much as so many statements. So a larger candidate takes more room in a batch.
STATEMENTS_TO_A_CALL = 10
# Of the first batch after a success. A crash of the compiler gets 1, since each success costs the others a call.
FIRST_ROOM = 3.0


class _Place(NamedTuple):
    """In a tier's proposals."""

    pass_number: int
    position: int


@dataclass(frozen=True, slots=True)
class Reduction:
    subject: Subject
    result: Result  # confirmed alone, with its reproducer
    candidates: int  # how many were compiled
    finished: bool  # false if the budget ran out first

    @property
    def case(self) -> Case:
        """Its header is empty."""
        return self.subject.case


def reduce_case(
    case: Case,
    failure: Result,
    target: Target,
    budget: Budget | None = None,
    listener: Listener | None = None,
    memory: Memory | None = None,
    admits: Callable[[Case], bool] = lambda case: True,
    *,
    loosely: bool = False,
) -> Reduction | None:
    """The simplest case found that fails on the target as `failure` does, by way of candidates that it `admits`.

    `loosely`, a crash may turn into any other, for a caller that goes back for the one that it started with.

    It is None if the case does not fail so when it is printed afresh and run alone: the failure may need the
    file's own spelling or other programs beside it, or the oracle may be unable to run the case.
    """
    goal = Failure.of(failure)
    if goal is None:
        raise ValueError(f"there is nothing to reduce: the verdict is {failure.verdict}")
    subject = gate(Case(case.program, case.points), LARGE_BUDGET)
    if subject is None:
        return None
    listener = listener or Listener()
    trials = Trials(goal, target, budget or Budget(), listener, memory or Memory(), loosely=loosely)
    return _Search(subject, trials, listener, admits).run()


class _Search:
    def __init__(self, start: Subject, trials: Trials, listener: Listener, admits: Callable[[Case], bool]) -> None:
        self._trials, self._listener, self._admits = trials, listener, admits
        self._history: list[Subject] = []
        self._refuted: set[str] = set()
        self._operations = DEFAULT_BUDGET
        self._adopt(start)

    def run(self) -> Reduction | None:
        trials = self._trials
        if not trials.calibrate(self._history[0]):
            return None
        while self._history:
            self._descend()
            best = self._history[-1]
            if result := self._confirm(best):
                return Reduction(best, result, trials.count, not trials.exhausted)
            trials.alone = True
            self._retreat()
        return None

    def _confirm(self, subject: Subject) -> Result | None:
        """Users get the case as a file, so it must also read back."""
        is_readable = isinstance(parse_any_case(format_case(subject.case)), Case)
        return self._trials.confirm(subject) if is_readable else None

    def _descend(self) -> None:
        """A tier's turn comes when those before it can do no more."""
        while any(map(self._run_tier, TIERS)):
            pass

    def _retreat(self) -> None:
        """The best case failed only by chance or in company. Go back to one that fails alone, in growing steps."""
        step = 1
        while len(self._history) > 1:
            self._refuted.add(self._trials.text_of(self._history[-1].case))
            del self._history[max(1, len(self._history) - step) :]
            if result := self._confirm(self._history[-1]):
                self._commit(self._history.pop(), result)
                return
            step *= 2
        self._history.clear()

    def _run_tier(self, tier: Sequence[Pass]) -> bool:
        """After each success it goes on from the same place in the list of proposals, made anew."""
        before, place = len(self._history), _Place(0, 0)
        while success := self._commit_first(self._worth_compiling(tier, place)):
            place = success
        return len(self._history) > before

    def _worth_compiling(self, tier: Sequence[Pass], start: _Place) -> Iterator[tuple[_Place, Subject]]:
        seen: set[str] = set()
        for number, pass_ in islice(enumerate(tier), start.pass_number, None):
            # Where dead code is needed for the failure, sweeping it away would spoil every proposal.
            proposals = pass_.propose(self._draft) if self._is_swept or not pass_.sweep else ()
            first = start.position if number == start.pass_number else 0
            for position, proposal in islice(enumerate(proposals), first, None):
                if self._trials.exhausted:
                    return
                case = make_candidate(proposal, self._draft, sweep=pass_.sweep, tidy=self._is_tidy)
                if case is None or (text := self._trials.text_of(case)) in self._refuted:
                    continue
                if text not in seen and size_of(case) < self._size and (subject := self._gate(case)):
                    seen.add(text)
                    yield _Place(number, position), subject

    def _gate(self, case: Case) -> Subject | None:
        subject = gate(case, self._operations) if self._admits(case) else None
        if subject is None or subject.expectation is None or not subject.features <= self._trials.target.features:
            return None
        needs_numbers = self._trials.goal.verdict in (Verdict.WRONG_VALUE, Verdict.WRONG_GRADIENT)
        return None if needs_numbers and all(point.doubt for point in subject.expectation.points) else subject

    def _commit_first(self, subjects: Iterator[tuple[_Place, Subject]]) -> _Place | None:
        """Returns the place of the first proposal that worked.

        Successes come in runs, and all but one in a batch are wasted. So batches start small, and grow.
        """
        room = FIRST_ROOM if self._trials.goal.at_run_time else 1.0
        while batch := list(islice(_filling(room, subjects), self._trials.batch_size)):
            successes = []
            for (place, subject), result in zip(batch, self._trials.run([each for _, each in batch]), strict=True):
                if result:
                    successes.append((place, subject, result))
                else:
                    self._refuted.add(self._trials.text_of(subject.case))
            if successes:
                self._commit(*min(successes, key=lambda each: size_of(each[1].case))[1:])
                return successes[0][0]
            room *= 2
        return None

    def _commit(self, subject: Subject, result: Result) -> None:
        self._adopt(subject)
        self._listener.on_smaller(subject.case, result)

    def _adopt(self, subject: Subject) -> None:
        self._history.append(subject)
        self._size = size_of(subject.case)
        self._draft = draft = draft_of(subject.case)
        self._is_swept = without_dead_code(draft) == draft
        self._is_tidy = tidied(draft) == draft
        counts = [point.operations for point in subject.expectation.points] if subject.expectation else []
        if known := [count for count in counts if count is not None]:
            self._operations = max(OPERATIONS_FLOOR, OPERATIONS_SLACK * max(known))


def _filling(room: float, subjects: Iterator[tuple[_Place, Subject]]) -> Iterator[tuple[_Place, Subject]]:
    while room > 0 and (taken := next(subjects, None)):
        room -= max(1, count_statements(taken[1].case.program) / STATEMENTS_TO_A_CALL)
        yield taken
