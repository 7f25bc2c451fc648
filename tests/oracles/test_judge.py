import math
import pickle
from dataclasses import replace

import pytest

from oracles.judge import LONG_RUN
from oracles.observation import Ending, EventKind
from oracles.scenarios import Action
from oracles.verdicts import Verdict
from tests.oracles.runs import EXPECTATION, STEPS, judged, point, right_outputs, step_of, trace

CALL = step_of("called once", Action.CALL)


def spoiled(step, output):
    outputs = right_outputs()
    outputs[step] = output
    return outputs


def test_a_right_run_passes_with_its_gradient():
    judgement = judged()
    assert (judgement.verdict, judgement.explanation, judgement.memory_judged) == (Verdict.PASS, "", True)
    assert judgement.gradient == judgement.oracle_gradient == (-3.0, 2.5, 3.0)
    assert pickle.loads(pickle.dumps(judgement)) == judgement


def test_every_output_of_every_step_is_judged():
    for index, (step, output) in enumerate(zip(STEPS, right_outputs(), strict=True)):
        if step.action is not Action.DROP:
            judgement = judged(spoiled(index, [*output[:-1], output[-1] + 1e-9]))
            is_value = step.action in (Action.ORIGINAL, Action.MAKE)
            assert judgement.verdict is (Verdict.WRONG_VALUE if is_value else Verdict.WRONG_GRADIENT)
            assert judgement.step == index
            assert judgement.specific_to_differentiation == (step.action is not Action.ORIGINAL)


@pytest.mark.parametrize(
    ("output", "words"),
    [
        ([-3.0, 7.0, 3.0], "[1] expected 2.5 +/- 2e-12, saw 7.0"),
        ([-3.0, math.nan, 3.0], "saw nan"),
        ([-3.0, math.inf, 3.0], "saw inf"),
        ([-3.0, 2.5], "has length 2, expected 3"),
        ([], "has length 0, expected 3"),
    ],
)
def test_a_wrong_gradient_is_explained(output, words):
    judgement = judged(spoiled(CALL, output))
    assert judgement.verdict is Verdict.WRONG_GRADIENT
    assert words in judgement.explanation


def test_a_derivative_that_outgrows_the_limits_on_a_very_long_run_is_no_finding():
    long_run = replace(EXPECTATION, points=(point(0, operations=LONG_RUN + 1), point(1)))
    outputs = right_outputs()[:CALL]
    assert judged(outputs, Ending.TIMED_OUT, expectation=long_run).verdict is Verdict.INCONCLUSIVE
    assert judged(outputs, Ending.CRASHED, expectation=long_run).verdict is Verdict.RUNTIME_CRASH
    assert judged([], Ending.TIMED_OUT, expectation=long_run).verdict is Verdict.TIMEOUT


def test_an_original_that_traps_beyond_a_doubtful_branch_is_no_finding_but_its_derivative_is():
    doubtful = replace(EXPECTATION, points=(point(0, doubt="a comparison is too close"), point(1)))
    assert judged([], Ending.CRASHED, expectation=doubtful).verdict is Verdict.INCONCLUSIVE
    assert judged(right_outputs()[:1], Ending.CRASHED, expectation=doubtful).verdict is Verdict.RUNTIME_CRASH
    assert judged(right_outputs()[:CALL], Ending.CRASHED, expectation=doubtful).verdict is Verdict.RUNTIME_CRASH


def test_a_mismatch_stands_only_if_high_precision_confirms_it():
    off = replace(point(0), jacobian=point(0).jacobian + 1e-6)
    expectation = replace(EXPECTATION, points=(off, point(1)))
    assert judged(expectation=expectation).verdict is Verdict.WRONG_GRADIENT
    assert judged(expectation=replace(expectation, precise=point)).verdict is Verdict.PASS
    assert judged(expectation=replace(expectation, precise=lambda _: off)).verdict is Verdict.WRONG_GRADIENT


def test_a_mismatch_that_high_precision_doubts_is_no_pass():
    expectation = replace(EXPECTATION, points=(point(0), point(1, "a tie")), precise=lambda n: point(n, "a kink"))
    assert judged(spoiled(CALL, [0.0, 0.0, 0.0]), expectation=expectation).verdict is Verdict.INCONCLUSIVE


def test_a_pass_needs_one_conclusive_point():
    wrong = spoiled(CALL, [0.0, 0.0, 0.0])
    one = replace(EXPECTATION, points=(point(0, "a kink"), point(1)))
    none = replace(EXPECTATION, points=(point(0, "a kink"), point(1, "a tie")))
    assert judged(wrong, expectation=one).verdict is Verdict.PASS
    assert judged(wrong, expectation=none).verdict is Verdict.INCONCLUSIVE
    assert "point 2 were not judged: a tie" in judged(expectation=none).explanation
    assert judged(expectation=None).verdict is Verdict.INCONCLUSIVE


def test_memory_is_judged_without_numbers():
    assert judged(expectation=None, trace=trace(lambda heap: heap.alloc(), CALL)).verdict is Verdict.LEAK


def test_the_first_finding_in_precedence_wins_and_the_others_are_listed():
    def spoil(heap):
        heap.log(EventKind.RELEASE, heap.made)
        heap.alloc()

    judgement = judged(spoiled(CALL, []), trace=trace(spoil, CALL))
    assert judgement.verdict is Verdict.USE_AFTER_FREE
    assert judgement.others == (Verdict.WRONG_GRADIENT, Verdict.LEAK)


@pytest.mark.parametrize(
    ("ending", "verdict", "step"),
    [
        (Ending.UNSUPPORTED, Verdict.UNSUPPORTED, None),
        (Ending.REJECTED, Verdict.REJECTED, None),
        (Ending.COMPILER_CRASHED, Verdict.COMPILER_CRASH, None),
        (Ending.COMPILER_TIMED_OUT, Verdict.TIMEOUT, None),
        (Ending.CRASHED, Verdict.RUNTIME_CRASH, CALL),
        (Ending.TIMED_OUT, Verdict.TIMEOUT, CALL),
    ],
)
def test_endings(ending, verdict, step):
    judgement = judged(right_outputs()[:CALL], ending, message="the report", signature="its gist")
    assert (judgement.verdict, judgement.step, judgement.signature) == (verdict, step, "its gist")
    assert "the report" in judgement.explanation


def test_a_crash_that_memory_explains_is_not_listed_again():
    spoilt = trace(lambda heap: heap.log(EventKind.FREE, heap.made), CALL)
    judgement = judged(right_outputs()[:CALL], Ending.CRASHED, trace=spoilt)
    assert (judgement.verdict, judgement.others) == (Verdict.DOUBLE_FREE, ())


def test_unwatched_memory_is_owned_up_to():
    judgement = judged(trace=None)
    assert (judgement.verdict, judgement.memory_judged, judgement.allocations) == (Verdict.PASS, False, None)
    assert "memory was not judged" in judgement.explanation


def test_a_finished_run_with_missing_steps_is_the_targets_error():
    with pytest.raises(ValueError, match="outputs for"):
        judged(right_outputs()[:-1])
