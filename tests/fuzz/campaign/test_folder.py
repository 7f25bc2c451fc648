import json
from dataclasses import replace
from pathlib import Path

import pytest

from fuzz.campaign.findings import findings_of
from fuzz.campaign.folder import open_folder
from fuzz.campaign.inheritance import Inheritance
from fuzz.campaign.ledger import Ledger
from fuzz.campaign.programs import make_program
from fuzz.checking import check_batch
from fuzz.errors import HarnessError
from fuzz.generate.profile import Profile
from fuzz.records.layout import Shelf
from fuzz.records.runs import Bookmark
from fuzz.targets.base import TargetOptions
from oracles.language.casefile import read_case
from oracles.language.errors import InputError
from oracles.verdicts import Verdict
from tests.fuzz.fakes import ScriptedTarget, crash, wrong


def finding(index, *behaviours, faults=()):
    subject, _ = make_program(1, index, Profile())
    [results] = check_batch([subject], [ScriptedTarget(each) for each in behaviours])
    [only] = findings_of(subject.case, results, TargetOptions(faults), f"program {index}", by_signature=True)
    return only


def test_crashes_are_grouped_by_signature_and_other_failures_by_program():
    assert finding(0, crash).id == finding(1, crash, crash).id
    assert finding(0, crash).id != finding(0, lambda case: replace(crash(case), signature="elsewhere")).id
    assert finding(0, crash).id != finding(0, crash, faults=("planted",)).id
    assert finding(0, wrong).id == finding(0, wrong, wrong).id != finding(1, wrong).id


def test_a_common_crash_does_not_hide_a_silent_fault_in_another_configuration():
    both = finding(0, crash, wrong)
    assert (both.id, both.verdict) == (finding(0, wrong).id, Verdict.WRONG_GRADIENT)


def save(folder, finding):
    ledger = Ledger(folder, Inheritance(Bookmark("", ""), (), frozenset()))
    ledger.record(finding)
    [entry] = ledger.entries(Shelf.FINDINGS)
    return Path(entry.file)


def test_a_saved_finding_describes_itself(tmp_path):
    with open_folder(tmp_path) as folder:
        file = save(folder, finding(0, crash))
    [known] = read_case(str(file)).header.expect
    assert (known.target, known.verdict, known.seen_on) == ("fake:right", "compiler-crash", "fake 1.0")
    [result] = json.loads((file.parent / "finding.json").read_text())["results"]
    assert (result["version"], result["flags"]) == ("fake 1.0", ["-fake"])
    assert "assertion" in (file.parent / "explanation.txt").read_text()
    assert (file.parent / "reproducer" / "show.sh").read_text() == "echo compiler-crash\n"


def test_a_later_run_overwrites_nothing(tmp_path):
    first, second = finding(0, crash), finding(1, crash)
    files = []
    for each in (first, second):
        with open_folder(tmp_path) as folder:
            files.append(save(folder, each))
    assert [file.read_text() for file in files] == [first.text] * 2


def test_a_full_disk_leaves_no_half_written_finding(tmp_path, monkeypatch):
    def write_text(path, text, **options):
        if path.name != "case.swift":
            raise OSError(28, "No space left on device")
        path.write_bytes(text.encode())

    monkeypatch.setattr(Path, "write_text", write_text)
    with open_folder(tmp_path) as folder, pytest.raises(HarnessError, match="No space left"):
        save(folder, finding(0, crash))
    assert [path.name for path in tmp_path.iterdir()] == ["gradsmith.json"]


def test_a_busy_folder_is_refused(tmp_path):
    with open_folder(tmp_path), pytest.raises(InputError, match="another campaign"), open_folder(tmp_path):
        pass


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("notes.txt", "mine", "not a campaign's"),
        ("gradsmith.json", '{"format": 2}', "has format 2"),
        ("gradsmith.json", "[]", "damaged"),
    ],
)
def test_a_folder_that_is_not_ours_is_refused_and_left_alone(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message), open_folder(tmp_path):
        pass
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: text}
