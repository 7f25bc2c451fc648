"""The work that a coordinator hands out, and what comes back. All of it pickles, and none of it needs the folder.

A new stage is one more member of `Task`, and the reports that it makes are members of `Report`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fuzz.campaign.findings import Finding, findings_of
from fuzz.campaign.programs import Facts, make_program
from fuzz.campaign.reducing import Reduce, ReductionReport
from fuzz.checking import Result, check_batch
from fuzz.generate.profile import Profile
from fuzz.targets.base import Target
from oracles.verdicts import Verdict

# Profiling what a program executes costs 1.5 ms, so after the first few programs only a sample has it done.
ALWAYS_PROFILED = 200
PROFILE_EVERY = 7  # few shard counts share a factor with it


@dataclass(frozen=True, slots=True)
class Outcome:
    """What the books need of a result."""

    target: str
    verdict: Verdict
    memory_unjudged: bool
    rejection: str | None
    fired: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Suspected:
    """A failure, sent the moment that it is seen, so that it is on disk while it is being confirmed."""

    index: int
    finding: Finding


@dataclass(frozen=True, slots=True)
class Checked:
    facts: Facts
    outcomes: tuple[Outcome, ...]
    findings: tuple[Finding, ...]


Report = Suspected | Checked | ReductionReport


@dataclass(frozen=True, slots=True)
class Search:
    """Generate and check these programs."""

    seed: int
    profile: Profile
    indices: tuple[int, ...]

    def run(self, targets: Sequence[Target], report: Callable[[Report], None]) -> None:
        start = 0
        while start < len(self.indices):
            end = start + batch_size(targets)
            self._run_batch(self.indices[start:end], targets, report)
            start = end

    def _run_batch(
        self, indices: Sequence[int], targets: Sequence[Target], report: Callable[[Report], None]
    ) -> None:
        programs = [make_program(self.seed, index, self.profile, measure=_is_sampled(index)) for index in indices]

        def findings(position: int, results: Sequence[Result]) -> list[Finding]:
            origin = f"program {indices[position]} of seed {self.seed}"
            return findings_of(programs[position][0].case, results, targets[0].options, origin)

        def suspect(position: int, result: Result) -> None:
            report(Suspected(indices[position], *findings(position, [result])))

        subjects = [subject for subject, _ in programs]
        for position, results in enumerate(check_batch(subjects, targets, on_failure=suspect)):
            report(
                Checked(programs[position][1], tuple(map(_outcome, results)), tuple(findings(position, results)))
            )


Task = Search | Reduce


def batch_size(targets: Sequence[Target]) -> int:
    return max(1, *(target.batch_size for target in targets))


def _is_sampled(index: int) -> bool:
    return index < ALWAYS_PROFILED or index % PROFILE_EVERY == 0


def _outcome(result: Result) -> Outcome:
    rejection = None
    if result.judgement and result.verdict is Verdict.REJECTED:
        rejection = result.judgement.signature or ": ".join(result.judgement.explanation.splitlines()[:2])
    return Outcome(result.target, result.verdict, result.memory_unjudged, rejection, result.fired)
