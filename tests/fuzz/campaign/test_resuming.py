"""Runs that go on in a folder where others have been."""

import json
import shutil
from pathlib import Path

import pytest

from fuzz.campaign import books
from fuzz.campaign.ledger import Ledger
from fuzz.errors import HarnessError
from tests.fuzz.campaign.support import LOOP, MATHS, ids, start, totals, wait_until, write_case

PICKY = "--target fake:picky --jobs 1 --json"


def programs_on_disk():
    return sum(json.loads(path.read_text())["programs"] for path in Path().glob("gradsmith-out/runs/*/*.json"))


def test_a_killed_run_resumes_with_its_seed_and_ends_with_the_totals_of_an_unbroken_one(gradsmith):
    line = "run --target fake:wrong --programs 40 --no-reduce --jobs 1 --json"
    with start(line) as killed:
        wait_until(programs_on_disk)
        killed.kill()
    done = programs_on_disk()
    assert done < 40
    resumed = gradsmith(line)
    assert f"already checked: {done}\n" in resumed.err
    unbroken = gradsmith(f"{line} --seed {resumed.json['seed']} --out unbroken")
    assert totals(resumed.json) == totals(unbroken.json)
    assert sorted(path.name for path in Path("gradsmith-out/findings").iterdir()) == ids(unbroken.json)


def test_a_seed_repeats_no_program_unless_the_compiler_has_changed(gradsmith, monkeypatch):
    def calls(programs):
        Path("pids").write_text("")
        summary = gradsmith(f"run --target fake:grows --seed 1 --programs {programs} --jobs 1 --json").json
        assert summary["programs"] == programs
        return len(Path("pids").read_text().split())

    assert [calls(1), calls(1), calls(2)] == [1, 0, 1]
    monkeypatch.setattr("tests.fuzz.fakes.FakeTarget.build", "rebuilt")
    assert calls(1) == 1


def test_a_finding_that_the_summary_missed_is_still_reported(gradsmith, monkeypatch):
    def fill_the_disk(self, checked):
        self.ledger.record(checked.findings[0])
        raise HarnessError("No space left on device")

    line = "run --target fake:crash --seed 1 --programs 2 --no-reduce --jobs 1 --json"
    with monkeypatch.context() as patch:
        patch.setattr(books.Books, "_on_checked", fill_the_disk)
        assert gradsmith(line).status == 3
    answer = gradsmith(line)
    assert (answer.status, [each["count"] for each in answer.json["findings"]]) == (1, [2])
    assert not list(Path("gradsmith-out/unconfirmed").iterdir())


def test_what_is_left_unreduced_goes_on_at_the_next_run_and_keeps_its_date(gradsmith):
    [left] = gradsmith("run --target fake:crash --programs 1 --no-reduce --json").json["findings"]
    record = Path(left["file"]).with_name("finding.json")
    record.write_text(json.dumps(json.loads(record.read_text()) | {"first_seen": "2020-01-02T03:04:05+00:00"}))
    [finding] = gradsmith("run --target fake:crash --programs 1 --jobs 1 --json").json["findings"]
    [home] = Path("gradsmith-out/findings").iterdir()
    assert (finding["reduced"], Path(finding["file"]).parent) == ("fully", home)
    assert json.loads((home / "finding.json").read_text())["first_seen"].startswith("2020-01-02")


def test_a_known_fault_is_quiet_then_fixed_then_new_when_it_comes_back(gradsmith):
    write_case("loop.swift", LOOP)
    [name] = ids(gradsmith(f"triage loop.swift {PICKY}").json)
    night = f"run {PICKY} --programs 1 --without maths --known gradsmith-out"
    assert gradsmith(night).status == 0

    Path("crash-is-fixed").touch()
    fixed = gradsmith(night)
    assert (fixed.status, [each["id"] for each in fixed.json["fixed"]]) == (0, [name])
    assert fixed.json["profiles"][-1]["triggers"] == {name: []}

    Path("crash-is-fixed").unlink()
    back = gradsmith(f"{night} --out elsewhere")
    assert (back.status, [(each["id"], each["returned"]) for each in back.json["findings"]]) == (1, [(name, True)])

    def new_in_report():
        gradsmith("report gradsmith-out")
        return int(Path("gradsmith-out/summary.md").read_text().split()[2])

    case = Path("gradsmith-out/findings", name, "case.swift")
    case.write_text(f"// issue: https://example.org/1\n{case.read_text()}")
    assert (gradsmith(night).status, new_in_report()) == (1, 1)
    case.write_text(f"// issue: https://example.org/reopened\n{case.read_text()}")
    assert new_in_report() == 0


def test_a_fault_whose_case_is_fixed_explains_no_other_failure(gradsmith):
    write_case("maths.swift", MATHS)
    [finding] = gradsmith(f"triage maths.swift {PICKY}").json["findings"]
    case = Path(finding["file"])
    case.write_text(case.read_text().replace("tanh(", "cosh("))
    answer = gradsmith(f"run {PICKY} --seed 1 --programs 10 --features maths --known gradsmith-out")
    assert answer.status == 1
    assert [(each["verdict"], each["known"]) for each in answer.json["findings"]] == [("wrong-gradient", False)]


def test_what_a_run_has_found_is_not_known_to_it_when_it_resumes(gradsmith):
    line = "run --target fake:crash --seed 1 --programs 2 --no-reduce --jobs 1 --known night --out night"
    assert gradsmith(line).status == 1
    [path] = Path("night/runs").glob("*/summary.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"findings": []}))
    assert gradsmith(line).status == 1


def test_x_goes_past_a_known_finding(gradsmith):
    line = "run --target fake:wrong --seed 1 --programs 20 --no-reduce --jobs 1 --json"
    gradsmith(line)
    answer = gradsmith(f"{line} -x --known gradsmith-out --out 2")
    assert (answer.status, answer.json["programs"]) == (0, 20)


def test_a_finding_that_is_deleted_while_it_is_reduced_harms_nothing(gradsmith, monkeypatch):
    def delete_first(self, finding_id, text, note=Ledger.note_smaller):
        shutil.rmtree(Path("gradsmith-out/findings", finding_id), ignore_errors=True)
        note(self, finding_id, text)

    monkeypatch.setattr(Ledger, "note_smaller", delete_first)
    assert gradsmith("run --target fake:crash --seed 1 --programs 1 --jobs 1").status == 1
    assert gradsmith("report gradsmith-out").status == 0


def test_a_folder_s_own_finding_is_steered_round_but_is_no_less_new(gradsmith):
    write_case("maths.swift", MATHS)
    [name] = ids(gradsmith(f"triage maths.swift {PICKY}").json)
    answer = gradsmith(f"run {PICKY} --seed 1 --programs 1 --without repeat")
    assert (answer.status, ids(answer.json)) == (1, [name])
    answer = gradsmith(f"run {PICKY} --seed 2 --programs 1 --without repeat,maths")
    assert gradsmith("merge gradsmith-out --out all --json").json["findings"][0]["count"] == 2
    assert "tanh" in answer.json["profiles"][0]["triggers"][name][0]


def test_a_folder_may_be_known_before_its_first_run(gradsmith):
    assert gradsmith("run --target fake --programs 1 --known night --out night").status == 0


@pytest.mark.parametrize("text", ["{", '{"bookmark": {}}'])
def test_a_damaged_summary_is_named(gradsmith, text):
    Path("out/runs/1").mkdir(parents=True)
    Path("out/gradsmith.json").write_text('{"format": 1}')
    Path("out/runs/1/summary.json").write_text(text)
    answer = gradsmith("run --target fake --out out")
    assert (answer.status, answer.err.partition(": it is damaged")[0]) == (2, "out/runs/1/summary.json")
