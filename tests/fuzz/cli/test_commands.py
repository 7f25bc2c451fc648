import subprocess
import sys
from pathlib import Path

import pytest

from fuzz.campaign.programs import make_program
from fuzz.generate.profile import Profile
from oracles.language.casefile import read_case
from oracles.language.printer import print_program
from tests.fuzz.fakes import FakeTarget, wrong

SQUARE = """// at: 3
import _Differentiation
@differentiable(reverse)
func square(_ x: Double) -> Double { return x * x }
"""


@pytest.fixture(autouse=True)
def files(fakes):
    Path("[b]square.swift").write_text(SQUARE)
    Path("broken.swift").write_text(SQUARE.replace("x * x", "x * y"))


def test_check_gives_each_target_a_result(gradsmith):
    answer = gradsmith("check [b]square.swift --target fake --json")
    rows = [(each["file"], each["target"], each["verdict"], each["gradient"]) for each in answer.json["results"]]
    assert rows == [("[b]square.swift", f"fake:{name}", "pass", [6.0]) for name in ("right", "narrow")]
    assert answer.status == 0


def test_check_shows_what_was_expected_and_its_json_has_no_nan(gradsmith, monkeypatch):
    monkeypatch.setattr(FakeTarget, "_right", staticmethod(wrong))
    [result] = gradsmith("check [b]square.swift --target fake:right --json").json["results"]
    assert (result["gradient"], result["oracle_gradient"]) == ([None], [6.0])
    answer = gradsmith("check [b]square.swift --target fake:right")
    assert (answer.status, answer.out.splitlines()[0]) == (1, "[b]square.swift: fake:right: wrong-gradient")
    assert "expected" in answer.out


def test_bad_files_do_not_cost_the_others_their_results(gradsmith):
    answer = gradsmith("check broken.swift absent.swift [b]square.swift --target fake --json")
    assert (answer.status, len(answer.json["results"])) == (2, 2)
    located, absent = answer.err.splitlines()
    assert located.startswith("broken.swift:4:")
    assert absent.startswith("absent.swift: ")


def test_a_fault_of_the_harness_is_not_a_finding(gradsmith, monkeypatch):
    monkeypatch.setattr(FakeTarget, "observe", lambda self, cases: 1 / 0)
    assert gradsmith("check [b]square.swift --target fake").status == 3


def test_a_check_that_checked_nothing_fails(gradsmith):
    assert gradsmith("check [b]square.swift --target fake:rejected").status == 3


def test_generate_writes_the_programs_of_the_campaign(gradsmith):
    line = "generate --target fake:right --seed 7 --programs 3 --out cases --json"
    entries = gradsmith(line).json["programs"]
    expected = [print_program(make_program(7, index, Profile())[0].case.program) for index in range(3)]
    assert [print_program(read_case(entry["file"]).program) for entry in entries] == expected
    assert gradsmith(line).status == 0
    assert "holds something else" in gradsmith(f"{line} --features if").err


def test_targets_lists_those_that_cannot_run_too(gradsmith):
    listed = {each["name"]: each for each in gradsmith("targets --json").json["targets"]}
    assert (listed["fake:right"]["available"], listed["fake:right"]["version"]) == (True, "fake 1.0")
    assert "for" in set(listed["fake:right"]["features"]) - set(listed["fake:narrow"]["features"])
    assert not listed["absent"]["available"]
    assert "not available: install the fake compiler" in gradsmith("targets").out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run --time 10x", "such as 90s"),
        ("run --time 0s", "such as 90s"),
        ("run --time 1m --programs 5", "not both"),
        ("run --programs 0", "--programs"),
        ("run --shard 0/2", "first of four shards is 1/4"),
        ("run --shard 3/2", "from 1 to N"),
        ("run --target fake --without closures", "did you mean 'closure'?"),
        ("run --target fake --features for,if", "fake:narrow does not support for"),
        ("run --target fake:missing", "install the fake compiler"),
        ("run --target fake --out broken.swift", "broken.swift: cannot be the output folder"),
        ("run --target fake --out .", "not a campaign's"),
        ("run --swift-flag -g", "add --target swift"),
        ("run --fault promote-in-loop --target native:Onone", "add --target native:lower-allocations"),
        ("run --fault no-such-fault", "there is no 'no-such-fault'"),
        ("compile broken.swift --target fake", "built-in compiler only"),
        ("chek", "No such command"),
    ],
)
def test_bad_usage_is_one_line(gradsmith, line, message):
    answer = gradsmith(line)
    assert (answer.status, answer.out, answer.err.count("\n")) == (2, "", 1)
    assert message in answer.err


def test_help_loads_nothing_heavy():
    code = "import sys, fuzz.cli; fuzz.cli.invoke(['run', '--help']); print(*sys.modules)"
    words = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "--programs" in words
    assert not {"numpy", "rich", "lark", "llvmlite"} & set(words)


def test_compile_prints_our_ir_or_llvm(gradsmith):
    ir = gradsmith("compile [b]square.swift").out
    llvm = gradsmith("compile [b]square.swift --target native:O --emit llvm --json").json
    assert "square" in ir
    assert (llvm["target"], "define " in llvm["text"], "define " in ir) == ("native:O", True, False)


def test_a_listed_fault_picks_its_configuration_and_no_other_target_takes_it(gradsmith):
    fault = gradsmith("faults --json").json["faults"][0]
    [result] = gradsmith(f"check [b]square.swift --fault {fault['name']} --json").json["results"]
    assert result["target"] == f"native:{fault['configuration']}"
    assert gradsmith(f"check [b]square.swift --fault {fault['name']} --target fake").status == 2
