import sys

import pytest

from fuzz.checking_files import check_case
from oracles.language.casefile import read_any_case
from oracles.numeric import evaluate
from oracles.scenarios import MIXED, Action, plan
from oracles.verdicts import Verdict
from tests.fuzz.targets.swift.support import (
    CORPUS,
    LEAKS_A_CLOSURE,
    OVER_RELEASES,
    case_of,
    foreign,
    run_reproducer,
)
from tests.fuzz.targets.swift.test_batches import WIDE, S

LINUX_ONLY = pytest.mark.skipif(sys.platform != "linux", reason="memory is watched on Linux only")


def reproduced(case, target, folder):
    [result] = check_case(case, [target])
    command = result.reproducer["reproduce.sh"].splitlines()[-1]
    assert command in result.reproducer["reproducer.swift"].splitlines()[1]
    return run_reproducer(result.reproducer, folder)


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("ternary-operand-reused", "expected gradient: [2.0, 0.0]\nseen gradient:     [1.0, 0.0]"),
        ("class-property-overwrite", "seen gradient:     [1.0, 1.0]"),
        ("append-zero-tangent", "Index out of range"),
    ],
)
def test_a_reproducer_shows_its_fault(swift, tmp_path, name, shown):
    ended, built = reproduced(read_any_case(CORPUS / "faults" / f"{name}.swift"), swift(), tmp_path)
    assert built and ended.returncode
    assert shown in ended.stdout + ended.stderr


def test_a_compiler_crash(swift, tmp_path):
    ended, built = reproduced(read_any_case(CORPUS / "faults" / "try-in-loop.swift"), swift(), tmp_path)
    assert not built and ended.returncode
    assert "Stack dump" in ended.stderr


@LINUX_ONLY
@pytest.mark.parametrize("configuration", ["Onone", "O"])
@pytest.mark.parametrize(
    ("text", "shown"),
    [(LEAKS_A_CLOSURE, "live blocks gained after run 4: 4"), (OVER_RELEASES, "AddressSanitizer")],
    ids=["leak", "over-release"],
)
def test_memory_faults(swift, tmp_path, configuration, text, shown):
    ended, built = reproduced(foreign(tmp_path, text, "3.0"), swift(configuration), tmp_path)
    assert built and ended.returncode
    assert shown in ended.stdout + ended.stderr


@pytest.mark.parametrize(
    "start", ["@main struct App { static func main() { fatalError() } }", "import Foundation\nexit(0)"]
)
def test_the_files_own_start_does_not_hide_the_check(swift, tmp_path, start):
    text = f"""@differentiable(reverse) private func f(_ x: Double, _ a: [Double]) -> [Double] {{
  let picked = x > 0 ? x : a[0]
  return [picked + x]
}}
{start}"""
    ended, built = reproduced(foreign(tmp_path, text, "2.0, [1.0, 5.0]"), swift(), tmp_path)
    assert built and ended.returncode == 1
    assert "seen gradient:     [1.0, 0.0, 0.0]" in ended.stdout


def step_where(**facts):
    steps = plan(2)
    return max(
        at for at, step in enumerate(steps) if all(getattr(step, key) == fact for key, fact in facts.items())
    )


@pytest.mark.parametrize(
    ("verdict", "step"),
    [
        (Verdict.WRONG_VALUE, step_where(action=Action.ORIGINAL)),
        (Verdict.WRONG_VALUE, step_where(action=Action.MAKE)),
        (Verdict.WRONG_GRADIENT, step_where(action=Action.CALL, seed=MIXED, point=1)),
        (Verdict.LEAK, step_where(action=Action.DROP)),
        (Verdict.LEAK, step_where(action=Action.CALL, scenario="called again")),
        (Verdict.MEMORY_GROWTH, step_where(action=Action.MAKE, scenario="called once")),
        (Verdict.USE_AFTER_FREE, step_where(action=Action.CONSUME)),
        (Verdict.TIMEOUT, step_where(action=Action.CALL, scenario="called again")),
    ],
)
def test_without_the_fault_a_reproducer_succeeds(swift, tmp_path, verdict, step):
    points = [f"0.5, (1.5, 1, 2.0), {S}, {flag}, [[1.0], []], [{S}, {S}]" for flag in ("false", "true")]
    case = case_of(f"{WIDE}\n// entry: f", *points)
    ended, _ = run_reproducer(swift().reproducer(case, verdict, step, evaluate(case).expectation), tmp_path)
    assert ended.returncode == 0, ended.stdout + ended.stderr


def test_a_reproducer_of_a_timeout_can_succeed_under_the_sanitizer(swift, tmp_path):
    case = case_of("@differentiable(reverse) func f(_ x: Double) -> Double { x * x }", "0.5")
    files = swift("asan").reproducer(case, Verdict.TIMEOUT, 0, evaluate(case).expectation)
    ended, _ = run_reproducer(files, tmp_path)
    assert ended.returncode == 0, ended.stdout + ended.stderr
