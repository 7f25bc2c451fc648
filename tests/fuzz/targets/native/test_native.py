import os
import signal
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from multiprocessing.connection import Connection

import psutil
import pytest

from fuzz import selftest
from fuzz.checking import check_batch
from fuzz.compiler.codegen.module import write_module
from fuzz.compiler.faults.registry import make_cast
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Role
from fuzz.compiler.pipeline import Sabotage
from fuzz.targets.base import TargetOptions
from fuzz.targets.native.execution import own_executor
from fuzz.targets.native.target import NativeTarget
from oracles.observation import Ending
from oracles.verdicts import Verdict
from tests.fuzz.compiler.programs import case_of, compiled, generated, passing, result_of

SOURCE = """// at: 0.5
func square(_ x: Double) -> Double { x * x }
ENTRY(_ x: Double) -> Double {
  var y = x
  for _ in 0..<3 { y = square(y) }
  return y
}"""


@pytest.fixture
def target():
    with NativeTarget("Onone", TargetOptions()) as opened:
        yield opened


def in_pullbacks(op, change):
    def rewrite(module):
        for block in (block for each in module.bodies(Role.PULLBACK) for block in each.blocks):
            for instruction in [each for each in block.instructions if each.op is op]:
                change(block, instruction)

    return [Sabotage("ownership", rewrite)]


def test_the_self_test_passes():
    selftest.run_self_test()


def test_the_self_test_fails_if_a_planted_failure_goes_unseen(monkeypatch):
    monkeypatch.setitem(selftest.PLANTED, "a release dropped", ([], {Verdict.LEAK}))
    with pytest.raises(selftest.SelfTestError, match="with a release dropped, the verdict was pass"):
        selftest.run_self_test()


def test_a_dropped_release_is_a_leak_that_says_what_was_made_where(target):
    target.sabotage = in_pullbacks(ops.DESTROY, lambda block, each: block.instructions.remove(each))
    result = result_of(SOURCE, target)
    assert result.verdict is Verdict.LEAK
    assert "closure context made at closure in square" in result.judgement.explanation
    assert "line 2" in result.judgement.explanation


def test_a_dropped_retain_is_a_use_after_free(target):
    target.sabotage = in_pullbacks(ops.COPY, lambda block, each: make_cast(each))
    assert result_of(SOURCE, target).verdict is Verdict.USE_AFTER_FREE


def test_a_differential_is_judged_too(target):
    def double_the_products(module):
        for each in (each for f in module.bodies(Role.DIFFERENTIAL) for each in f.instructions()):
            each.op = ops.ADD if each.op is ops.MUL else each.op

    target.sabotage = [Sabotage("ownership", double_the_products)]
    result = result_of(SOURCE, target)
    assert result.verdict is Verdict.WRONG_GRADIENT
    assert "forward mode" in result.judgement.explanation


def test_a_failing_pass_is_a_compiler_crash(target):
    target.sabotage = [Sabotage("lower", lambda module: module.functions.clear())]
    assert result_of(SOURCE, target).verdict is Verdict.COMPILER_CRASH


@pytest.mark.parametrize(
    ("code", "ending"),
    [("store volatile i8 0, ptr null", Ending.CRASHED), ("not an instruction", Ending.COMPILER_CRASHED)],
)
def test_the_target_goes_on_after_bad_code(code, ending, target):
    good = write_module(compiled(SOURCE))
    bad = replace(good, llvm=good.llvm.replace("b0:\n", f"b0:\n{code}\n"))
    assert target.execute(bad, case_of(SOURCE).points, fresh=False).ending is ending
    passing(SOURCE, target)


@pytest.mark.parametrize("which", [0, 1])
def test_a_killed_runner_is_no_finding_and_close_leaves_no_process(which):
    own_executor().stop()
    before = set(psutil.Process().children(recursive=True))
    with NativeTarget("Onone", TargetOptions()) as target:
        passing(SOURCE, target)
        started = sorted(set(psutil.Process().children(recursive=True)) - before, key=lambda each: each.pid)
        os.kill(started[which].pid, signal.SIGKILL)
        assert not any(result.is_finding for (result,) in check_batch(generated(2, 3), [target], confirm=False))
    assert set(psutil.Process().children(recursive=True)) == before


def test_targets_share_a_runner_but_no_process_that_broken_code_has_run_in(target):
    def processes_after(user):
        user.observe([case_of(SOURCE)])
        return set(psutil.Process().children(recursive=True))

    options, harmless = TargetOptions(), [Sabotage("lower", lambda _: None)]
    with NativeTarget("O", options) as other, NativeTarget("Onone", options, harmless) as broken:
        assert processes_after(target) == processes_after(other)
        assert processes_after(broken) != processes_after(target)


def test_threads_do_not_get_each_other_s_results(target):
    def verdicts(seed):
        with NativeTarget("Onone", TargetOptions()) as own:
            return [result.verdict for [result] in check_batch(generated(seed, 3), [own], confirm=False)]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(verdicts, (1, 2))) == [verdicts(1), verdicts(2)]


def test_the_reply_that_an_interrupted_check_left_is_not_the_next_one_s(target, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Connection, "recv", lambda _: signal.default_int_handler(signal.SIGINT, None))
        target.observe([case_of(SOURCE.replace("0.5", "0.75"))])
    assert result_of(SOURCE, target).verdict is Verdict.PASS


def test_endless_recursion_is_a_timeout(target):
    source = "// at: 0.5\nENTRY(_ x: Double) -> Double { x > 0 ? entry(x) * x : x }"
    assert result_of(source, target).verdict is Verdict.TIMEOUT


def test_appending_and_reading_in_loops_takes_no_array_per_trip(target):
    source = """// at: 0.5
    struct Log: Differentiable { var values: [Double] }
    func note(_ values: inout [Double], _ x: Double) { values.append(x) }
    ENTRY(_ x: Double) -> Double {
      var log = Log(values: [x])
      for _ in 0..<500 { note(&log.values, x) }
      var sum = 0.0
      for i in 0..<500 { sum += log.values[i] }
      return sum
    }"""
    costs = passing(source, target)
    # A closure and an entry for each trip of the first loop, an entry for each of the second, and a few arrays.
    assert 1500 < costs.allocations < 1530
