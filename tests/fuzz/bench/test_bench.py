import shutil

import pytest

from fuzz.bench.measuring import Comparison, Side, run_script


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
