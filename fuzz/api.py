"""The Python interface: check a program on a target. docs/pytest.md describes it."""

import atexit
from collections.abc import Sequence
from contextlib import ExitStack

from hypothesis.errors import UnsatisfiedAssumption

from fuzz.checking import Result
from fuzz.checking_files import check_case
from fuzz.report.results import result_text
from fuzz.selection import Places, listed, select_targets
from fuzz.target_cache import TargetCache
from fuzz.targets.base import Target
from fuzz.triage.causes import Cause
from fuzz.triage.known import read_known
from fuzz.triage.recognition import recognize
from oracles.language.case import Case, ForeignCase
from oracles.language.casefile import format_case, parse_case, read_any_case
from oracles.language.errors import InputError
from oracles.verdicts import Verdict

__all__ = [
    "BadAccessError",
    "CompilerCrashError",
    "DoubleFreeError",
    "FindingError",
    "InconclusiveError",
    "InputError",
    "KnownFaultError",
    "LeakError",
    "MemoryGrowthError",
    "NotCheckedError",
    "RejectedError",
    "RuntimeCrashError",
    "TimedOutError",
    "UnsupportedError",
    "UseAfterFreeError",
    "VerdictError",
    "WrongGradientError",
    "WrongValueError",
    "check",
    "format_case",
    "parse_case",
    "read_any_case",
]

_ERRORS: dict[Verdict, type["VerdictError"]] = {}
_KNOWN: dict[object, tuple[Cause, ...]] = {}
_TARGETS = TargetCache()
atexit.register(_TARGETS.close)


class VerdictError(Exception):
    """A verdict other than `pass`. Each has a type of its own, since Hypothesis tells failures apart by type."""

    def __init_subclass__(cls, verdict: Verdict | None = None) -> None:
        if verdict:
            _ERRORS[verdict] = cls

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return result_text(self.result)


class FindingError(VerdictError, AssertionError):
    """The compiler is at fault."""


class NotCheckedError(VerdictError, UnsatisfiedAssumption):
    """Hypothesis discards such an example, and complains if nearly all are like it."""


class KnownFaultError(NotCheckedError):
    """It fails, but only for faults that are known."""


# fmt: off
class CompilerCrashError(FindingError, verdict=Verdict.COMPILER_CRASH): ...
class TimedOutError(FindingError, verdict=Verdict.TIMEOUT): ...
class DoubleFreeError(FindingError, verdict=Verdict.DOUBLE_FREE): ...
class UseAfterFreeError(FindingError, verdict=Verdict.USE_AFTER_FREE): ...
class BadAccessError(FindingError, verdict=Verdict.BAD_ACCESS): ...
class RuntimeCrashError(FindingError, verdict=Verdict.RUNTIME_CRASH): ...
class WrongValueError(FindingError, verdict=Verdict.WRONG_VALUE): ...
class WrongGradientError(FindingError, verdict=Verdict.WRONG_GRADIENT): ...
class LeakError(FindingError, verdict=Verdict.LEAK): ...
class MemoryGrowthError(FindingError, verdict=Verdict.MEMORY_GROWTH): ...
class RejectedError(NotCheckedError, verdict=Verdict.REJECTED): ...
class UnsupportedError(NotCheckedError, verdict=Verdict.UNSUPPORTED): ...
class InconclusiveError(NotCheckedError, verdict=Verdict.INCONCLUSIVE): ...
# fmt: on


def check(
    program: Case | ForeignCase,
    target: str | Sequence[str] | Target | None = None,
    *,
    faults: Sequence[str] = (),
    swiftc: str | None = None,
    swift_flags: Sequence[str] = (),
    known: Places = (),
) -> list[Result]:
    """Compile, run and judge a program, and return a result for each configuration.

    `target` is a name or several as `--target` takes them (default: `native`), which stay open for the next call,
    or a Target that the caller opens and closes. Raises a FindingError for a finding in any configuration, a
    NotCheckedError if none passed, and InputError for bad arguments or a missing target. If faults at the `known`
    paths account for every failure, it raises KnownFaultError.
    """
    __tracebackhide__ = True
    if not isinstance(program, Case | ForeignCase):
        raise InputError(
            f"`check` takes a case, not a {type(program).__name__}; use `parse_case` or `read_any_case`"
        )
    with ExitStack() as stack:
        if isinstance(target, Target):
            if faults or swiftc or swift_flags:
                raise InputError("an open target already has its options; leave them out here, or give its name")
            targets = [target]
        else:
            names, options = select_targets(listed(target or ()), listed(faults), swiftc, listed(swift_flags))
            targets = [stack.enter_context(_TARGETS.using(name, options)) for name in names]
        results = check_case(program, targets)
        failures = [(result, each) for result, each in zip(results, targets, strict=True) if result.is_finding]
        new = [result for result, each in failures if not _is_known(program, result, each, known)]
    first = min(new or results, key=lambda result: list(Verdict).index(result.verdict))
    if failures and not new:
        raise KnownFaultError(first)
    if first.verdict is not Verdict.PASS:
        raise _ERRORS[first.verdict](first)
    return results


def _is_known(program: Case | ForeignCase, failure: Result, target: Target, known: Places) -> bool:
    if not known or isinstance(program, ForeignCase):
        return False
    key = tuple(listed(known)), target.name, target.options
    if key not in _KNOWN:
        _KNOWN[key] = read_known(key[0], [target.name], target.options).causes
    recognition = recognize(program, failure, target, _KNOWN[key])
    _KNOWN[key] = recognition.causes
    return bool(recognition.known)
