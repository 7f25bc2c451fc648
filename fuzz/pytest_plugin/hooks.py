"""Adds the tests to a session, and shares the seed between xdist's processes."""

import shlex
from collections.abc import Generator, Mapping
from pathlib import Path
from typing import Any

import pytest

from fuzz.pytest_plugin.campaign import NODE_ID, Campaign
from fuzz.pytest_plugin.corpus import CaseFile, node_id
from fuzz.pytest_plugin.request import SEED_KEY, Request, in_our_terms, read_request, real_folder
from fuzz.target_cache import TargetCache
from oracles.language.errors import InputError


def register(config: pytest.Config, values: Mapping[str, Any]) -> None:
    targets = TargetCache()
    config.add_cleanup(targets.close)
    try:
        request = read_request(config, values, targets)
    except InputError as error:
        raise pytest.UsageError(in_our_terms(str(error))) from None
    config.pluginmanager.register(Hooks(config, request, targets), "gradsmith-tests")


class Hooks:
    def __init__(self, config: pytest.Config, request: Request, targets: TargetCache) -> None:
        self._config, self._request, self._targets = config, request, targets
        self._uncollected = dict.fromkeys(request.cases)
        self._has_checked: dict[str, bool] = {}  # for "campaign" and "corpus", once a test of it has run

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        if self._request.campaign:
            node.workerinput[SEED_KEY] = self._request.campaign.seed

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        """A case that is named on the command line, perhaps with `::TARGET`."""
        if parent.session.isinitpath(file_path) and (case := real_folder(file_path)) in self._request.cases:
            self._uncollected.pop(case, None)
            return self._case_file(parent, file_path)
        return None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> Generator[None, None, None]:
        """Ahead of the hooks that select and order tests, so that they see ours."""
        collectors = [self._case_file(session, path) for path in self._uncollected]
        if settings := self._request.campaign:
            collectors.append(
                Campaign.from_parent(
                    session, name=NODE_ID, nodeid=NODE_ID, settings=settings, targets=self._targets
                )
            )
        items.extend(item for collector in collectors for item in session.genitems(collector))
        return (yield)

    def _case_file(self, parent: pytest.Collector, path: Path) -> pytest.Collector:
        name = node_id(real_folder(path), self._config.rootpath.resolve())
        return CaseFile.from_parent(
            parent, name=name, nodeid=name, path=path, selection=self._request.selection, targets=self._targets
        )

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" and (part := _part_of(report.nodeid)):
            is_checked = not report.skipped or hasattr(report, "wasxfail")
            self._has_checked[part] = self._has_checked.get(part, False) or is_checked

    @property
    def _checked_nothing(self) -> list[str]:
        """A compiler that refuses everything must not leave the run green. Only the controller can tell."""
        is_controller = not hasattr(self._config, "workerinput")
        return [part for part, has_checked in self._has_checked.items() if is_controller and not has_checked]

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._checked_nothing and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_report_header(self) -> list[str]:
        """Also up here, for a run that is killed before its summary."""
        campaign = self._request.campaign
        return [f"gradsmith: seed {campaign.seed}, on {', '.join(campaign.targets)}"] if campaign else []

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if campaign := self._request.campaign:
            _, _, *words = shlex.split(campaign.command(campaign.programs or 0))
            options = [
                f"--gradsmith-{name[2:]}={value}" for name, value in zip(words[::2], words[1::2], strict=True)
            ]
            terminalreporter.write_line(
                f"gradsmith: seed {campaign.seed}. To repeat: {shlex.join(['pytest', *options])}"
            )
        for part in self._checked_nothing:
            terminalreporter.write_line(
                f"gradsmith: the {part} checked nothing: every program was skipped", red=True
            )


def _part_of(test_id: str) -> str | None:
    return "campaign" if test_id.startswith(f"{NODE_ID}::") else "corpus" if ".swift::" in test_id else None
