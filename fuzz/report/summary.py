"""What a campaign has to say when it ends. The field names are the keys of its JSON."""

from dataclasses import asdict, dataclass
from enum import StrEnum

from oracles.verdicts import Verdict


class Stop(StrEnum):
    PROGRAMS = "programs"
    TIME = "time"
    FINDING = "first finding"
    INTERRUPTED = "interrupted"
    ERRORS = "harness errors"


class Reduced(StrEnum):
    NO = "no"
    PARTLY = "partly"  # the budget ran out
    FULLY = "fully"


@dataclass(slots=True)
class FindingEntry:
    id: str
    target: str
    verdict: Verdict
    file: str
    statements: int
    confirmation: str
    signature: str | None
    reduced: Reduced
    count: int = 1  # of this run's programs; 1 if only reduction met it
    known: bool = False


@dataclass(slots=True)
class ErrorEntry:
    message: str
    traceback: str | None
    command: str | None = None  # checks the program that caused it, if one did


@dataclass(frozen=True, slots=True)
class Figures:
    programs: int
    verdicts: dict[str, int]  # each program counts once per target
    verdicts_by_target: dict[str, dict[str, int]]
    median_statements: float | None
    conclusive_share: float | None  # of verdicts, those that are a pass or a finding
    memory_unjudged: int  # runs without a finding whose memory could not be watched
    discarded: dict[str, int]  # by reason
    rejected: dict[str, int]  # by message
    profiled_programs: int  # the sample that the next two are taken from
    executed: dict[str, int]  # how many programs executed a loop, and so on
    affecting_share: float | None  # of executed floating-point statements, those that affect the gradient
    fired: dict[str, dict[str, int]]  # by target and pass: how many programs it changed

    @property
    def checked_nothing(self) -> bool:
        return self.verdicts.keys() <= {Verdict.REJECTED, Verdict.UNSUPPORTED}


@dataclass(frozen=True, slots=True)
class Summary:
    figures: Figures
    findings: list[FindingEntry]
    unconfirmed: list[FindingEntry]
    unrepeatable: list[FindingEntry]
    errors: list[ErrorEntry]
    stopped: Stop
    seconds: float
    cpu_seconds: float
    peak_worker_memory_mb: float | None
    workers_lost: int
    seed: int
    targets: tuple[str, ...]
    out: str
    command: str

    def document(self) -> dict[str, object]:
        fields = asdict(self)
        return {**fields.pop("figures"), **fields}
