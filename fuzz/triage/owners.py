"""The cause that reduction would join a failure to, where something cheaper than reduction can tell."""

from collections.abc import Iterator

from fuzz.checking import Result, Subject, check_batch
from fuzz.reduce import Failure
from fuzz.reduce.candidates import gate
from fuzz.triage.casebook import Casebook, explaining
from fuzz.triage.causes import Cause, Study
from fuzz.triage.discovery import blame, complaints_of
from fuzz.triage.symptoms import Kind, kind_of
from oracles.language.case import Case
from oracles.numeric import DEFAULT_BUDGET, LARGE_BUDGET, evaluate


def by_signature(book: Casebook, failure: Result) -> Cause | None:
    """No experiment can be made on a failure that needs other programs, so its signature has to do."""
    if not (seen := Failure.of(failure)) or not seen.signature:
        return None
    target = book.targets[failure.target]
    for cause in book.failing_as(failure):
        subject = gate(cause.case, LARGE_BUDGET)
        if subject and Failure.of(next(check_batch([subject], [target], confirm=False))[0]) == seen:
            return cause
    return None


def by_component(book: Casebook, case: Case, failure: Result) -> Cause | None:
    if (component := book.targets[failure.target].component(case)) is None:
        return None
    owners = (each for each in book.failing_as(failure) if each.component == component)
    return next((each for each in owners if each.case.path or (each.study and each.study.has_enough_shapes)), None)


def by_complaints(book: Casebook, case: Case, failure: Result) -> Cause | None:
    """Where causes account for all that the compiler's verifier says of it."""
    owners = {said: cause for cause, study in _well_known(book) for said in study.complaints}
    seen = complaints_of(case, failure, book.targets[failure.target]) if owners else frozenset()
    return owners[min(seen)] if seen and seen <= owners.keys() and kind_of(failure) is not Kind.NUMBERS else None


def by_manner_or_pass(book: Casebook, case: Case, failure: Result) -> Cause | None:
    """For wrong code that fails in one distinctive way, or needs one optional pass."""
    kind = kind_of(failure)
    owners = [
        (cause, study.blamed)
        for cause, study in _well_known(book)
        if explaining([cause], failure) and not cause.component
    ]
    if not (owners and kind) or kind is Kind.COMPILER:
        return None
    if not (kind.is_distinctive or any(blamed for _, blamed in owners)):
        return None
    subject = gate_like(case, case)
    needed = blame(subject, failure, book.targets[failure.target]) if subject else None
    return next((each for each, blamed in owners if blamed == needed and (needed or kind.is_distinctive)), None)


def gate_like(case: Case, original: Case) -> Subject | None:
    """With the original's budget. A cut can make a loop endless, which the large budget is slow to show."""
    return gate(case, DEFAULT_BUDGET if evaluate(original).defect_point is None else LARGE_BUDGET)


def _well_known(book: Casebook) -> Iterator[tuple[Cause, Study]]:
    return ((each, each.study) for each in book.causes.values() if each.study and each.study.has_enough_shapes)
