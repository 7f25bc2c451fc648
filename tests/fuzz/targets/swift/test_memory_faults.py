import sys

import pytest

from oracles.scenarios import Action, plan
from tests.fuzz.targets.swift.support import LEAKS_A_CLOSURE, OVER_RELEASES, checked, foreign, square_with

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="memory is watched on Linux only")

BLOCK = "let block = opaque(UnsafeMutablePointer<Double>.allocate(capacity: 4))"
RIGHT = "return (x * x, { 2 * x * $0 })"


@pytest.mark.parametrize("configuration", ["Onone", "O", "asan"])
def test_one_leaked_closure_context_is_seen(swift, tmp_path, configuration):
    seen = checked(foreign(tmp_path, LEAKS_A_CLOSURE, "3.0"), swift(configuration))
    assert (seen.verdict, seen.others, seen.specific_to_differentiation) == ("leak", (), True)
    assert "saw 1\n" in seen.explanation


@pytest.mark.parametrize("configuration", ["Onone", "O", "asan"])
def test_an_over_release_is_a_use_after_free(swift, tmp_path, configuration):
    seen = checked(foreign(tmp_path, OVER_RELEASES, "3.0"), swift(configuration))
    assert (seen.verdict, seen.others) == ("use-after-free", ())


@pytest.mark.parametrize("configuration", ["Onone", "asan"])
@pytest.mark.parametrize(
    ("misuse", "verdict"),
    [
        ("block.deallocate(); opaque(block).deallocate()", "double-free"),
        ("block.deallocate(); opaque(block)[1] = x", "use-after-free"),
        ("opaque(block)[4] = x; block.deallocate()", "bad-access"),
    ],
)
def test_misuse_of_a_block_lands_on_its_step(swift, tmp_path, configuration, misuse, verdict):
    seen = checked(foreign(tmp_path, square_with(f"{BLOCK}; {misuse}; {RIGHT}"), "3.0"), swift(configuration))
    assert (seen.verdict, seen.others, seen.step) == (verdict, (), 1)


def test_a_crash_on_a_pointer_read_from_a_freed_block_is_a_use_after_free(swift, tmp_path):
    stale = "UnsafeRawPointer(opaque(block)).load(as: UnsafePointer<Double>.self)"
    text = square_with(f"{BLOCK}; block.deallocate(); _ = opaque({stale}[1]); {RIGHT}")
    assert checked(foreign(tmp_path, text, "3.0"), swift()).verdict == "use-after-free"


def test_a_trap_in_a_warm_up_lands_on_its_step_and_shows_no_leak(swift, tmp_path):
    body = (
        "return (x * x, { v in if v < 0 { print(type(of: [[Int8]]())) }; precondition(v != 0); return 2 * x * v })"
    )
    seen = checked(foreign(tmp_path, square_with(body), "3.0"), swift())
    step = plan(1)[seen.step]
    assert (seen.verdict, seen.others, step.action, step.seed) == ("runtime-crash", (), Action.CALL, (0.0,))


def test_a_leak_in_the_original_is_not_specific_to_differentiation(swift, tmp_path):
    text = """func forget() { _ = UnsafeMutablePointer<Int>.allocate(capacity: 1) }
@differentiable(reverse) func f(_ x: Double) -> Double { forget(); return x * x }"""
    seen = checked(foreign(tmp_path, text, "3.0"), swift())
    assert (seen.verdict, seen.step, seen.specific_to_differentiation) == ("leak", 0, False)


def test_a_global_that_replaces_its_content_leaks_nothing(swift, tmp_path):
    text = square_with("latest = [x]; return (x * x, { latest = [$0]; return 2 * x * $0 })", "var latest = [0.0]")
    seen = checked(foreign(tmp_path, text, "3.0", "1.0"), swift())
    assert (seen.verdict, seen.memory_judged) == ("pass", True)
