"""A test for each generated program and target."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

import pytest

from fuzz.campaign.findings import findings_of
from fuzz.campaign.programs import make_program
from fuzz.campaign.settings import Settings
from fuzz.checking import Result, Subject, check_batch
from fuzz.pytest_plugin.items import GradsmithItem
from fuzz.report.results import headline, result_text
from fuzz.selftest import run_self_test
from fuzz.target_cache import TargetCache
from fuzz.triage.recognition import Recognition, recognize
from oracles.language.case import Case
from oracles.language.casefile import format_case
from oracles.verdicts import Verdict

NODE_ID = "gradsmith"
# A program is kept until its test has run, so this is a few of the largest batches.
_PROGRAMS_KEPT = 64


class Campaign(pytest.Collector):
    """The seed is in the tests' names, so that `--last-failed` never takes one program for another."""

    def __init__(self, *, settings: Settings, targets: TargetCache, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.settings, self._targets = settings, targets
        self.program = lru_cache(_PROGRAMS_KEPT)(self._make_program)
        self._ready: dict[ProgramTest, Result] = {}
        self._self_tested = False
        self._causes = settings.known.causes
        self.add_marker("gradsmith")

    def collect(self) -> Iterator[pytest.Item]:
        for index in range(self.settings.programs or 0):
            for target in self.settings.targets:
                name = f"seed-{self.settings.seed}-program-{index}[{target}]"
                yield ProgramTest.from_parent(self, name=name, campaign=self, index=index, target=target)

    def result_of(self, test: "ProgramTest") -> Result:
        """A test that starts a batch checks the programs of the next tests with its own."""
        if test not in self._ready:
            with self._targets.using(test.target, self.settings.options) as target:
                if not self._self_tested:
                    run_self_test()
                    self._self_tested = True
                alike = (each for each in self._after(test) if each.target == test.target)
                batch = [test, *islice(alike, max(0, target.batch_size - 1))]
                results = check_batch([self.program(each.index, each.target) for each in batch], [target])
                self._ready |= {each: result for each, [result] in zip(batch, results, strict=True)}
        return self._ready.pop(test)

    def recognize(self, case: Case, failure: Result) -> Recognition:
        """Triggers that this learns help with later failures, but leave the programs as they are."""
        with self._targets.using(failure.target, self.settings.options) as target:
            recognition = recognize(case, failure, target, self._causes)
        self._causes = recognition.causes
        return recognition

    def _make_program(self, index: int, target: str) -> Subject:
        causes = [cause for cause in self.settings.known.causes if cause.bears_on(target)]
        return make_program(self.settings.seed, index, self.settings.profile, causes)[0]

    def _after(self, test: "ProgramTest") -> Iterator["ProgramTest"]:
        """The tests that this process is going to run next."""
        items = self.session.items
        positions = self._queued()
        for position in range(self._positions[test] + 1, len(items)) if positions is None else positions:
            if isinstance(item := items[position], ProgramTest) and item not in self._ready:
                yield item

    def _queued(self) -> list[int] | None:
        """An xdist worker's queue, which has no public name. Without it, some work would be done twice."""
        for plugin in self.config.pluginmanager.get_plugins():
            worker: Any = plugin
            if type(worker).__name__ == "WorkerInteractor" and hasattr(getattr(worker, "torun", None), "lock"):
                with worker.torun.lock() as queue:
                    return [
                        each for each in (getattr(worker, "nextitem_index", None), *queue) if isinstance(each, int)
                    ]
        return None

    @cached_property
    def _positions(self) -> dict[pytest.Item, int]:
        return {item: position for position, item in enumerate(self.session.items)}


class ProgramTest(GradsmithItem):
    def __init__(self, *, campaign: Campaign, index: int, target: str, **keywords: Any) -> None:
        super().__init__(**keywords)
        self._campaign, self.index, self.target = campaign, index, target

    def check(self) -> None:
        settings = self._campaign.settings
        result = self._campaign.result_of(self)
        if result.is_finding:
            case, reduced = self._campaign.program(self.index, self.target).case, ""
            if settings.known.causes:
                recognition = self._campaign.recognize(case, result)
                if recognition.known:
                    pytest.xfail(f"known: {', '.join(recognition.known)}")
                reduced = "\n".join(f"Reduced:\n{format_case(each.case)}" for each in recognition.new)
            [finding] = findings_of(
                case, [result], settings.options, f"program {self.index} of seed {settings.seed}"
            )
            repeat = f"To repeat: {settings.command_for_program(self.index)}"
            self.fail(*filter(None, (result_text(result), finding.text, reduced, repeat)))
        if result.verdict is not Verdict.PASS:
            signature = result.judgement.signature if result.judgement else ""
            self.skip(": ".join(filter(None, (result.target, headline(result), signature))))
