"""How a failure shows, at the grain at which one cause usually keeps it."""

from collections.abc import Iterable
from enum import IntEnum, auto
from typing import NamedTuple

from fuzz.checking import Result
from fuzz.reduce import Failure
from oracles.symptoms import Manner
from oracles.verdicts import Verdict


class Kind(IntEnum):
    """Stored findings hold these names."""

    COMPILER = auto()
    MISUSE = auto()  # of memory, or a trap or a hang, in none of the next four manners
    OVERRUN = auto()
    STRAY = auto()
    WRONG_SPACE = auto()
    ON_REUSE = auto()
    NUMBERS = auto()
    LEAK = auto()

    @property
    def is_distinctive(self) -> bool:
        return self.name in Manner.__members__

    def rules_out(self, other: "Kind") -> bool:
        """Whether one fault does not show as both. An overrun and a free in the wrong space are steady."""
        return self is not other and not {self, other}.isdisjoint((Kind.OVERRUN, Kind.WRONG_SPACE))

    def hides(self, other: "Kind") -> bool:
        """Whether a run that shows this may have the other too, unseen."""
        return _DEPTHS.get(self, 1) <= _DEPTHS.get(other, 1)


# Those that are left out stop a run, so each hides the others.
_DEPTHS = {Kind.COMPILER: 0, Kind.ON_REUSE: 2, Kind.NUMBERS: 3, Kind.LEAK: 4}
_KINDS = {
    **dict.fromkeys((Verdict.WRONG_VALUE, Verdict.WRONG_GRADIENT), Kind.NUMBERS),
    **dict.fromkeys((Verdict.LEAK, Verdict.MEMORY_GROWTH), Kind.LEAK),
}


def kind_of(result: Result) -> Kind | None:
    if (failure := Failure.of(result)) is None:
        return None
    if failure.manner:
        return Kind[failure.manner.name]
    return _KINDS.get(failure.verdict, Kind.MISUSE) if failure.at_run_time else Kind.COMPILER


def signature_of(result: Result) -> str:
    return result.judgement.signature if result.judgement else ""


def shows(result: Result, failure: Result) -> bool | None:
    """Whether a run shows what `failure` did. None if it cannot tell, since something else may hide it."""
    seen, sought = kind_of(result), kind_of(failure)
    assert sought is not None
    if seen is None:
        return False if result.verdict is Verdict.PASS else None
    if seen is sought:
        return True if signature_of(result) == signature_of(failure) else None
    return None if seen.hides(sought) else False


class Symptom(NamedTuple):
    target: str
    kind: Kind


def symptoms_of(results: Iterable[Result]) -> frozenset[Symptom]:
    return frozenset(Symptom(each.target, kind) for each in results if (kind := kind_of(each)))
