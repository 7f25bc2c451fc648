"""A folder of each format, as a release wrote it. Add one with each new format, and never change the others."""

import shutil
from pathlib import Path

import pytest

from fuzz.records.layout import FORMAT

FAULTS = "--fault imprecise-rule --fault loop-context-leak"


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_it_merges_reports_and_is_known(gradsmith, number):
    shutil.copytree(Path(__file__).with_name(f"format-{number}"), "old")
    merged = gradsmith("merge old --out new --json").json
    assert (merged["programs"], merged["verdicts"]) == (3, {"wrong-gradient": 1, "leak": 2})
    assert [(each["statements"], each["reduced"], each["members"]) for each in merged["findings"]] == [
        (1, "fully", ["sine.swift"]),
        (5, "fully", ["loop.swift"]),
        (30, "no", []),
    ]
    assert gradsmith("report old").status == 0
    assert Path("old/report.html").read_text().count("<article") == 3
    one_program = "--seed 2 --features maths --programs 1 --no-reduce --jobs 1"
    answer = gradsmith(f"run {FAULTS} {one_program} --known old --out old --json")
    assert (answer.status, answer.json["fixed"]) == (0, [])
