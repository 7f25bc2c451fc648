import json
import shutil
from pathlib import Path

import pytest

from oracles.language.casefile import read_case
from tests.fuzz.campaign.support import LOOP, MATHS, ids, totals, write_case


def test_merged_shards_are_the_whole_run_however_often_they_are_merged(gradsmith):
    line = "run --target fake:wrong --seed 1 --programs 12 --no-reduce --jobs 1 --json"
    whole = gradsmith(f"{line} --out whole").json
    for shard in (1, 2):
        gradsmith(f"{line} --shard {shard}/2 --out {shard}")
    for sources in ("1 2", "2 all ./2"):
        merged = gradsmith(f"merge {sources} --out all --json")
        assert (merged.status, totals(merged.json)) == (1, totals(whole))
    assert all(Path(each["file"]).is_relative_to("all") for each in merged.json["findings"])


def test_findings_of_one_cause_are_joined_and_the_reported_one_keeps_its_id(gradsmith):
    write_case("loop.swift", LOOP)
    write_case("maths.swift", MATHS)
    first = gradsmith("triage loop.swift --target fake:picky --jobs 1 --out 1 --json").json["findings"][0]
    second = gradsmith("triage loop.swift maths.swift --target fake:picky --jobs 1 --out 2 --json").json
    # The same cause in another shape, as another shard would have it, and with its bug report.
    twin = Path("2/findings", first["id"]).rename("2/findings/compiler-crash-twin") / "case.swift"
    twin.write_text(twin.read_text().replace("func f", "func g") + "// issue: https://example.org/7\n")

    merged = gradsmith("merge 1 2 --out all --json").json
    assert ids(merged) == ["compiler-crash-twin", ids(second)[1]]
    [joined] = [each for each in merged["findings"] if each["verdict"] == "compiler-crash"]
    assert (joined["count"], read_case(joined["file"]).header.issue) == (2, "https://example.org/7")
    assert Path(joined["file"]).with_name("variants").joinpath(f"{first['id']}.swift").exists()
    assert ids(gradsmith("merge all 1 --out again --json").json) == ids(merged)


def test_a_folder_that_is_no_campaign_s_is_refused_before_anything_is_written(gradsmith):
    answer = gradsmith("merge . --out all")
    assert (answer.status, "not a campaign's folder" in answer.err, Path("all").exists()) == (2, True, False)


def test_a_finding_that_a_copy_of_the_folder_has_reduced_is_replaced(gradsmith):
    gradsmith("run --target fake:crash --programs 1 --no-reduce --out history")
    shutil.copytree("history", "tonight")
    reduced = gradsmith("run --target fake:crash --programs 1 --jobs 1 --out tonight --json").json
    assert ids(gradsmith("merge tonight --out history --json").json) == ids(reduced)


def amend(finding, **changes):
    record = Path(finding["file"]).with_name("finding.json")
    record.write_text(json.dumps(json.loads(record.read_text()) | changes))


@pytest.mark.parametrize("fate", ["settled", "fixed"])
def test_no_finding_is_joined_to_one_that_is_replaced_or_fixed(gradsmith, fate):
    write_case("loop.swift", LOOP)
    [new] = gradsmith("triage loop.swift --target fake:picky --jobs 1 --out tonight --json").json["findings"]
    shutil.copytree("tonight", "history")
    old = Path("history/findings", new["id"]).rename("history/findings/old")
    amend({"file": old / "case.swift"}, reduced="partly")
    [path] = Path("tonight/runs").glob("*/summary.json")
    run = json.loads(path.read_text())
    run["bookmark"]["settled"] = ["old"] * (fate == "settled")
    run["fixed"] = [{"id": "old", "file": "", "title": None}] * (fate == "fixed")
    path.write_text(json.dumps(run | {"updated": "2999-01-01T00:00:00+00:00"}))
    merged = gradsmith("merge tonight --out history --json")
    assert (merged.status, ids(merged.json), old.exists()) == (1, [new["id"]], fate == "fixed")


def test_findings_that_one_run_told_apart_stay_apart(gradsmith):
    write_case("loop.swift", LOOP)
    [found] = gradsmith("triage loop.swift --target fake:picky --jobs 1 --out 1 --json").json["findings"]
    other = Path(shutil.copytree(Path(found["file"]).parent, "1/findings/other"), "case.swift")
    other.write_text(other.read_text().replace("func f", "func g"))
    gradsmith("merge 1 --out all")
    assert sorted(each.name for each in Path("all/findings").iterdir()) == [found["id"], "other"]
