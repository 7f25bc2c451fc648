"""What a task sends back while it runs."""

from collections.abc import Callable
from dataclasses import dataclass, field

from fuzz.campaign.findings import Finding
from fuzz.campaign.programs import Facts
from fuzz.checking import Result
from fuzz.triage.investigation import Audited
from oracles.language.case import KnownFault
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
    rejected: dict[str, str] = field(default_factory=dict)  # the program as a case file, by the compiler's message


@dataclass(frozen=True, slots=True)
class Spent:
    """Sent after each task."""

    cpu_seconds: dict[str, float]  # by activity


@dataclass(frozen=True, slots=True)
class Refused:
    """A user's file that is bad input."""

    index: int
    message: str


@dataclass(frozen=True, slots=True)
class Shrunk:
    """The best case so far, not yet confirmed alone."""

    finding_id: str
    text: str


@dataclass(frozen=True, slots=True)
class Strayed:
    """A confirmed failure of a candidate that is not the one being reduced."""

    finding: Finding


@dataclass(frozen=True, slots=True)
class Credited:
    finding_id: str
    cause_id: str


@dataclass(frozen=True, slots=True)
class Discovered:
    finding_id: str
    reduced: Finding
    twin_id: str | None  # the cause of which it is a variant
    compared_with: frozenset[str]  # the ids of the causes that the task knew


@dataclass(frozen=True, slots=True)
class Ended:
    finding_id: str
    is_explained: bool  # if not, the finding stays as it is


@dataclass(frozen=True, slots=True)
class Rechecked:
    """It is sent only if the case fails or is fixed."""

    cause_id: str
    failure: KnownFault | None


@dataclass(frozen=True, slots=True)
class Revisited:
    finding_id: str
    findings: tuple[Finding, ...]
    is_fixed: bool


Report = (
    (Suspected | Checked | Refused | Spent)
    | (Shrunk | Strayed | Audited | Credited | Discovered | Ended)
    | (Rechecked | Revisited)
)
Send = Callable[[Report], None]
