"""From what a case states, to the trials that hold it to that."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lark import Token

from fuzz.compiler.faults import FAULTS
from fuzz.targets import registry
from fuzz.targets.base import TargetOptions, TargetUnavailableError
from oracles.language.case import Case, ForeignCase, KnownFault
from oracles.language.casefile import read_any_case
from oracles.language.errors import InputError, SourceError
from oracles.language.reading.header import read_comments
from oracles.language.reading.lexer import tokenize
from oracles.verdicts import Verdict

_BRACKETS = (("(", ")"), ("[", "]"), ("{", "}"))


@dataclass(frozen=True, slots=True)
class Selection:
    """What the user asked for. A case adds configurations of these families, or of any if none was `chosen`."""

    targets: tuple[str, ...]  # full names
    options: TargetOptions
    chosen: bool

    def requests(self, target: str) -> bool:
        return registry.family_of(target) in map(registry.family_of, self.targets)


@dataclass(frozen=True, slots=True)
class Trial:
    """A case on one target. With a `fault` planted, any finding is what is expected."""

    target: str
    requested: bool  # if not, the machine may lack the target
    stated: KnownFault | None = None
    fault: str | None = None

    @property
    def name(self) -> str:
        return f"{self.target}+{self.fault}" if self.fault else self.target

    @property
    def expected(self) -> Verdict:
        return Verdict(self.stated.verdict) if self.stated else Verdict.PASS


def read_corpus_case(path: Path) -> Case | ForeignCase:
    """Code outside our subset is no failure on `native`, so a file that plainly is no case must not pass for it."""
    case = read_any_case(path)
    if isinstance(case, ForeignCase):
        # A token that starts with `#` takes the rest of its line.
        code = " ".join(token.partition("//")[0] for token in tokenize(case.source) if token.type != "STRING")
        if any(code.count(opening) != code.count(closing) for opening, closing in _BRACKETS):
            raise InputError(f"{path}: its brackets do not pair up, so it is not Swift; was it cut off?")
        if "func" not in code.split():
            raise InputError(f"{path}: it has no function, so it is not a case; move it out of the corpus")
    return case


def plan_trials(case: Case | ForeignCase, selection: Selection) -> list[Trial]:
    """Raises SourceError if the case names a target or a fault that does not exist."""
    stated = stated_by_target(case)
    planted = dict(_planted(case))
    plain = dict.fromkeys((*selection.targets, *stated, *planted.values()))
    trials = [
        *(Trial(target, selection.requests(target), stated.get(target)) for target in plain),
        *(Trial(target, selection.requests(target), fault=fault) for fault, target in planted.items()),
    ]
    return [trial for trial in trials if trial.requested or not selection.chosen]


def stated_by_target(case: Case | ForeignCase) -> dict[str, KnownFault]:
    """The line that holds for each target. One that names a configuration overrides one for the whole family."""
    by_name: dict[str, KnownFault] = {}
    usual: dict[str, KnownFault] = {}
    for position, known in enumerate(case.header.expect):
        try:
            if by_name.setdefault(known.target, known).verdict != known.verdict:
                raise InputError(f"an earlier line expects another verdict of {known.target}; keep one")
            usual |= dict.fromkeys(_full_names(known.target), by_name[known.target])
        except InputError as error:
            raise _error_at(case, "expect", position, str(error)) from None
    return {target: by_name.get(target, known) for target, known in usual.items()}


def _full_names(request: str) -> Sequence[str]:
    try:
        return registry.resolve([request])
    except TargetUnavailableError:
        return [request]  # its trial will say why it cannot run


def _planted(case: Case | ForeignCase) -> Iterator[tuple[str, str]]:
    for position, fault in enumerate(case.header.faults):
        if fault not in FAULTS:
            raise _error_at(case, "fault", position, f"there is no fault {fault!r}; `gradsmith faults` lists them")
        yield fault, f"native:{FAULTS[fault].configuration}"


def _error_at(case: Case | ForeignCase, key: str, position: int, message: str) -> SourceError:
    place: Token = read_comments(list(tokenize(case.source or ""))).tokens[key][position]
    return SourceError(case.path or "<text>", place.line or 1, place.column or 1, message)
