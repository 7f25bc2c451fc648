"""What a target is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from oracles.expectation import Expectation
from oracles.language.case import Case, ForeignCase
from oracles.language.errors import InputError
from oracles.observation import MemoryModel, Observation
from oracles.verdicts import Verdict


class TargetUnavailableError(InputError):
    """This machine lacks what the target needs. The message says how to get it."""


@dataclass(frozen=True, slots=True)
class TargetOptions:
    faults: tuple[str, ...] = ()
    swiftc: str | None = None
    swift_flags: tuple[str, ...] = ()

    def setting(self, family: str) -> tuple[object, ...]:
        """Part of every id: the same symptom under another planted fault or other flags is another finding."""
        return family, sorted(self.faults), self.swift_flags


@dataclass(frozen=True, slots=True)
class ForeignRun:
    """A run of a file outside our subset, with what differences of its compiled original say it must give."""

    observation: Observation
    expectation: Expectation | None  # None if the original did not run


class Target(ABC):
    """One configuration of one compiler. It may hold processes and files until it is closed."""

    family: ClassVar[str]
    configurations: ClassVar[dict[str, str]]  # name: description
    usual_configurations: ClassVar[tuple[str, ...]]
    reads_swift: ClassVar[bool] = False  # whether it compiles a file's own text, and so has `observe_foreign`

    features: frozenset[str]
    memory_model: MemoryModel

    def __init__(self, configuration: str, options: TargetOptions) -> None:
        """Raises TargetUnavailableError. It is quick: slow set-up waits for the first case."""
        self.configuration = configuration
        self.options = options

    @property
    def name(self) -> str:
        return f"{self.family}:{self.configuration}"

    @property
    @abstractmethod
    def version(self) -> str:
        """The compiler's version, on one line."""

    @property
    def build(self) -> str:
        """Changes whenever the compiler does, even if it keeps its version. A run resumes only on the same one."""
        return self.version

    @property
    def flags(self) -> tuple[str, ...]:
        """The compiler's flags, as recorded with a finding."""
        return ()

    @property
    def batch_size(self) -> int:
        """How many cases `observe` would like at once."""
        return 1

    @abstractmethod
    def observe(self, cases: Sequence[Case]) -> list[Observation]:
        """Compile each case and run `scenarios.plan` at its points, as cheaply as can be."""

    @abstractmethod
    def observe_alone(self, case: Case) -> Observation:
        """The same in a fresh process, with nothing else in it, to confirm a finding."""

    def observe_foreign(self, case: ForeignCase) -> ForeignRun:
        """Run a file that is outside our subset, if this compiler reads Swift."""
        raise case.reason

    def reproducer(
        self, case: Case | ForeignCase, verdict: Verdict, step: int | None, expectation: Expectation | None
    ) -> dict[str, str]:
        """Files, by name, that show a finding without gradsmith. `step` is the one at which it showed."""
        return {}

    def blame(self, case: Case, still_fails: Callable[[Observation], bool]) -> str | None:
        """The optional pass without which a failing case passes, if the compiler lets that be found."""
        return None

    def complaints(self, case: Case, *, of_leaks: bool) -> frozenset[str]:
        """What a verifier of the compiler's own finds in the code of a failing case, without names or numbers.

        They are those that could leak, or else all the others. Two reduced cases that share one are one finding.
        """
        return frozenset()

    def component(self, case: Case) -> str | None:
        """The part of the compiler that a failure of this case needs, where the source says too little of that.

        One kind of failure of one component, in one configuration, is one finding.
        """
        return None

    def close(self) -> None:  # noqa: B027 - not every target holds something
        """End its processes, waiting for them so that their CPU time is counted, and delete its files."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
