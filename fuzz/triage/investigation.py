"""Explains one failing case: which known causes it holds, and what is new in it."""

import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from fuzz.checking import Confirmation, Result, check_batch
from fuzz.reduce import Budget, Failure, Listener
from fuzz.reduce.configurations import ranked
from fuzz.targets.base import Target
from fuzz.triage import owners
from fuzz.triage.avoiding import avoid
from fuzz.triage.casebook import Casebook, explaining
from fuzz.triage.causes import Cause, triggers_of
from fuzz.triage.discovery import Discovery, discover
from fuzz.triage.probing import Prober
from fuzz.triage.sameness import joined, plainly_same
from fuzz.triage.symptoms import Kind, kind_of, signature_of
from oracles.language.case import Case

# A program that still fails with this many new triggers taken out holds something that they do not catch.
MOST_LESSONS = 6


@dataclass(frozen=True, slots=True)
class Attributed:
    cause_id: str


@dataclass(frozen=True, slots=True)
class Learned:
    discovery: Discovery
    twin_id: str | None  # the cause of which it is a variant


@dataclass(frozen=True, slots=True)
class Audited:
    """A failure that this cause accounts for is being reduced all the same."""

    cause_id: str


class Investigation:
    def __init__(
        self,
        targets: Sequence[Target],
        causes: Sequence[Cause],
        budget: Budget,
        listener: Listener,
        doubted: Collection[str] = (),
    ) -> None:
        """The targets are of one family. With no candidates in the budget, it only attributes.

        `doubted` are the ids of causes whose triggers may hide other faults.
        """
        self.is_complete = False  # whether the causes that it named account for every failure
        self._book = Casebook(targets, causes)
        self.causes, self._targets = self._book.causes, self._book.targets
        self._budget, self._listener, self._doubted = budget, listener, doubted
        self._deadline = 0.0
        self._credited: set[str] = set()

    def run(self, case: Case, failures: Sequence[Result]) -> Iterator[Attributed | Audited | Learned]:
        """It may be given one case after another, and names each cause once. Each case gets the whole budget."""
        self._deadline = time.monotonic() + self._budget.seconds
        lessons, named_before, self.is_complete = 0, frozenset(self._credited), False
        stuck: dict[Kind | None, str] = {}  # by kind of failure: a known cause that cannot be taken out of the case
        for failure in ranked(failures):
            if failure.confirmation is Confirmation.IN_BATCH:
                if not (cause := owners.by_signature(self._book, failure)):
                    return
                yield from self._credit(cause)
                continue
            if (known := stuck.get(kind_of(failure))) and explaining([self.causes[known]], failure):
                continue
            if cause := owners.by_component(self._book, case, failure):
                yield from self._credit(cause)
                continue
            named_elsewhere = frozenset(self._credited - named_before)
            while lead := self._unexplained(case, failure, named_elsewhere):
                if cause := owners.by_complaints(self._book, *lead) or owners.by_manner_or_pass(self._book, *lead):
                    yield from self._credit(cause)
                    break
                before = dict(self.causes)
                if lessons == MOST_LESSONS or not (learned := self._learn(*lead)):
                    return
                lessons += 1
                yield learned
                if learned.twin_id and not self.causes[learned.twin_id].says_more_than(before[learned.twin_id]):
                    stuck[kind_of(failure)] = learned.twin_id
                    break
            else:
                if not lessons:
                    yield from self._audit(case, failure)
                # To ask each suspect again on this configuration would cost a compilation apiece.
                if not explaining((self.causes[each] for each in named_elsewhere), failure):
                    yield from map(Attributed, self._showing(case, failure))
        self.is_complete = True

    def _audit(self, case: Case, failure: Result) -> Iterator[Audited | Learned]:
        """Only reduction tells a cause from another that holds its trigger and goes wrong in the same way."""
        suspects = self._book.suspects(case, failure.target)
        for cause in explaining(suspects, failure):
            if cause.id in self._doubted and not _crashes_as(cause, failure):
                rest, result = self._without(case, _but(cause, suspects), failure, confirm=True)
                if (
                    result.is_finding
                    and explaining([cause], result)
                    and cause.is_held_by(rest)
                    and not _crashes_as(cause, result)
                ):
                    self._doubted = ()
                    yield Audited(cause.id)
                    yield from filter(None, [self._learn(rest, result)])

    def _credit(self, cause: Cause) -> Iterator[Attributed]:
        if cause.id not in self._credited:
            self._credited.add(cause.id)
            yield Attributed(cause.id)

    def _unexplained(
        self, case: Case, failure: Result, named_elsewhere: frozenset[str]
    ) -> tuple[Case, Result] | None:
        """The form of the case to reduce next, with its failure. None if known causes are all that it holds."""
        suspects = self._book.suspects(case, failure.target)
        rest, result = self._without(case, suspects, failure, confirm=True)
        if result.is_finding:
            # Where a trigger could not be taken out, reducing would only find its cause again.
            return None if any(each.is_held_by(rest) for each in explaining(suspects, result)) else (rest, result)
        # A known trigger may hide a narrower fault, which gives itself away by another symptom. But one
        # that fails this very program on another configuration is likelier to have changed its symptom.
        is_explained = explaining(suspects, failure) or any(each.id in named_elsewhere for each in suspects)
        return None if result.was_checked and is_explained else (case, failure)

    def _showing(self, case: Case, failure: Result) -> list[str]:
        """Of the causes that it holds, those not yet named that make it fail with the others taken out."""
        suspects = self._book.suspects(case, failure.target)

        def shows_alone(cause: Cause) -> bool:
            others = _but(cause, suspects)
            return cause.id in self._credited or self._without(case, others, failure, confirm=False)[1].is_finding

        shown = [cause.id for cause in list(filter(shows_alone, suspects)) or explaining(suspects, failure)[:1]]
        unnamed = [each for each in shown if each not in self._credited]
        self._credited.update(shown)
        return unnamed

    def _without(
        self, case: Case, causes: Sequence[Cause], failure: Result, *, confirm: bool
    ) -> tuple[Case, Result]:
        """The case with their sites rewritten, and its result. If that cannot be done, the case as it was."""
        _, absent = self._book.held_and_absent(case, failure.target)  # a cure must not bring one of these in
        rest = avoid(case, triggers_of((*causes, *absent)))
        if rest is case or (subject := owners.gate_like(rest, case)) is None:
            return case, failure
        [[result]] = check_batch([subject], [self._targets[failure.target]], confirm=confirm)
        return subject.case, result

    def _learn(self, case: Case, failure: Result) -> Learned | None:
        if not self._budget.candidates or (seconds := self._deadline - time.monotonic()) <= 0:
            return None
        failure = self._on_first_target(case, failure)
        _, absent = self._book.held_and_absent(case, failure.target)
        targets, budget = list(self._targets.values()), replace(self._budget, seconds=seconds)
        discovery = discover(case, failure, targets, triggers_of(absent), budget, self._listener, self._kin_of)
        if discovery is None:
            return None
        twin, new = self._twin_of(discovery)
        home = twin.widened(new) if twin else new
        self.causes[home.id] = home
        self._credited.add(home.id)
        return Learned(replace(discovery, cause=new), twin.id if twin else None)

    def _on_first_target(self, case: Case, failure: Result) -> Result:
        """The same failure there, unless a known cause may be behind it. A family lists its quickest first."""
        first = next(iter(self._targets.values()))
        if first.name == failure.target or self._book.suspects(case, first.name):
            return failure
        if not (subject := owners.gate_like(case, case)):
            return failure
        [[result]] = check_batch([subject], [first])
        is_same = result.confirmation is Confirmation.CONFIRMED and Failure.of(result) == Failure.of(failure)
        return result if is_same else failure

    def _kin_of(self, new: Cause) -> Cause | None:
        return next((old for old in self._book.comparable_with(new) if old.study and plainly_same(old, new)), None)

    def _twin_of(self, discovery: Discovery) -> tuple[Cause | None, Cause]:
        """The known cause of which it is a variant, and its own cause, with any trigger that joins the two."""
        new, failure = discovery.cause, discovery.failures[0]
        if new.id in self.causes:
            return self.causes[new.id], new
        olds = self._book.comparable_with(new)
        if twin := next((old for old in olds if plainly_same(old, new)), None):
            return twin, new
        others = triggers_of(each for each in (*olds, new) if each.bears_on(failure.target))
        for old in olds:
            if joint := joined(old, new, Prober(self._targets[failure.target], failure, others)):
                return old, replace(new, triggers=(*new.triggers, joint))
        return None, new


def _crashes_as(cause: Cause, failure: Result) -> bool:
    signature = signature_of(failure)
    return kind_of(failure) is Kind.COMPILER and cause.study is not None and cause.study.signature == signature


def _but(cause: Cause, causes: Sequence[Cause]) -> list[Cause]:
    return [each for each in causes if each is not cause]
