from pathlib import Path

import pytest

from oracles.language.casefile import read_case
from oracles.language.walk import count_statements
from tests.fuzz.fakes import FakeTarget, crash
from tests.fuzz.reduce.planted import SOURCE, crash_in, failing_on


@pytest.fixture
def file(fakes):
    path = Path("my.swift")
    path.write_text(SOURCE)
    return path


def crash_as(monkeypatch, behaviour):
    monkeypatch.setattr(FakeTarget, "_crash", staticmethod(behaviour))


def test_a_planted_fault_is_reduced_beside_its_input(gradsmith, file):
    file.write_bytes(content := b"\xef\xbb\xbf" + SOURCE.replace("tanh", "sin").replace("\n", "\r\n").encode())
    answer = gradsmith("reduce my.swift --fault imprecise-rule --json")
    assert answer.status == 0
    assert answer.json.items() >= {"file": "my.reduced.swift", "verdict": "wrong-gradient", "statements": 1}.items()
    assert file.read_bytes() == content
    header = read_case("my.reduced.swift").header
    assert (header.faults, header.expect) == (("imprecise-rule",), ())
    assert gradsmith("check my.reduced.swift --fault imprecise-rule").status == 1


def test_the_input_is_overwritten_only_when_named(gradsmith, file):
    Path("my.reduced.swift").symlink_to(file)
    assert gradsmith("reduce my.swift --target fake:crash").status == 2
    assert file.read_text() == SOURCE
    assert gradsmith("reduce my.swift --target fake:crash -o my.swift").status == 0
    assert count_statements(read_case(file).program) == 1


def test_a_file_that_does_not_fail_is_one_line_and_nothing_is_written(gradsmith, file):
    answer = gradsmith("reduce my.swift --target fake:right")
    assert (answer.status, answer.out, list(Path().iterdir())) == (2, "", [file])
    assert answer.err == (
        "my.swift: it does not fail (pass on fake:right), so there is nothing to reduce; "
        "its comments suggest --target swift:O\n"
    )


def test_an_output_that_cannot_be_written_is_one_line(gradsmith, file):
    for output in (".", "my.swift/inside.swift"):
        answer = gradsmith(f"reduce my.swift --target fake:crash -o {output}")
        assert (answer.status, answer.err.count("\n"), answer.err.partition(":")[0]) == (2, 1, output)


def test_another_failure_gets_a_file_of_its_own(gradsmith, file, monkeypatch):
    crash_as(monkeypatch, failing_on(tanh=crash, func=crash_in("elsewhere")))
    [other] = gradsmith("reduce my.swift --target fake:crash --json").json["other_findings"]
    [result] = gradsmith(f"check {other['file']} --target fake:crash --json").json["results"]
    assert result["signature"] == "elsewhere"


def test_an_interruption_leaves_the_best_case_so_far(gradsmith, file, monkeypatch):
    def crash_until_reduced(case):
        if Path("my.reduced.swift").exists() and "for " not in Path("my.reduced.swift").read_text():
            raise KeyboardInterrupt
        return crash(case)

    crash_as(monkeypatch, crash_until_reduced)
    answer = gradsmith("reduce my.swift --target fake:crash --json")
    assert (answer.status, answer.json["finished"]) == (3, False)
    assert answer.json["statements"] == count_statements(read_case("my.reduced.swift").program) < 7
    assert sorted(map(str, Path().iterdir())) == ["my.reduced.swift", "my.swift"]
