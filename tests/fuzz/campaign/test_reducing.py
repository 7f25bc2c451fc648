"""Reduction inside campaigns."""

import math
from dataclasses import replace
from pathlib import Path

import pytest

from fuzz.campaign import backlog, coordinator
from fuzz.campaign.backlog import Backlog
from fuzz.campaign.findings import findings_of
from fuzz.campaign.reducing import Ended, Reduce, Shrunk, Strayed
from fuzz.checking_files import check_case
from fuzz.reduce import Budget, Failure
from fuzz.targets.base import TargetOptions
from oracles.language.casefile import parse_case, read_case
from oracles.language.walk import count_statements
from tests.fuzz.fakes import ScriptedTarget, crash, wrong
from tests.fuzz.reduce.planted import SOURCE, crash_in, failing_on


@pytest.fixture(autouse=True)
def no_self_test(monkeypatch):
    monkeypatch.setattr(coordinator, "run_self_test", lambda: None)


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        now = 0.0

        def monotonic(self):
            return self.now

    monkeypatch.setattr(backlog, "time", clock := Clock())
    return clock


def finding_on(*targets):
    case = parse_case(SOURCE)
    [finding] = findings_of(case, check_case(case, targets), TargetOptions(), "a test")
    return finding


def test_findings_that_reduce_to_one_program_are_one_finding(gradsmith):
    summary = gradsmith("run --fault imprecise-rule --seed 2 --programs 9 --jobs 1 --json").json
    [finding] = summary["findings"]
    assert finding["count"] == summary["verdicts"]["wrong-gradient"] > 1
    assert (finding["statements"], finding["reduced"]) == (1, "fully")
    [home] = Path("gradsmith-out/findings").iterdir()
    assert Path(finding["file"]) == home / "case.swift"
    assert count_statements(read_case(home / "original.swift").program) > 10
    assert gradsmith(f"check {finding['file']} --fault imprecise-rule").status == 1


def test_later_crashes_count_towards_the_reduced_finding_and_a_second_run_adds_nothing(gradsmith):
    line = "run --target fake:crash --programs 20 --jobs 1 --json"
    [finding] = gradsmith(line).json["findings"]
    assert (finding["count"], finding["statements"]) == (20, 1)
    assert gradsmith(line).json["findings"] == [finding]
    assert list(Path("gradsmith-out/findings").rglob("case.swift")) == [Path(finding["file"])]


def test_x_waits_for_the_reduction_and_no_reduce_does_none(gradsmith):
    line = "run --target fake:crash --time 1h --jobs 1 -x --json"
    reduced, unreduced = gradsmith(line).json, gradsmith(f"{line} --no-reduce").json
    assert reduced["stopped"] == unreduced["stopped"] == "first finding"
    assert [each["statements"] for each in reduced["findings"]] == [1]
    assert [each["reduced"] for each in unreduced["findings"]] == ["no"]


def test_the_task_reports_progress_strays_and_what_the_reduced_case_leaves_behind():
    first = ScriptedTarget(failing_on(tanh=wrong, func=crash))
    second = ScriptedTarget(failing_on(cos=crash_in("elsewhere")))
    second.configuration = "second"
    reports = []
    Reduce(finding_on(first, second), Budget(), frozenset()).run([first, second], reports.append)
    strays = [(each.finding.lead.target, each.programs) for each in reports if isinstance(each, Strayed)]
    assert strays == [("fake:right", 0), ("fake:second", 1)]
    assert any(isinstance(each, Shrunk) for each in reports)
    assert isinstance(reports[-1], Ended)
    assert (reports[-1].reduced.statements, reports[-1].reduced.lead.reproducer) == (
        1,
        {"show.sh": "echo wrong-gradient\n"},
    )


def test_a_rare_kind_does_not_wait_behind_a_flood_and_familiar_strays_are_ignored():
    common, rare = finding_on(ScriptedTarget(wrong)), finding_on(ScriptedTarget(crash))
    queue = Backlog(math.inf, math.inf)
    for number in range(50):
        queue.add(replace(common, id=str(number)))
    queue.add(rare)
    assert queue.take().ignored == {Failure.of(rare.lead)}
    for _ in range(backlog.STRAYS_OF_A_KIND):
        queue.note_stray(common)
    task = queue.take()
    assert (task.finding, task.ignored) == (rare, {Failure.of(rare.lead), Failure.of(common.lead)})


def test_reduction_gets_half_the_time_and_an_end(clock):
    finding, queue = finding_on(ScriptedTarget(wrong)), Backlog(math.inf, math.inf)
    queue.add(finding)
    reducing = Reduce(finding, Budget(), frozenset())
    for seconds, task, owed, waiting in [
        (100, "search", True, 1),
        (101, reducing, False, 1),
        (300, reducing, False, 0),
    ]:
        clock.now += seconds
        queue.charge([task])
        assert (queue.is_owed_time, queue.waiting) == (owed, waiting)


def test_a_reduction_ends_by_the_deadline_and_none_starts_after_it(clock):
    finding, queue = finding_on(ScriptedTarget(wrong)), Backlog(10, 12)
    queue.add(finding)
    clock.now = 9
    task = queue.take()
    assert task.budget.seconds == 3
    queue.take_back(task)
    assert queue.waiting == 1
    clock.now = 11
    assert queue.waiting == 0
