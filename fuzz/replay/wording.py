"""An outcome, as text and as JSON."""

import textwrap

from fuzz.checking import Result
from fuzz.replay.trials import Outcome, Status
from fuzz.report.results import explanation, result_document


def expectation_text(outcome: Outcome) -> str:
    trial = outcome.trial
    if trial.fault:
        return f"a finding with {trial.fault} planted"
    seen_on = trial.stated and trial.stated.seen_on
    return f"{trial.expected} (seen on {seen_on})" if seen_on else str(trial.expected)


def outcome_text(outcome: Outcome) -> str:
    """One line, with the details below it where something needs looking into."""
    status, result = outcome.status, outcome.result
    details = explanation(result) if result else outcome.reason
    if status is Status.AS_EXPECTED:
        what = f"{outcome.verdict}" if outcome.trial.fault else expectation_text(outcome)
        return f"{status.words}: {what}"
    if not status.is_surprise:
        return f"{status.words}: {'; '.join(details.splitlines())}"
    head = f"{status.words}: expected {expectation_text(outcome)}, saw {outcome.verdict}"
    return "\n".join([head, *(textwrap.indent(part, "    ") for part in (details, _compiler(result)) if part)])


def outcome_document(outcome: Outcome) -> dict[str, object]:
    trial = outcome.trial
    seen = result_document(outcome.result) if outcome.result else {"version": None, "explanation": outcome.reason}
    return {
        "target": trial.target,
        "fault": trial.fault,
        "status": outcome.status,
        "expected": None if trial.fault else trial.expected,
        "seen_on": trial.stated and trial.stated.seen_on,
        "verdict": outcome.verdict,
        **seen,
    }


def _compiler(result: Result | None) -> str:
    return f"compiler: {' '.join((result.version, *result.flags))}" if result else ""
