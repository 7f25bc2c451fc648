"""What a task sends back while it runs."""

from collections import Counter
from dataclasses import dataclass

from fuzz.campaign.explaining import ExplanationReport
from fuzz.campaign.findings import Finding
from fuzz.campaign.programs import Facts
from fuzz.campaign.revisiting import RevisitReport
from fuzz.checking import Result
from fuzz.records.tally import Tally
from oracles.verdicts import Verdict


@dataclass(frozen=True, slots=True)
class Outcome:
    """What the books need of a result."""

    target: str
    verdict: Verdict
    memory_unjudged: bool
    rejection: str | None
    fired: tuple[str, ...]

    @classmethod
    def of(cls, result: Result) -> "Outcome":
        rejection = None
        if result.judgement and result.verdict is Verdict.REJECTED:
            rejection = result.judgement.signature or ": ".join(result.judgement.explanation.splitlines()[:2])
        return cls(result.target, result.verdict, result.memory_unjudged, rejection, result.fired)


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

    def count_in(self, tally: Tally) -> None:
        facts = self.facts
        tally.programs += 1
        if facts.statements is not None:
            tally.sizes[facts.statements] += 1
        tally.features.update(facts.features)
        tally.discarded.update(facts.discarded)
        if execution := facts.execution:
            tally.profiled += 1
            tally.executed.update(execution.features)
            tally.floating_statements += execution.floating_statements
            tally.affecting_statements += execution.affecting_statements
        for outcome in self.outcomes:
            tally.verdicts.setdefault(outcome.target, Counter())[outcome.verdict] += 1
            tally.memory_unjudged += outcome.memory_unjudged
            if outcome.fired:
                tally.fired.setdefault(outcome.target, Counter()).update(set(outcome.fired))
            if outcome.rejection is not None:
                tally.rejected[outcome.rejection] += 1


@dataclass(frozen=True, slots=True)
class Spent:
    """Sent after each task."""

    cpu_seconds: dict[str, float]  # by activity


@dataclass(frozen=True, slots=True)
class Refused:
    """A user's file that is bad input."""

    index: int
    message: str


Report = Suspected | Checked | Refused | Spent | ExplanationReport | RevisitReport
