"""Whether one failure is known, for callers that keep no folder of findings."""

from collections.abc import Sequence
from typing import NamedTuple

from fuzz.checking import Result
from fuzz.reduce import Budget, Listener
from fuzz.targets.base import Target
from fuzz.triage.causes import Cause
from fuzz.triage.investigation import Attributed, Investigation, Learned
from oracles.language.case import Case


class Recognition(NamedTuple):
    known: tuple[str, ...]  # the ids of the causes that account for it; none unless they do so wholly
    new: tuple[Cause, ...]
    causes: tuple[Cause, ...]  # those that were given, with any triggers that they have gained


def recognize(case: Case, failure: Result, target: Target, causes: Sequence[Cause]) -> Recognition:
    """A failure that holds no known trigger is reduced, since it may be a known fault in a new shape."""
    investigation = Investigation([target], causes, Budget(), Listener())
    known: dict[str, None] = {}
    new: list[Cause] = []
    for step in investigation.run(Case(case.program, case.points), [failure]):
        if isinstance(step, Attributed):
            known[step.cause_id] = None
        elif isinstance(step, Learned) and step.twin_id:
            known[step.twin_id] = None
        elif isinstance(step, Learned):
            new.append(step.discovery.cause)
            break
    widened = tuple(investigation.causes.get(cause.id, cause) for cause in causes)
    return Recognition(tuple(known) if investigation.is_complete else (), tuple(new), widened)
