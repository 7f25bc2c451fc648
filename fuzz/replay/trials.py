"""Runs a trial, and compares what was seen with what the case states."""

from dataclasses import dataclass, replace
from enum import StrEnum

from fuzz.checking import RUNS_ALONE, Result
from fuzz.checking_files import check_case
from fuzz.replay.plan import Trial
from fuzz.target_cache import TargetCache
from fuzz.targets.base import Target, TargetOptions, TargetUnavailableError
from oracles.language.case import Case, ForeignCase
from oracles.language.errors import OutsideSubsetError
from oracles.verdicts import Verdict


class Status(StrEnum):
    AS_EXPECTED = "as-expected"
    NEWLY_FAILING = "newly-failing"
    CHANGED_VERDICT = "changed-verdict"
    NOW_FIXED = "now-fixed"
    FAULT_MISSED = "fault-missed"
    UNSUPPORTED = "unsupported"
    INCONCLUSIVE = "inconclusive"
    NOT_RUN = "not-run"

    @property
    def is_surprise(self) -> bool:
        return self in (Status.NEWLY_FAILING, Status.CHANGED_VERDICT, Status.NOW_FIXED, Status.FAULT_MISSED)

    @property
    def words(self) -> str:
        return self.replace("-", " ")


@dataclass(frozen=True, slots=True)
class Outcome:
    trial: Trial
    verdict: Verdict | None  # None: the machine lacks the target
    result: Result | None = None
    reason: str = ""  # why there is no result

    @property
    def status(self) -> Status:
        expected, seen = self.trial.expected, self.verdict
        if seen is None:
            return Status.NOT_RUN
        if self.trial.fault:
            return Status.AS_EXPECTED if seen.is_finding else Status.FAULT_MISSED
        if seen is expected:
            return Status.AS_EXPECTED
        if expected is not Verdict.PASS:
            return Status.NOW_FIXED if seen is Verdict.PASS else Status.CHANGED_VERDICT
        # A line that says `pass` records that the target once took the case.
        if seen is Verdict.UNSUPPORTED and not self.trial.stated:
            return Status.UNSUPPORTED
        return Status.INCONCLUSIVE if seen is Verdict.INCONCLUSIVE else Status.NEWLY_FAILING


def run_trial(case: Case | ForeignCase, trial: Trial, options: TargetOptions, targets: TargetCache) -> Outcome:
    """Raises InputError for a bad case, and for a missing target that was requested."""
    if trial.fault:
        options = replace(options, faults=tuple(dict.fromkeys((*options.faults, trial.fault))))
    try:
        # Few cases share a planted fault, and each open target holds a process.
        with targets.using(trial.target, options, keep=not trial.fault) as target:
            result = _check(case, trial, target)
    except OutsideSubsetError as error:
        reason = f"outside our subset at line {error.line}, column {error.column}: {error.message}"
        return Outcome(trial, Verdict.UNSUPPORTED, reason=reason)
    except TargetUnavailableError as error:
        if trial.requested:
            raise
        return Outcome(trial, None, reason=str(error))
    return Outcome(trial, result.verdict, result)


def _check(case: Case | ForeignCase, trial: Trial, target: Target) -> Result:
    """A failure that is expected needs no confirming. Its absence does, since memory faults come and go."""
    if not (trial.fault or trial.expected.is_finding):
        return check_case(case, [target])[0]
    results = []
    for _ in range(RUNS_ALONE):
        [result] = check_case(case, [target], confirm=False)
        if Outcome(trial, result.verdict).status is Status.AS_EXPECTED:
            return result
        results.append(result)
    return next((result for result in results if result.is_finding), results[0])
