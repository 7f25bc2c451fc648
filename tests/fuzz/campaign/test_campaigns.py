"""Whole campaigns, with real worker processes."""

import json
import os
import signal
from collections import Counter
from pathlib import Path

import psutil
import pytest

from fuzz.campaign import coordinator
from fuzz.campaign.programs import make_program
from fuzz.generate.profile import Profile
from fuzz.selftest import SelfTestError
from tests.fuzz.campaign.support import ids, start, wait_until
from tests.fuzz.fakes import is_unlucky


def unlucky(count):
    indices = [index for index in range(count) if is_unlucky(make_program(1, index, Profile())[0].case)]
    assert indices
    return indices


def wait_until_all_is_gone():
    *pids, temporary = Path("child").read_text().split()

    def is_gone(pid):
        try:
            return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(is_gone, pids)) and not Path(temporary).exists())


def test_a_clean_campaign_gives_its_figures(gradsmith):
    answer = gradsmith("run --target fake --target fake:unwatched --programs 10 --jobs 1 --json")
    summary = answer.json
    assert (answer.status, summary["programs"], summary["findings"]) == (0, 10, [])
    assert sum(summary["verdicts"].values()) == 30
    assert summary["verdicts"].keys() <= {"pass", "inconclusive"}
    assert (summary["memory_unjudged"], summary["fired"]["fake:right"]) == (10, {"inline": 10})
    assert summary["command"].endswith(f"--seed {summary['seed']} --programs 10 --without for")
    assert summary["median_statements"] > 10
    assert summary["peak_worker_memory_mb"] > 10
    assert 0 < summary["affecting_share"] <= 1
    [saved] = Path("gradsmith-out/runs").glob("*/summary.json")
    assert json.loads(saved.read_text()).items() >= summary.items()


def test_jobs_and_shards_check_the_same_programs(gradsmith):
    line = "run --target fake:wrong --target fake:also-wrong --seed 1 --programs 12 --no-reduce --json"
    whole = gradsmith(f"{line} --jobs 2")
    shards = [gradsmith(f"{line} --jobs 1 --shard {number}/2").json for number in (1, 2)]
    assert whole.status == 1
    assert whole.json["verdicts"]["wrong-gradient"] == 2 * len(whole.json["findings"]) == 2 * len(unlucky(12))
    assert Counter(whole.json["verdicts"]) == Counter(shards[0]["verdicts"]) + Counter(shards[1]["verdicts"])
    assert ids(whole.json) == sorted(ids(shards[0]) + ids(shards[1]))
    assert ids(whole.json) == sorted(path.name for path in Path("gradsmith-out/findings").iterdir())
    assert not list(Path("gradsmith-out/unconfirmed").iterdir())


def test_crashes_are_listed_once_as_plain_text_and_check_takes_the_file(gradsmith):
    answer = gradsmith("run --target fake:crash --programs 5 --jobs 1")
    [file] = Path("gradsmith-out/findings").glob("*/case.swift")
    lines = ["compiler-crash on fake:crash, in 5 programs", "compiler crash: a `return`", "in [red]lowering"]
    assert "\n    ".join([*lines, f"{file} ("]) in answer.out
    assert gradsmith(f"check {file} --target fake:crash").status == answer.status == 1


def test_x_stops_a_long_campaign(gradsmith):
    answer = gradsmith("run --target fake:wrong --no-reduce --time 1h --jobs 1 -x --json")
    assert (answer.status, answer.json["stopped"]) == (1, "first finding")


def test_the_deadline_stops_a_worker_that_hangs(gradsmith, monkeypatch):
    monkeypatch.setattr(coordinator, "OVERTIME_SECONDS", 0)
    answer = gradsmith("run --target fake:hangs --time 2s --jobs 1 --json")
    assert answer.json["stopped"] == "time"
    assert not [child for child in psutil.Process().children() if "fuzz.campaign.worker" in child.cmdline()]


def test_a_failure_that_never_shows_again_leaves_the_status_alone(gradsmith):
    answer = gradsmith("run --target fake:flaky --programs 3 --jobs 1 --json")
    [entry] = answer.json["unrepeatable"]
    assert (answer.status, answer.json["findings"], entry["verdict"]) == (0, [], "compiler-crash")
    assert Path(entry["file"]).is_file()


def test_a_campaign_that_checked_nothing_fails(gradsmith):
    answer = gradsmith("run --target fake:rejected --programs 3 --jobs 1 --json")
    assert (answer.status, answer.json["rejected"]) == (3, {"cannot differentiate": 3})


def test_one_program_is_kept_for_each_message_of_rejection(gradsmith):
    gradsmith("run --target fake:rejected --seed 1 --programs 3 --jobs 1 --out one")
    gradsmith("merge one --out all")
    [kept] = Path("all/rejected").iterdir()
    assert kept.read_text().startswith("// rejected on fake:rejected, in program 0 of seed 1\n// cannot differ")
    assert "fake:right: pass" in gradsmith(f"check {kept} --target fake:right").out


def test_a_killed_worker_costs_no_program_and_leaves_nothing_behind(gradsmith):
    answer = gradsmith("run --target fake:dies-once --no-reduce --seed 1 --programs 12 --jobs 1 --json")
    summary = answer.json
    assert (answer.status, summary["programs"], summary["workers_lost"]) == (1, 12, 1)
    assert (len(summary["findings"]), summary["unconfirmed"]) == (len(unlucky(12)), [])
    wait_until_all_is_gone()


@pytest.mark.parametrize(("configuration", "message"), [("raises", "ZeroDivisionError"), ("dies", "exit status 9")])
def test_a_program_that_breaks_the_harness_is_named_and_the_rest_are_checked(gradsmith, configuration, message):
    culprit, following, *_ = unlucky(30)
    answer = gradsmith(f"run --target fake:{configuration} --seed 1 --programs {following} --jobs 1 --json")
    assert (answer.status, answer.json["programs"]) == (3, following - 1)
    assert message in answer.err
    assert f"--programs {culprit + 1}" in answer.json["errors"][0]["command"]


def test_bad_input_that_a_worker_meets_is_one_line(gradsmith):
    answer = gradsmith("run --target fake:bad-flag --programs 3 --jobs 1")
    assert (answer.status, answer.err) == (2, "the compiler knows no such flag\n")


def test_a_worker_that_has_grown_is_replaced(gradsmith):
    summary = gradsmith("run --target fake:grows --programs 9 --jobs 1 --json").json
    assert (summary["programs"], summary["workers_lost"]) == (9, 0)
    assert summary["peak_worker_memory_mb"] > 150
    assert len(set(Path("pids").read_text().split())) == 2


def test_a_failed_self_test_stops_the_campaign(gradsmith, monkeypatch):
    def fail():
        raise SelfTestError("a planted leak went unseen")

    monkeypatch.setattr(coordinator, "run_self_test", fail)
    answer = gradsmith("run --target fake --programs 1")
    assert (answer.status, answer.err) == (3, "gradsmith: the self-test failed: a planted leak went unseen\n")


@pytest.mark.usefixtures("fakes")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_loses_no_finding_and_leaves_no_orphan(number):
    def saved():
        return [
            len(list(Path("gradsmith-out", shelf).glob("*/case.swift"))) for shelf in ("findings", "unconfirmed")
        ]

    with start("run --target fake:hangs --time 1h --jobs 1 --no-reduce --json") as campaign:
        try:
            wait_until(lambda: Path("child").exists() and saved() == [1, 1])
        finally:
            os.killpg(campaign.pid, number)  # as a terminal does
        output, _ = campaign.communicate()
    wait_until_all_is_gone()
    assert saved() == [1, 1]
    if number != signal.SIGKILL:
        summary = json.loads(output)
        assert (campaign.returncode, summary["stopped"]) == (1, "interrupted")
        assert len(summary["findings"]) == len(summary["unconfirmed"]) == 1


def test_a_planted_fault_is_found_and_its_case_passes_without_it(gradsmith):
    [finding, *_] = gradsmith("run --fault imprecise-rule --seed 1 --programs 300 --jobs 1 -x --json").json[
        "findings"
    ]
    assert (finding["target"], finding["verdict"]) == ("native:Onone", "wrong-gradient")
    assert gradsmith(f"check {finding['file']} --fault imprecise-rule").status == 1
    assert gradsmith(f"check {finding['file']}").status == 0
