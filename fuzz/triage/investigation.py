"""Explains one failing case: which known causes it holds, and what is new in it."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from fuzz.checking import Confirmation, Result, check_batch
from fuzz.reduce import Budget, Failure, Listener
from fuzz.reduce.candidates import gate
from fuzz.reduce.configurations import ranked
from fuzz.targets.base import Target
from fuzz.triage.avoiding import avoid
from fuzz.triage.causes import Cause, triggers_of
from fuzz.triage.discovery import Discovery, blame, complaints_of, discover, examined, studied
from fuzz.triage.facts import Survey
from fuzz.triage.probing import Prober
from fuzz.triage.sameness import joined, plainly_same
from fuzz.triage.symptoms import Kind, kind_of, symptoms_of
from fuzz.triage.triggers import holds
from oracles.language.case import Case
from oracles.numeric import DEFAULT_BUDGET, LARGE_BUDGET, evaluate

# A program that still fails with this many new triggers taken out holds something that they do not catch.
MOST_LESSONS = 6

# What this process has found out about causes that came from files, for each set of open targets.
_EXAMINED: WeakKeyDictionary[Target, dict[tuple[object, ...], Cause]] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True)
class Attributed:
    cause_id: str


@dataclass(frozen=True, slots=True)
class Learned:
    discovery: Discovery
    twin_id: str | None  # the cause of which it is a variant


class Investigation:
    def __init__(
        self, targets: Sequence[Target], causes: Sequence[Cause], budget: Budget, listener: Listener
    ) -> None:
        """The targets are of one family. With no candidates in the budget, it only attributes."""
        self.is_complete = False  # whether the causes that it named account for every failure
        self.causes = {cause.id: cause for cause in causes if cause.family == targets[0].family}
        self._targets = {target.name: target for target in targets}
        self._budget, self._listener = budget, listener
        self._deadline = time.monotonic() + budget.seconds
        self._examined = _EXAMINED.setdefault(targets[0], {})
        self._credited: set[str] = set()

    def run(self, case: Case, failures: Sequence[Result]) -> Iterator[Attributed | Learned]:
        lessons = 0
        stuck: dict[Kind | None, str] = {}  # by kind of failure: a known cause that cannot be taken out of the case
        for failure in ranked(failures):
            if failure.confirmation is Confirmation.IN_BATCH:
                if not (cause := self._owner_of_signature(failure)):
                    return
                yield from self._credit(cause)
                continue
            if (known := stuck.get(kind_of(failure))) and _explaining([self.causes[known]], failure):
                continue
            if cause := self._owner_of_component(case, failure):
                yield from self._credit(cause)
                continue
            named_elsewhere = frozenset(self._credited)
            while lead := self._unexplained(case, failure, named_elsewhere):
                if cause := self._owner_of_complaints(*lead) or self._owner_of_many_shapes(*lead):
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
                yield from map(Attributed, self._showing(case, failure))
        self.is_complete = True

    def _owner_of_signature(self, failure: Result) -> Cause | None:
        """No experiment can be made on a failure that needs other programs, so its signature has to do."""
        if not (seen := Failure.of(failure)) or not seen.signature:
            return None
        target = self._targets[failure.target]
        for cause in _explaining([self._with_symptoms(each) for each in list(self.causes.values())], failure):
            subject = gate(cause.case, LARGE_BUDGET)
            if subject and Failure.of(next(check_batch([subject], [target], confirm=False))[0]) == seen:
                return cause
        return None

    def _owner_of_component(self, case: Case, failure: Result) -> Cause | None:
        """The cause that reduction would join it to, if that has shapes enough or came from a file."""
        if (component := self._targets[failure.target].component(case)) is None:
            return None
        causes = [self._with_symptoms(each) for each in list(self.causes.values())]
        owners = (each for each in _explaining(causes, failure) if each.component == component)
        return next(
            (each for each in owners if each.case.path or (each.study and each.study.has_enough_shapes)),
            None,
        )

    def _owner_of_complaints(self, case: Case, failure: Result) -> Cause | None:
        """The same where causes with shapes enough account for all that the compiler's verifier says of it."""
        studies = [(each, each.study) for each in self.causes.values() if each.study and each.study.complaints]
        owners = {said: each for each, study in studies if study.has_enough_shapes for said in study.complaints}
        seen = complaints_of(case, failure, self._targets[failure.target]) if owners else frozenset()
        return (
            owners[min(seen)] if seen and seen <= owners.keys() and kind_of(failure) is not Kind.NUMBERS else None
        )

    def _owner_of_many_shapes(self, case: Case, failure: Result) -> Cause | None:
        """The same for wrong code that fails in one distinctive way, or needs one optional pass."""
        kind = kind_of(failure)
        owners = [
            (each, each.study.blamed)
            for each in _explaining(list(self.causes.values()), failure)
            if each.study and each.study.has_enough_shapes and not each.component
        ]
        if not (owners and kind) or kind is Kind.COMPILER:
            return None
        if not (kind.is_distinctive or any(blamed for _, blamed in owners)):
            return None
        subject = gate(case, _operations_for(case))
        needed = blame(subject, failure, self._targets[failure.target]) if subject else None
        return next((each for each, blamed in owners if blamed == needed and (needed or kind.is_distinctive)), None)

    def _credit(self, cause: Cause) -> Iterator[Attributed]:
        if cause.id not in self._credited:
            self._credited.add(cause.id)
            yield Attributed(cause.id)

    def _suspects(self, case: Case, failure: Result) -> list[Cause]:
        survey = Survey(case.program)
        held = [
            each for each in self.causes.values() if each.bears_on(failure.target) and holds(survey, each.triggers)
        ]
        return [cause for cause in map(self._with_symptoms, held) if cause.symptoms]

    def _unexplained(
        self, case: Case, failure: Result, named_elsewhere: frozenset[str]
    ) -> tuple[Case, Result] | None:
        """The form of the case to reduce next, with its failure. None if known causes are all that it holds."""
        suspects = self._suspects(case, failure)
        rest, result = self._without(case, suspects, failure, confirm=True)
        if result.is_finding:
            # Where a trigger could not be taken out, reducing would only find its cause again.
            return None if any(each.is_held_by(rest) for each in _explaining(suspects, result)) else (rest, result)
        # A known trigger may hide a narrower fault, which gives itself away by another symptom. But one
        # that fails this very program on another configuration is likelier to have changed its symptom.
        is_explained = _explaining(suspects, failure) or any(each.id in named_elsewhere for each in suspects)
        return None if result.was_checked and is_explained else (case, failure)

    def _showing(self, case: Case, failure: Result) -> list[str]:
        """Of the causes that it holds, those not yet named that make it fail with the others taken out."""
        suspects = self._suspects(case, failure)

        def shows_alone(cause: Cause) -> bool:
            others = [each for each in suspects if each is not cause]
            return cause.id in self._credited or self._without(case, others, failure, confirm=False)[1].is_finding

        shown = [cause.id for cause in list(filter(shows_alone, suspects)) or _explaining(suspects, failure)[:1]]
        unnamed = [each for each in shown if each not in self._credited]
        self._credited.update(shown)
        return unnamed

    def _without(
        self, case: Case, causes: Sequence[Cause], failure: Result, *, confirm: bool
    ) -> tuple[Case, Result]:
        """The case with their sites rewritten, and its result. If that cannot be done, the case as it was."""
        rest = avoid(case, triggers_of(causes))
        if rest is case or (subject := gate(rest, _operations_for(case))) is None:
            return case, failure
        [[result]] = check_batch([subject], [self._targets[failure.target]], confirm=confirm)
        return subject.case, result

    def _learn(self, case: Case, failure: Result) -> Learned | None:
        if not self._budget.candidates or (seconds := self._deadline - time.monotonic()) <= 0:
            return None
        survey = Survey(case.program)
        absent = [
            each
            for each in self.causes.values()
            if each.bears_on(failure.target) and not holds(survey, each.triggers)
        ]
        targets, budget = list(self._targets.values()), replace(self._budget, seconds=seconds)
        discovery = discover(case, failure, targets, triggers_of(absent), budget, self._listener, self._kin_of)
        if discovery is None:
            return None
        twin, new = self._twin_of(discovery)
        home = twin.widened(new) if twin else new
        self.causes[home.id] = home
        self._credited.add(home.id)
        return Learned(replace(discovery, cause=new), twin.id if twin else None)

    def _kin_of(self, new: Cause) -> Cause | None:
        olds = (self._comparable(each, new) for each in list(self.causes.values()))
        return next((old for old in olds if old.study and plainly_same(old, new)), None)

    def _twin_of(self, discovery: Discovery) -> tuple[Cause | None, Cause]:
        """The known cause of which it is a variant, and its own cause, with any trigger that joins the two."""
        new, failure = discovery.cause, discovery.failures[0]
        if new.id in self.causes:
            return self.causes[new.id], new
        olds = [self._comparable(each, new) for each in list(self.causes.values())]
        if twin := next((old for old in olds if plainly_same(old, new)), None):
            return twin, new
        others = triggers_of(each for each in (*olds, new) if each.bears_on(failure.target))
        for old in olds:
            if joint := joined(old, new, Prober(self._targets[failure.target], failure, others)):
                return old, replace(new, triggers=(*new.triggers, joint))
        return None, new

    def _with_symptoms(self, cause: Cause) -> Cause:
        if cause.study is None:
            key = cause.case, *self._targets
            if key not in self._examined:
                self._examined[key] = examined(cause, list(self._targets.values()))
            found = self._examined[key]
            cause = self.causes[cause.id] = replace(
                cause, symptoms=cause.symptoms | found.symptoms, study=found.study, component=found.component
            )
        return cause

    def _comparable(self, old: Cause, new: Cause) -> Cause:
        """The old cause, with as much found out as a comparison with the new one needs."""
        old, kinds = self._with_symptoms(old), {each.kind for each in new.symptoms}
        if old.study is None and (alike := sorted(each for each in old.symptoms if each.kind in kinds)):
            key = old.case, *self._targets
            self._examined[key] = studied(self._examined[key], self._targets[alike[0].target])
        return self._with_symptoms(old)


def _operations_for(case: Case) -> int:
    """A cut can make a loop endless, and the large budget takes minutes to show that."""
    return DEFAULT_BUDGET if evaluate(case).defect_point is None else LARGE_BUDGET


def _explaining(causes: Sequence[Cause], failure: Result) -> list[Cause]:
    return [cause for cause in causes if symptoms_of([failure]) <= cause.symptoms]
