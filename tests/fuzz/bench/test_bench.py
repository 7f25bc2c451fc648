import shutil

import pytest

from fuzz.bench.measuring import Comparison, Side, run_script
from fuzz.bench.swift import faults_behind
from fuzz.checking_files import check_case
from tests.fuzz.compiler.programs import case_of
from tests.fuzz.fakes import ScriptedTarget, crash, wrong
from tests.fuzz.reduce.planted import failing_on


def test_the_ratio_is_of_rates_and_there_is_none_if_they_found_nothing():
    assert Comparison("faults", "other", Side(6, 2.0), Side(3, 4.0)).ratio == 4
    assert Comparison("faults", "other", Side(6, 2.0), Side(0, 4.0)).ratio is None


def test_a_script_s_failure_is_told_from_its_success(tmp_path):
    assert [run_script(each, tmp_path)[0] for each in ("true", "false")] == [True, False]


def test_without_csmith_it_says_what_to_install(gradsmith, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    answer = gradsmith("bench native")
    assert (answer.status, "install csmith" in answer.err) == (2, True)


@pytest.mark.skipif(not shutil.which("csmith"), reason="needs Csmith")
def test_both_sides_are_counted(gradsmith):
    [found] = gradsmith("bench native --time 6s --seed 1 --json").json["comparisons"]
    assert found["ours"]["count"] > 0 < found["theirs"]["count"]


def test_the_plain_fuzzer_is_credited_once_with_each_fault_also_a_hidden_one(fakes):
    target = ScriptedTarget(failing_on(tanh=crash, cos=wrong))
    bodies = ("tanh(cos(x))", "tanh(x) * x")
    cases = [case_of(f"// at: 0.5\nENTRY(_ x: Double) -> Double {{ {each} }}") for each in bodies]
    found = faults_behind([(each, check_case(each, [target])[0]) for each in cases], [], [target])
    shown = sorted((name.rpartition("-")[0], has_shown) for name, has_shown in found.items())
    assert shown == [("compiler-crash", True), ("wrong-gradient", False)]
