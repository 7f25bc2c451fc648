import tracemalloc

import numpy as np

from oracles.numeric import LARGE_BUDGET, evaluate, run
from tests.oracles.numeric.programs import case_of, expect

LOOP = "var s = 0.0\nfor _ in 0..<n { s += x * x }\nreturn s"


def peak_memory(trips):
    case = case_of(LOOP, f"1.5, {trips}", "_ x: Double, _ n: Int")
    tracemalloc.start()
    try:
        [point] = evaluate(case, LARGE_BUDGET).expectation.points
        assert (point.doubt, point.jacobian.tolist()) == (None, [[3.0 * trips]])
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_memory_does_not_grow_with_the_trips(monkeypatch):
    monkeypatch.setattr(run, "_SPILL_INTERVAL", 2_000)
    assert peak_memory(12_000) < 2 * peak_memory(2_000)


def test_appending_costs_the_same_for_each_element():
    body = "var a = [x]\nfor i in 0..<n { a.append(withoutDerivative(at: a)[i] + x) }\nreturn a[n]"
    short, long = (expect(body, f"1.5, {n}", "_ x: Double, _ n: Int").operations for n in (1_000, 10_000))
    assert long <= 10 * short


def test_hundreds_of_inputs_and_outputs():
    inputs = np.arange(1.0, 601.0)
    body = "var b: [Double] = []\nfor i in 0..<600 { b.append(a[i] * a[599 - i]) }\nreturn b"
    point = expect(body, str(inputs.tolist()), "_ a: [Double]", "[Double]")
    assert (point.jacobian == np.diag(inputs[::-1]) + np.fliplr(np.diag(inputs))).all()
    assert (point.jacobian_bounds <= 1e-14 * point.jacobian + 1e-300).all()


def test_deep_recursion():
    point = expect("return n == 0 ? x : x + f(x, n - 1)", "1.5, 4000", "_ x: Double, _ n: Int")
    assert point.jacobian.tolist() == [[4001.0]]
