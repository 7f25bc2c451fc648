"""What a campaign has to say when it ends. The field names are the keys of its JSON."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from enum import StrEnum

from oracles.verdicts import Verdict


class Stop(StrEnum):
    PROGRAMS = "programs"
    TIME = "time"
    FINDING = "first finding"
    INTERRUPTED = "interrupted"
    ERRORS = "harness errors"
    UNFINISHED = "unfinished"  # it is still running, or was killed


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
    statements: int | None  # None outside our subset
    confirmation: str
    signature: str | None
    reduced: Reduced
    count: int = 1  # of this run's programs; 1 if only reduction met it
    known: bool = False
    returned: bool = False  # an earlier run found it fixed
    title: str | None = None
    triggers: list[str] = field(default_factory=list)
    workaround: str | None = None
    blamed: str | None = None  # a pass of the compiler
    note: str | None = None  # the `// issue:` and `// accepted:` lines of a case in the folder
    members: list[str] = field(default_factory=list)  # the given files that show it


def in_order(entries: Iterable[FindingEntry]) -> list[FindingEntry]:
    """New ones first, reduced ones first among those, and then the commonest."""
    return sorted(
        entries,
        key=lambda each: (each.known, each.reduced is Reduced.NO, -each.count, each.statements or 0, each.id),
    )


@dataclass(frozen=True, slots=True)
class FixedEntry:
    """A known or earlier finding whose case now passes."""

    id: str
    file: str
    title: str | None


@dataclass(slots=True)
class ProfileEntry:
    """A stretch of programs that were steered alike."""

    start: int  # the index from which it applies
    seconds: float  # into the run
    triggers: dict[str, list[str]]  # by finding: those that differ from the stretch before
    programs: int = 0
    passed: int = 0  # on every target


@dataclass(slots=True)
class Exploration:
    """Of the programs that were let hold one finding's trigger."""

    programs: int = 0
    failed: int = 0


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
    features: dict[str, int]  # how many programs used each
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
    fixed: list[FixedEntry]
    profiles: list[ProfileEntry]
    explored: dict[str, Exploration]  # by finding
    refused: list[str]  # the errors of given files that are bad input
    errors: list[ErrorEntry]
    stopped: Stop
    seconds: float
    cpu_seconds: float
    cpu_seconds_by_activity: dict[str, float]
    updated: str  # the time, in ISO 8601
    peak_worker_memory_mb: float | None
    workers_lost: int
    seed: int | None  # None for a merge of several
    targets: tuple[str, ...]
    compilers: dict[str, str]  # each target's version
    out: str
    command: str

    @property
    def new_findings(self) -> list[FindingEntry]:
        return [each for each in self.findings if not each.known]

    @property
    def has_news(self) -> bool:
        return bool(self.new_findings or self.unconfirmed)

    def document(self) -> dict[str, object]:
        fields = asdict(self)
        return {**fields.pop("figures"), **fields}
