import subprocess
import sys
from pathlib import Path

import pytest

from fuzz.checking_files import check_case
from fuzz.conformance import problems_of
from fuzz.targets.base import TargetOptions
from fuzz.targets.enzyme import target as target_module
from fuzz.targets.enzyme.modes import MODES, Mode
from fuzz.targets.enzyme.target import EnzymeTarget
from oracles.judge import MISTRANSLATED
from oracles.language.casefile import read_case
from oracles.verdicts import Verdict
from tests.fuzz.compiler.programs import CORPUS, case_of, result_of

SQUARE = "// at: 1.5\nENTRY(_ x: Double) -> Double { x * x }"


def planted(monkeypatch, enzyme, pull):
    """A target whose reverse pass ends with this C++."""
    enzyme()
    code = MODES["split"].code.replace("r.tape); }", f"r.tape); {pull} }}")
    monkeypatch.setitem(MODES, "split", Mode("", code))
    return EnzymeTarget("split", TargetOptions())


def reproduced(result, folder):
    for name, text in result.reproducer.items():
        (folder / name).write_text(text, encoding="utf-8")
    return subprocess.run([sys.executable, "reproduce.py"], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("mode", MODES)
def test_the_tour_passes_wherever_its_features_are_declared(enzyme, mode):
    paths = [*(CORPUS / "tour").glob("*.swift"), Path(__file__).parent / "cases" / "order-of-operands.swift"]
    verdicts = {path.stem: check_case(read_case(path), [enzyme(mode)])[0].verdict for path in paths}
    assert verdicts.pop("trapezoid-closure") is Verdict.UNSUPPORTED
    assert set(verdicts.values()) == {Verdict.PASS}, verdicts


def test_it_conforms(enzyme):
    assert problems_of(type(enzyme()), "forward", TargetOptions()) == []


@pytest.mark.parametrize(
    ("pull", "verdict", "said"),
    [
        ("r.gradient[0] *= 1 + 1e-9;", Verdict.WRONG_GRADIENT, "gradient[0] is 3.000000003"),
        ("r.tape = __builtin_malloc(24);", Verdict.LEAK, "bytes lost in each run is 32"),
        ("void *volatile a = new char; delete (char *)a; delete (char *)a;", Verdict.DOUBLE_FREE, "free"),
        ("__builtin_trap();", Verdict.RUNTIME_CRASH, ""),
    ],
)
def test_a_fault_is_seen_and_its_reproducer_shows_it(enzyme, monkeypatch, tmp_path, pull, verdict, said):
    result = result_of(SQUARE, planted(monkeypatch, enzyme, pull))
    assert result.verdict is verdict
    ended = reproduced(result, tmp_path)
    assert ended.returncode != 0 and said in ended.stdout + ended.stderr


@pytest.mark.parametrize("verdict", [Verdict.WRONG_GRADIENT, Verdict.LEAK])
def test_a_reproducer_passes_once_the_fault_is_gone(enzyme, monkeypatch, tmp_path, verdict):
    pull = "r.gradient[0] = 0;" if verdict is Verdict.WRONG_GRADIENT else "r.tape = __builtin_malloc(24);"
    result = result_of(SQUARE, planted(monkeypatch, enzyme, pull))
    result.reproducer["reproducer.cpp"] = result.reproducer["reproducer.cpp"].replace(pull, "")
    assert reproduced(result, tmp_path).returncode == 0


def test_a_pass_that_never_ends_is_a_timeout(enzyme, monkeypatch):
    target = planted(monkeypatch, enzyme, "for (volatile int i = 1; i;) {}")
    assert check_case(case_of(SQUARE), [target], confirm=False)[0].verdict is Verdict.TIMEOUT


def test_a_crash_of_the_compiler_is_a_finding_only_if_the_original_is_right(enzyme, monkeypatch):
    target = planted(monkeypatch, enzyme, '_Pragma("clang __debug crash")')
    assert result_of(SQUARE, target).verdict is Verdict.COMPILER_CRASH
    right = target_module.print_cpp
    monkeypatch.setattr(target_module, "print_cpp", lambda program: right(program).replace("x * x", "x + 1"))
    for each in (target, enzyme()):
        result = result_of(SQUARE, each)
        assert result.verdict is Verdict.INCONCLUSIVE and MISTRANSLATED in result.judgement.explanation


def test_an_array_too_long_for_the_stack_says_what_to_change(enzyme):
    source = "ENTRY(_ x: Double) -> Double { var a = [x]; for _ in 0..<40 { a.append(x) }; return a[40] }"
    result = result_of(source, enzyme("forward"))
    assert result.verdict is Verdict.UNSUPPORTED and "// storage: array-in-place" in result.judgement.explanation
    assert result_of(f"// storage: array-in-place\n{source}", enzyme("forward")).verdict is Verdict.PASS


def test_a_guarded_division_gets_the_flag_that_is_made_for_it(enzyme):
    source = "// at: 1.5, 0.0\nENTRY(_ x: Double, _ y: Double) -> Double { if y != 0 { return x / y }; return x }"
    assert result_of(source, enzyme("reverse")).verdict is Verdict.PASS
