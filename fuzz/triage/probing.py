"""Tries a guess at a trigger on fresh programs that hold it, and no trigger that is known."""

import time
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from fuzz.checking import Result, Subject, check_batch
from fuzz.generate import generate_case
from fuzz.generate.choices import seeded_choices
from fuzz.generate.profile import Bounds, Profile
from fuzz.reduce.candidates import gate
from fuzz.targets.base import Target
from fuzz.triage.avoiding import avoid
from fuzz.triage.experiments import SECONDS_A_STEP
from fuzz.triage.facts import Survey
from fuzz.triage.symptoms import shows
from fuzz.triage.triggers import Trigger, case_holds, holds
from oracles.language.case import Case
from oracles.numeric import DEFAULT_BUDGET

# Each process keeps this many programs with their facts, in some 30 MB. A guess that none holds is narrow enough.
POOL = 300
# Taking known triggers out costs more than all else, and often takes the guess out too.
MOST_ATTEMPTS_PER_PROBE = 4
# A small program is quick to steer and to compile, more of it runs, and it holds fewer other causes.
_SMALL = Bounds(fewest_statements=12, most_statements=20)
_SEED = -1  # no campaign's


class Prober:
    def __init__(self, target: Target, failure: Result, known: Sequence[Trigger]) -> None:
        self._target, self._failure, self._known = target, failure, known
        self._used: set[int] = set()
        self._deadline = time.monotonic() + SECONDS_A_STEP

    def probe(self, guess: Trigger, count: int) -> list[tuple[Case, bool]]:
        """Up to so many programs, each with whether it fails for the guess. No program is used twice."""
        if time.monotonic() > self._deadline:
            return []
        probes = list(islice(self._holding(guess, count * MOST_ATTEMPTS_PER_PROBE), count))
        outcomes = list(zip(probes, self._run(probes), strict=True))
        passing = [(probe.case, False) for probe, failed in outcomes if failed is False]
        return passing + [
            (probe.case, True) for probe, failed in outcomes if failed and self._needs(probe.case, guess)
        ]

    def _needs(self, case: Case, guess: Trigger) -> bool:
        """One that fails without the guess too holds some cause that is not known yet."""
        rest = gate(avoid(case, [guess, *self._known]), DEFAULT_BUDGET)
        return rest is not None and self._run([rest]) == [False]

    def _run(self, subjects: Sequence[Subject]) -> list[bool | None]:
        return [shows(result, self._failure) for [result] in check_batch(subjects, [self._target], confirm=False)]

    def _holding(self, guess: Trigger, attempts: int) -> Iterator[Subject]:
        unused = (index for index in range(POOL) if index not in self._used)
        for index in islice(
            (each for each in unused if holds(pooled_program(self._target.features, each)[1], [guess])), attempts
        ):
            self._used.add(index)
            case = avoid(pooled_program(self._target.features, index)[0], self._known)
            if case_holds(case, [guess]) and (subject := gate(case, DEFAULT_BUDGET)):
                yield subject


@cache
def pooled_program(features: frozenset[str], index: int) -> tuple[Case, Survey]:
    case = generate_case(seeded_choices(_SEED, index), Profile(features, bounds=_SMALL))
    return case, Survey(case.program)
