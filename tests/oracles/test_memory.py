from dataclasses import replace

import numpy as np
import pytest

from oracles.observation import EVENT, BlockState, Category, Ending, EventKind, Trace
from oracles.scenarios import CONSUMING_SCENARIO, Action
from oracles.verdicts import Verdict
from tests.oracles.runs import EXPECTATION, MODEL, judged, point, step_of, trace

MAKE = step_of("called again", Action.MAKE)
DROP = step_of("called again", Action.DROP)
CONSUME = step_of(CONSUMING_SCENARIO, Action.CONSUME)


def after_free(kind):
    def spoil(heap):
        block = heap.alloc(Category.TRACKED)
        heap.free(block)
        heap.log(kind, block)

    return spoil


def overrun(heap):
    block = heap.alloc()
    heap.log(EventKind.OVERRUN, block)
    heap.free(block)


def leak(heap):
    heap.alloc(Category.LOOP_CONTEXT)


@pytest.mark.parametrize(
    ("spoil", "verdict", "words"),
    [
        (after_free(EventKind.FREE), Verdict.DOUBLE_FREE, "was freed after it had been freed"),
        (after_free(EventKind.RETAIN), Verdict.USE_AFTER_FREE, "was retained after"),
        (after_free(EventKind.RELEASE), Verdict.USE_AFTER_FREE, "was released after"),
        (after_free(EventKind.ACCESS), Verdict.USE_AFTER_FREE, "(made at loss, line 3) was read or written"),
        (overrun, Verdict.BAD_ACCESS, "past its ends"),
        (lambda heap: heap.log(EventKind.FREE, 0, BlockState.UNKNOWN), Verdict.BAD_ACCESS, "no block"),
        (lambda heap: heap.free(heap.alloc(space=1)), Verdict.BAD_ACCESS, "in memory space 0, but made in 1"),
    ],
)
def test_misuse_is_found_from_the_events_alone(spoil, verdict, words):
    judgement = judged(trace=trace(spoil, MAKE))
    assert (judgement.verdict, judgement.others, judgement.step) == (verdict, (), MAKE)
    assert words in judgement.explanation
    assert 'at point 1, in the scenario "called again"' in judgement.explanation


def test_a_block_freed_in_its_own_space_is_fine():
    assert judged(trace=trace(lambda heap: heap.free(heap.alloc(space=1), space=1), MAKE)).verdict is Verdict.PASS


def test_a_leak_shows_once_no_pullback_is_alive():
    judgement = judged(trace=trace(leak, MAKE))
    assert (judgement.verdict, judgement.others, judgement.step) == (Verdict.LEAK, (), DROP)
    assert "1 x loop context made at loss, line 3" in judgement.explanation
    assert judgement.specific_to_differentiation


def test_a_leak_in_the_original_is_not_specific_to_differentiation():
    judgement = judged(trace=trace(leak, 0))
    assert (judgement.verdict, judgement.specific_to_differentiation) == (Verdict.LEAK, False)


def holding(count):
    """Makes blocks the first time that it runs, and frees them the second."""
    held = []

    def spoil(heap):
        if not held:
            held.extend(heap.alloc() for _ in range(count))
        else:
            for block in held:
                heap.free(block)

    return spoil


def test_growth_from_call_to_call_is_a_leak_even_if_the_drop_frees_it():
    judgement = judged(trace=trace(holding(1), (MAKE + 2, DROP)))
    assert (judgement.verdict, judgement.step) == (Verdict.LEAK, MAKE + 2)
    assert "grew from 1 after one call to 2" in judgement.explanation


@pytest.mark.parametrize(("extra", "verdict"), [(11, Verdict.PASS), (12, Verdict.MEMORY_GROWTH)])
def test_a_pullback_may_hold_what_the_model_allows(extra, verdict):
    assert judged(trace=trace(holding(extra), (MAKE, DROP))).verdict is verdict


def test_growth_is_not_judged_where_the_work_is_unknown():
    unknown = replace(EXPECTATION, points=(point(0, operations=None), point(1)))
    assert judged(trace=trace(holding(50), (MAKE, DROP)), expectation=unknown).verdict is Verdict.PASS


def test_a_large_leak_is_not_growth_as_well():
    judgement = judged(trace=trace(holding(50), 0))
    assert (judgement.verdict, judgement.others) == (Verdict.LEAK, ())


@pytest.mark.parametrize(
    ("spoil", "verdict"),
    [
        (None, Verdict.PASS),
        (leak, Verdict.LEAK),
        (lambda heap: heap.log(EventKind.FREE, heap.made - 1, BlockState.FREED), Verdict.DOUBLE_FREE),
        (lambda heap: heap.log(EventKind.RETAIN, heap.made - 1, BlockState.FREED), Verdict.USE_AFTER_FREE),
    ],
)
def test_an_overflowed_trace_falls_back_on_counters_and_flags(spoil, verdict):
    assert judged(trace=trace(spoil, MAKE, overflowed_from=CONSUME)).verdict is verdict


def test_the_history_of_an_object_is_bounded():
    def spoil(heap):
        block = heap.alloc(Category.CLOSURE)
        for kind in (EventKind.RETAIN, EventKind.RELEASE) * 500:
            heap.log(kind, block)

    explanation = judged(trace=trace(spoil, MAKE)).explanation
    assert "retains: 500, releases: 500" in explanation
    assert "retain at loss, line 7" in explanation
    assert len(explanation.splitlines()) < 20


def costs(judgement):
    return (
        judgement.allocations,
        judgement.refcount_ops,
        judgement.closure_allocations,
        judgement.closure_refcount_ops,
    )


def test_costs_are_those_of_the_first_consuming_gradient():
    assert costs(judged()) == (3, 4, 1, 2)
    assert costs(judged(model=replace(MODEL, knows_closures=False))) == (3, 4, None, None)
    assert costs(judged(model=replace(MODEL, logs_refcounts=False))) == (3, None, 1, None)
    assert costs(judged(trace=trace(overflowed_from=MAKE))) == (3, 4, 1, 2)
    assert costs(judged(trace=trace(overflowed_from=CONSUME))) == (None,) * 4


def test_an_empty_trace_of_a_crash_blames_no_memory():
    judgement = judged([], Ending.CRASHED, trace=Trace(np.zeros(0, EVENT)))
    assert (judgement.verdict, judgement.others, judgement.step) == (Verdict.RUNTIME_CRASH, (), 0)
