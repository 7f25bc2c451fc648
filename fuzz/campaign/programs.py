"""Program number i of a campaign."""

from collections.abc import Sequence
from dataclasses import dataclass

from fuzz.checking import Subject
from fuzz.errors import HarnessError
from fuzz.explore.mutation import mutant, neighbour, within_new_program
from fuzz.generate import generate_case
from fuzz.generate.choices import Choices, seeded_choices
from fuzz.generate.profile import Profile
from fuzz.generate.weights import WEIGHTS
from fuzz.triage.avoiding import avoid
from fuzz.triage.causes import Cause, triggers_of
from fuzz.triage.steering import ignored_by
from oracles.language.case import Case
from oracles.language.walk import count_statements
from oracles.numeric import ExecutionProfile, evaluate

# The oracle discards under one program in a hundred, so this many in a row means that the generator is broken.
MAX_ATTEMPTS = 100


@dataclass(frozen=True, slots=True)
class Facts:
    index: int
    statements: int | None  # None for a user's file that is outside our subset
    discarded: tuple[str, ...] = ()  # why each earlier attempt at this index was thrown away
    execution: ExecutionProfile | None = None
    explored: tuple[str, ...] = ()  # the known causes whose triggers it was let hold
    features: frozenset[str] = frozenset()


def make_program(
    seed: int, index: int, profile: Profile, causes: Sequence[Cause] = (), *, measure: bool = False
) -> tuple[Subject, Facts]:
    """The first attempt that passes the oracle's gate. It depends on the arguments alone."""
    choices = seeded_choices(seed, index)
    if profile.around:
        causes = [cause for cause in causes if not cause.is_held_by(profile.around)]
    parents = [*profile.parents, *(cause.case for cause in causes if cause.triggers and not cause.case.path)]
    ignored = ignored_by(seed, index, causes) if causes else []
    avoided = triggers_of(cause for cause in causes if not any(cause is each for each in ignored))
    discarded: list[str] = []
    for _ in range(MAX_ATTEMPTS):
        case = avoid(_unsteered(choices, profile, parents), avoided)
        evaluation = evaluate(case, profile=measure)
        if evaluation.expectation is None:
            discarded.append(str(evaluation.defect))
            continue
        explored = tuple(cause.id for cause in ignored if cause.is_held_by(case))
        subject, size = Subject(case, evaluation.expectation), count_statements(case.program)
        features = subject.features.union(filter(None, [case.program.storage]))
        return subject, Facts(index, size, tuple(discarded), evaluation.profile, explored, features)
    raise HarnessError(f"the oracle discarded {MAX_ATTEMPTS} attempts in a row at program {index} of seed {seed}")


def _unsteered(choices: Choices, profile: Profile, parents: Sequence[Case]) -> Case:
    if profile.around:
        return neighbour(profile.around, choices, profile)
    if parents and choices.chance((WEIGHTS | dict(profile.weights))["holds-a-mutant"]):
        return within_new_program(mutant(choices.pick(parents), choices, profile), choices, profile)
    return generate_case(choices, profile)
