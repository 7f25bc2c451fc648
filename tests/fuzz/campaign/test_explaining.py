"""Reduction and triage inside campaigns."""

import json
import math
from dataclasses import replace
from pathlib import Path

import pytest

from fuzz.campaign import backlog
from fuzz.campaign.backlog import Backlog
from fuzz.campaign.explaining import Explain
from fuzz.campaign.findings import findings_of
from fuzz.campaign.reports import Discovered, Ended, Shrunk, Strayed
from fuzz.checking_files import check_case
from fuzz.reduce import Budget, Failure
from fuzz.targets.base import TargetOptions
from fuzz.triage.causes import Cause
from oracles.language.casefile import parse_case, read_case
from oracles.language.walk import count_statements
from tests.fuzz.campaign.support import LOOP, MATHS, write_case
from tests.fuzz.fakes import ScriptedTarget, crash, wrong
from tests.fuzz.reduce.planted import SOURCE, crash_in, failing_on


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
    assert finding["title"].startswith("wrong gradient: a use of `sin`")
    assert (finding["statements"], finding["reduced"]) == (1, "fully")
    [home] = Path("gradsmith-out/findings").iterdir()
    assert Path(finding["file"]) == home / "case.swift"
    assert count_statements(read_case(home / "original.swift").program) > 10
    assert gradsmith(f"check {finding['file']} --fault imprecise-rule").status == 1


def test_later_crashes_count_towards_the_reduced_finding_and_a_second_run_adds_nothing(gradsmith):
    line = "run --target fake:crash --programs 3 --jobs 1 --json"
    [finding] = gradsmith(line).json["findings"]
    assert (finding["count"], finding["statements"]) == (3, 1)
    assert [each["file"] for each in gradsmith(line).json["findings"]] == [finding["file"]]
    assert list(Path("gradsmith-out/findings").rglob("case.swift")) == [Path(finding["file"])]


def test_x_waits_for_the_reduction_and_no_reduce_does_none(gradsmith):
    line = "run --target fake:crash --time 1h --jobs 1 -x --json"
    reduced, unreduced = gradsmith(line).json, gradsmith(f"{line} --no-reduce").json
    assert reduced["stopped"] == unreduced["stopped"] == "first finding"
    assert [each["statements"] for each in reduced["findings"]] == [1]
    assert [each["reduced"] for each in unreduced["findings"]] == ["no"]


def test_the_task_reports_progress_strays_and_each_cause_that_the_program_holds():
    first = ScriptedTarget(failing_on(tanh=wrong, func=crash))
    second = ScriptedTarget(failing_on(cos=crash_in("elsewhere")))
    second.configuration = "second"
    reports = []
    Explain(finding_on(first, second), (), Budget(), frozenset()).run([first, second], reports.append)
    assert {each.finding.lead.target for each in reports if isinstance(each, Strayed)} == {"fake:right"}
    assert any(isinstance(each, Shrunk) for each in reports)
    found = {(each.reduced.lead.target, each.reduced.verdict) for each in reports if isinstance(each, Discovered)}
    assert found >= {("fake:right", "wrong-gradient"), ("fake:second", "compiler-crash")}
    assert isinstance(reports[-1], Ended)


def test_a_campaign_learns_each_cause_once_steers_round_it_and_a_second_one_knows_it(gradsmith):
    first = gradsmith("run --target fake:picky --seed 1 --programs 60 --jobs 1 --json")
    findings = {each["verdict"]: each for each in first.json["findings"]}
    assert (first.status, len(first.json["findings"])) == (1, 2)
    assert findings["compiler-crash"]["workaround"] == "write the `repeat` loop with `while`"
    assert "while" in Path(findings["compiler-crash"]["file"]).with_name("workaround.swift").read_text()
    last = first.json["profiles"][-1]
    assert last["passed"] >= 0.85 * last["programs"] > 25

    second = gradsmith(
        "run --target fake:picky --seed 2 --programs 70 --jobs 1 --known gradsmith-out --out 2 --json"
    )
    assert second.status == 0
    assert {each["id"] for each in second.json["findings"]} <= {each["id"] for each in findings.values()}
    assert [each["known"] for each in second.json["findings"]] in ([True], [True, True])
    assert list(Path("2").rglob("findings/*/case.swift")) == []


def test_triage_lists_the_files_behind_each_finding_and_goes_on_past_a_bad_one(gradsmith):
    bodies = {
        "loop": LOOP,
        "both": "var a = tanh(x); repeat { a += 1 } while a < 3; return a",
        "maths": MATHS,
        "fine": "return x * x",
        "broken": "return x +",
    }
    for name, body in bodies.items():
        write_case(f"{name}.swift", body)
    answer = gradsmith("triage . --target fake:picky --jobs 1 --json")
    assert {each["verdict"]: sorted(each["members"]) for each in answer.json["findings"]} == {
        "compiler-crash": ["both.swift", "loop.swift"],
        "wrong-gradient": ["both.swift", "maths.swift"],
    }
    assert (answer.status, answer.err.partition(":")[0]) == (2, "broken.swift")
    again = gradsmith("triage both.swift --target fake:picky --jobs 1 --known gradsmith-out --out 2")
    assert (again.status, again.out.count("shown by both.swift")) == (0, 2)


def test_a_known_path_that_is_missing_is_bad_input(gradsmith):
    answer = gradsmith("run --known nowhere --programs 1")
    assert (answer.status, answer.err.partition(":")[0]) == (2, "nowhere")


def test_a_rare_kind_does_not_wait_behind_a_flood_and_familiar_strays_are_ignored():
    common, rare = finding_on(ScriptedTarget(wrong)), finding_on(ScriptedTarget(crash))
    queue = Backlog(math.inf)
    for number in range(50):
        queue.add(replace(common, id=str(number)))
    queue.add(rare)
    assert queue.take().ignored == {Failure.of(rare.lead)}
    for _ in range(backlog.STRAYS_OF_A_KIND):
        queue.note_stray(common)
    task = queue.take()
    assert (task.finding, task.ignored) == (rare, {Failure.of(rare.lead), Failure.of(common.lead)})


def test_findings_get_four_times_as_long_as_checking_has_had(clock):
    finding, queue = finding_on(ScriptedTarget(wrong)), Backlog(math.inf)
    queue.add(finding)
    explaining = Explain(finding, (), Budget(), frozenset())
    for seconds, task, waiting in [(100, "search", 1), (399, explaining, 1), (2, explaining, 0), (1, "search", 1)]:
        clock.now += seconds
        queue.charge([task])
        assert queue.waiting == waiting


def test_a_reduction_ends_by_the_deadline_and_none_starts_after_it(clock):
    finding, queue = finding_on(ScriptedTarget(wrong)), Backlog(10)
    queue.add(finding)
    clock.now = 9
    task = queue.take()
    assert task.budget.seconds == 3.5
    queue.take_back(task)
    assert queue.waiting == 1
    clock.now = 11
    assert queue.waiting == 0


def test_an_explanation_has_the_names_and_lines_of_the_saved_case(gradsmith):
    write_case("a.swift", "var a = x\nfor _ in 0..<2 {\na = a * 2\n}\nlet b = [a] + [x]\nreturn a")
    [finding] = gradsmith("triage a.swift --fault free-in-wrong-space --jobs 1 --json").json["findings"]
    [result] = gradsmith(f"check {finding['file']} --fault free-in-wrong-space --json").json["results"]
    [saved] = json.loads(Path(finding["file"]).with_name("finding.json").read_text())["results"]
    assert saved["explanation"] == result["explanation"]


def test_a_new_cause_is_audited_a_few_times_and_only_when_no_other_finding_waits():
    finding, queue = finding_on(ScriptedTarget(wrong)), Backlog(math.inf)
    new = Cause("new", "fake", replace(parse_case(SOURCE), path=None), ())
    causes = [new, replace(new, id="known", case=replace(new.case, path="known.swift"))]
    for name in "ab":
        queue.add(replace(finding, id=name))
    assert [queue.take(causes).doubted for _ in "ab"] == [set(), {"new"}]
    for _ in range(backlog.AUDITS_EACH):
        queue.note_audit("new")
    queue.add(finding)
    assert not queue.take(causes).doubted
