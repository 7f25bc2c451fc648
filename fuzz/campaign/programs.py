"""Program number i of a campaign."""

from dataclasses import dataclass

from fuzz.checking import Subject
from fuzz.errors import HarnessError
from fuzz.generate import generate_case
from fuzz.generate.choices import seeded_choices
from fuzz.generate.profile import Profile
from oracles.language.walk import count_statements
from oracles.numeric import ExecutionProfile, evaluate

# The oracle discards a few programs in a hundred, so this many in a row means that the generator is broken.
MAX_ATTEMPTS = 100


@dataclass(frozen=True, slots=True)
class Facts:
    index: int
    statements: int
    discarded: tuple[str, ...]  # why each earlier attempt at this index was thrown away
    execution: ExecutionProfile | None


def make_program(seed: int, index: int, profile: Profile, *, measure: bool = False) -> tuple[Subject, Facts]:
    """The first attempt that passes the oracle's gate. It depends on the seed, the index and the profile alone."""
    choices = seeded_choices(seed, index)
    discarded: list[str] = []
    for _ in range(MAX_ATTEMPTS):
        case = generate_case(choices, profile)
        evaluation = evaluate(case, profile=measure)
        if evaluation.expectation is None:
            discarded.append(str(evaluation.defect))
            continue
        facts = Facts(index, count_statements(case.program), tuple(discarded), evaluation.profile)
        return Subject(case, evaluation.expectation), facts
    raise HarnessError(f"the oracle discarded {MAX_ATTEMPTS} attempts in a row at program {index} of seed {seed}")
