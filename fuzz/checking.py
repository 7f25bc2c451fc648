"""The one place where a case meets the oracles and a target. `checking_files` prepares users' files for it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

from fuzz.targets.base import Target
from oracles.expectation import Expectation
from oracles.judge import Judgement, judge
from oracles.language.case import Case, ForeignCase
from oracles.language.casefile import format_case
from oracles.language.features import features_of
from oracles.observation import Ending, Observation
from oracles.verdicts import Verdict

# A fault that shows in half of all runs is then missed once in eight, and still gets the batch's second chance.
RUNS_ALONE = 3


class Confirmation(StrEnum):
    """What came of running a failure again."""

    UNCONFIRMED = "unconfirmed"  # it was not run again
    CONFIRMED = "confirmed"
    SOMETIMES = "only sometimes"
    IN_BATCH = "only in a batch"
    UNREPEATABLE = "never again"


@dataclass(frozen=True)
class Subject:
    """A case with what the oracle expects of it. Without an expectation, no number is judged."""

    case: Case
    expectation: Expectation | None

    @cached_property
    def features(self) -> frozenset[str]:
        return features_of(self.case.program)


@dataclass(frozen=True, slots=True)
class Result:
    """One case on one target. It can be pickled."""

    target: str
    version: str
    flags: tuple[str, ...]
    judgement: Judgement | None  # None: nothing was run, and the notes say why
    oracle: str | None  # which one judged the numbers
    confirmation: Confirmation | None = None  # None unless the judgement is of a failure
    notes: tuple[str, ...] = ()
    fired: tuple[str, ...] = ()
    reproducer: dict[str, str] = field(default_factory=dict)  # files, by name

    @property
    def verdict(self) -> Verdict:
        """A failure that never showed again is inconclusive. Its judgement keeps what was seen."""
        if self.judgement is None or self.confirmation is Confirmation.UNREPEATABLE:
            return Verdict.INCONCLUSIVE
        return self.judgement.verdict

    @property
    def is_finding(self) -> bool:
        return self.verdict.is_finding

    @property
    def was_checked(self) -> bool:
        """Whether the target took the case, so that a fault could have shown."""
        return self.judgement is not None and self.verdict not in (Verdict.REJECTED, Verdict.UNSUPPORTED)

    @property
    def memory_unjudged(self) -> bool:
        """Whether it ran without a finding while nobody watched its memory."""
        ran = self.was_checked and self.confirmation is None
        return ran and self.judgement is not None and not self.judgement.memory_judged

    def noting(self, *notes: str) -> "Result":
        return replace(self, notes=(*self.notes, *notes))

    def with_reproducer(
        self, case: Case | ForeignCase, expectation: Expectation | None, target: Target
    ) -> "Result":
        if self.judgement is None or not self.is_finding:
            return self
        return replace(self, reproducer=target.reproducer(case, self.verdict, self.judgement.step, expectation))


def check_batch(
    subjects: Sequence[Subject],
    targets: Sequence[Target],
    *,
    confirm: bool = True,
    on_failure: Callable[[int, Result], None] | None = None,
) -> Iterator[list[Result]]:
    """For each subject in turn, its results in the order of the targets.

    `on_failure` gets the subject's position and each failure as soon as it is seen, before it is confirmed.
    With `confirm` off, as a reducer wants it, nothing is run twice and no reproducer is written.
    """
    firsts: list[dict[int, tuple[Result, _Batch]]] = []
    for target in targets:
        firsts.append({})
        for batch in _batches(subjects, target):
            for position, result in batch.run().items():
                if confirm:  # a failure is saved at once, and may never be confirmed
                    result = result.with_reproducer(subjects[position].case, subjects[position].expectation, target)
                if on_failure and result.is_finding:
                    on_failure(position, result)
                firsts[-1][position] = result, batch

    for position, subject in enumerate(subjects):
        results = []
        for target, first in zip(targets, firsts, strict=True):
            if refusal := _refusal(subject, target):
                results.append(_judge(refusal, subject, target))
                continue
            result, batch = first[position]
            results.append(batch.confirm(position, result) if confirm and result.is_finding else result)
        yield results


def check_alone(subject: Subject, target: Target) -> Result:
    """Once, in a fresh process."""
    return _judge(target.observe_alone(subject.case), subject, target)


def observe(subject: Subject, target: Target) -> Observation:
    """For a caller that must see how a run ends before it can afford the oracle. `check_observed` does the rest."""
    return _refusal(subject, target) or target.observe([subject.case])[0]


def check_observed(observation: Observation, subject: Subject, target: Target, *, confirm: bool) -> Result:
    result = _judge(observation, subject, target)
    if not (confirm and result.is_finding):
        return result
    return _Batch({0: subject}, target).confirm(
        0, result.with_reproducer(subject.case, subject.expectation, target)
    )


def judge_observation(
    observation: Observation, expectation: Expectation | None, point_count: int, target: Target
) -> Result:
    judgement = judge(observation, expectation, target.memory_model, point_count)
    return Result(
        target.name,
        target.version,
        target.flags,
        judgement,
        expectation.oracle if expectation else None,
        Confirmation.UNCONFIRMED if judgement.verdict.is_finding else None,
        notes=observation.notes,
        fired=tuple(observation.fired),
    )


def not_run(target: Target, *reasons: str) -> Result:
    return Result(target.name, target.version, target.flags, None, None, notes=reasons)


def confirm_alone(first: Result, run_alone: Callable[[], Result]) -> Result:
    """Run a failure again until it shows. What shows alone is what is reported, since a user will run it so."""
    for attempt in range(RUNS_ALONE):
        again = run_alone()
        if again.is_finding:
            # A compiler that reads wild memory may crash in one run and miscompile in the next.
            is_steady = not attempt and (again.verdict is first.verdict or run_alone().verdict is again.verdict)
            again = replace(again, confirmation=Confirmation.CONFIRMED if is_steady else Confirmation.SOMETIMES)
            return again if again.verdict is first.verdict else again.noting(f"it first showed as {first.verdict}")
    return replace(first, confirmation=Confirmation.UNREPEATABLE)


def _judge(observation: Observation, subject: Subject, target: Target) -> Result:
    return judge_observation(observation, subject.expectation, len(subject.case.points), target)


def _refusal(subject: Subject, target: Target) -> Observation | None:
    if lacking := ", ".join(sorted(subject.features - target.features)):
        return Observation(Ending.UNSUPPORTED, message=f"{target.name} lacks these features: {lacking}")
    return None


@dataclass(frozen=True)
class _Batch:
    """Subjects, by position, that went to a target in one call."""

    subjects: dict[int, Subject]
    target: Target

    def run(self) -> dict[int, Result]:
        observations = self.target.observe([subject.case for subject in self.subjects.values()])
        return {
            position: _judge(observation, subject, self.target)
            for (position, subject), observation in zip(self.subjects.items(), observations, strict=True)
        }

    @cached_property
    def second_run(self) -> dict[int, Result]:
        return self.run()

    def confirm(self, position: int, first: Result) -> Result:
        subject, target = self.subjects[position], self.target
        result = confirm_alone(first, lambda: check_alone(subject, target))
        if result.confirmation is not Confirmation.UNREPEATABLE:
            return result.with_reproducer(subject.case, subject.expectation, target)
        if not self.second_run[position].is_finding:
            return result
        if len(self.subjects) == 1:
            return replace(first, confirmation=Confirmation.SOMETIMES)
        # The other programs are part of the cause, so they are kept with it.
        members = {f"batch-{at:03}.swift": format_case(each.case) for at, each in self.subjects.items()}
        return replace(first, confirmation=Confirmation.IN_BATCH, reproducer=first.reproducer | members)


def _batches(subjects: Sequence[Subject], target: Target) -> Iterator[_Batch]:
    """The size is asked for anew each time, since a target may adapt it to how the last batch went."""
    waiting = [position for position, subject in enumerate(subjects) if not _refusal(subject, target)]
    start = 0
    while start < len(waiting):
        end = start + max(1, target.batch_size)
        yield _Batch({position: subjects[position] for position in waiting[start:end]}, target)
        start = end
