"""A test for each case and target."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from fuzz.campaign.settings import target_arguments
from fuzz.case_files import SHIPPED, shipped_corpus
from fuzz.pytest_plugin.items import GradsmithItem
from fuzz.replay.plan import Selection, Trial, plan_trials, read_corpus_case
from fuzz.replay.trials import Status, run_trial
from fuzz.replay.wording import outcome_text
from fuzz.target_cache import TargetCache
from oracles.language.case import Case, ForeignCase
from oracles.language.errors import InputError


class KnownFaultError(pytest.fail.Exception):  # type: ignore[misc, name-defined]
    """The one failure that a known fault's test is expected to have. Any other is a real one."""


def node_id(path: Path, root: Path) -> str:
    """Where it can, it does not depend on the machine, so that reports from two machines compare."""
    if path.is_relative_to(shipped_corpus()) and shipped_corpus().parent != root:
        return (SHIPPED / path.relative_to(shipped_corpus())).as_posix()
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


class CaseFile(pytest.Collector):
    def __init__(self, *, selection: Selection, targets: TargetCache, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.selection, self.targets = selection, targets
        self.add_marker("gradsmith")

    def collect(self) -> Iterator[pytest.Item]:
        try:
            case = read_corpus_case(self.path)
            trials = plan_trials(case, self.selection)
        except InputError as error:
            # An error in collection would stop every other test.
            yield MalformedCase.from_parent(self, name="malformed", error=error)
            return
        for trial in trials:
            yield CaseTest.from_parent(self, name=trial.name, file=self, case=case, trial=trial)


class MalformedCase(GradsmithItem):
    def __init__(self, *, error: InputError, **keywords: Any) -> None:
        super().__init__(**keywords)
        self._message = str(error)

    def check(self) -> None:
        self.fail(self._message)


class CaseTest(GradsmithItem):
    def __init__(self, *, file: CaseFile, case: Case | ForeignCase, trial: Trial, **keywords: Any) -> None:
        super().__init__(**keywords)
        self._file, self._case, self._trial = file, case, trial
        self._is_known = trial.expected.is_finding and not trial.fault
        if self._is_known and trial.stated:
            notes = trial.stated.seen_on and f"seen on {trial.stated.seen_on}", case.header.issue
            reason = ", ".join(filter(None, (f"known {trial.expected}", *notes)))
            self.add_marker(pytest.mark.xfail(reason=reason, raises=KnownFaultError, strict=True))

    def check(self) -> None:
        options = self._file.selection.options
        outcome = run_trial(self._case, self._trial, options, self._file.targets)
        text = f"{self._trial.name}: {outcome_text(outcome)}"
        source = f"{self.path}:\n{self._case.source}"
        if outcome.status.is_surprise:
            words = ["gradsmith", "replay", str(self.path), *target_arguments((self._trial.target,), options)]
            advice = f"To repeat: {shlex.join(words)}"
            if not (self._trial.fault or options.faults):
                advice += "\nTo expect this from now on, add --update to that command."
            self.fail(f"[XPASS(strict)] {text}" if outcome.status is Status.NOW_FIXED else text, source, advice)
        if outcome.status is not Status.AS_EXPECTED:
            self.skip(outcome_text(outcome))
        if self._is_known:
            raise KnownFaultError(f"{text}\n\n{source}", pytrace=False)
