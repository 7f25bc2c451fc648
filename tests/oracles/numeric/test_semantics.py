from pathlib import Path

import numpy as np
import pytest

from oracles.language.casefile import read_case
from oracles.language.prelude import TRACKED_DEFINITIONS
from oracles.numeric import evaluate
from tests.oracles.numeric.programs import case_of, expect, numbers

TOUR = sorted((Path(__file__).parents[3] / "corpus" / "tour").glob("*.swift"))

PAIR = """
struct Pair: Differentiable {
  var a: Double
  @noDerivative var b: Double
  let c: Double
}
"""
BUMP = """
@differentiable(reverse)
func bump(_ v: inout Double) -> Double {
  v *= 2.0
  return v
}
"""


@pytest.mark.parametrize("path", TOUR, ids=lambda path: path.stem)
def test_the_tour_has_the_gradients_that_it_states(path):
    case = read_case(str(path))
    expectation = evaluate(case).expectation
    quick, precise = expectation.points[0], expectation.precise(0)
    assert quick.doubt is precise.doubt is None
    np.testing.assert_allclose(quick.jacobian.sum(axis=0), case.header.gradient, rtol=1e-9)
    assert (abs(quick.jacobian - precise.jacobian) <= quick.jacobian_bounds).all()
    assert (abs(quick.values - precise.values) <= quick.value_bounds).all()


@pytest.mark.parametrize(
    ("body", "value", "derivative"),
    [
        ("return x * withoutDerivative(at: x)", 2.25, 1.5),
        ("let p = Pair(a: x, b: x, c: x)\nreturn p.a * p.b * p.c", 3.375, 2.25),
        ("var p = Pair(a: 1.0, b: 1.0, c: 1.0)\np.b += x\np.a += x\nreturn p.a * p.b", 6.25, 2.5),
        ("var a = withoutDerivative(at: [x])\na.append(x)\nlet b = [x] + a\nreturn b[0] * b[1] * b[2]", 3.375, 4.5),
        ("let g: @differentiable(reverse) (Double) -> Double = { t in t * x }\nreturn g(x)", 2.25, 3.0),
        ("let a = [x]\nvar b = a\nvar c = a\nb.append(2.0 * x)\nc.append(4.0 * x)\nreturn b[1] - c[1]", -3.0, -2.0),
        ("var a = [x]\na += a\na += a\nreturn a[3] * Double(withoutDerivative(at: a.count))", 6.0, 4.0),
        ("var a = [1.0, 2.0]\nlet b = a\na[0] = 8.0\nreturn x * (a[0] + b[0])", 13.5, 9.0),
        ("var p = (x, (x, 1.0))\nlet q = p\np.1.0 *= x\nreturn p.1.0 + q.1.0", 3.75, 4.0),
        ("var v = x\nlet w = v + bump(&v)\nreturn w * v", 13.5, 18.0),
        ("var v = x\nv += bump(&v)\nreturn v", 6.0, 4.0),
        ("return x * Double(-7 / 2) + Double(-7 % 2)", -5.5, -3.0),
        ("return x * (round(-x - 1.0) + floor(-x) + ceil(x) + trunc(-x))", -6.0, -4.0),
        ("var s = x\nfor i in stride(from: 4, through: 0, by: -2) { s += Double(i + 1) * x }\nreturn s", 15, 10),
        ("var s = x\nrepeat { s *= x\ncontinue } while s < 3.0\nreturn s", 3.375, 6.75),
        (
            "var s = x\nouter: for i in 0...3 { for j in 0..<3 { if j > i { continue outer }\n"
            "if i == 2 { break outer }\ns += x } }\nreturn s",
            6.0,
            4.0,
        ),
        ("var s = x\nwhile s < 9.0 { s += x\nguard s < 4.0 else { return s * 2.0 } }\nreturn s", 9.0, 6.0),
    ],
)
def test_meaning(body, value, derivative):
    assert numbers(body, declarations=PAIR + BUMP) == ([value], [[derivative]])


def test_inputs_and_outputs_are_flat_and_leave_out_constants():
    values, jacobian = numbers(
        "p.a *= p.b * v[1]\nreturn (v[0] * p.c, Double(n))",
        at="Pair(a: 2.0, b: 3.0, c: 5.0), 4, [7.0, 11.0]",
        parameters="_ p: inout Pair, _ n: Int, _ v: [Double]",
        result="(Double, Double)",
        declarations=PAIR,
    )
    assert values == [35.0, 4.0, 66.0]
    assert jacobian == [[0.0, 5.0, 0.0], [0.0, 0.0, 0.0], [33.0, 0.0, 6.0]]


def test_tracked_numbers_are_numbers():
    options = {"parameters": "_ x: Tracked<Double>", "declarations": TRACKED_DEFINITIONS}
    assert numbers("return (x * x + Tracked(x.value)).value", at="Tracked(1.5)", **options) == ([3.75], [[4.0]])


def test_a_float_stands_for_the_nearest_one():
    point = expect("return x * 0.1", at="0.3", parameters="_ x: Float", result="Float")
    assert point.jacobian[0, 0] == float(np.float32(0.1))
    assert point.values[0] == float(np.float32(0.1)) * float(np.float32(0.3))


def test_a_generic_function_takes_the_precision_of_each_use():
    root = """
    @differentiable(reverse)
    func root<T: Differentiable & FloatingPoint>(_ a: T) -> T where T == T.TangentVector {
      return sqrt(fma(a, a, 1))
    }
    """
    point = expect("return (root(x), Double(root(Float(x))))", result="(Double, Double)", declarations=root)
    assert point.jacobian_bounds[0, 0] < 1e-13
    assert 1e-8 < point.jacobian_bounds[1, 0] < 1e-4


def profile(body, at="1.5"):
    return evaluate(case_of(body, at, declarations=BUMP), profile=True).profile


def test_the_profile_counts_statements_that_reach_the_result():
    seen = profile(
        "let copy = x\nlet scale = 2.0\nlet cut = x * x\nlet n = 3\nvar s = x\n"
        "for _ in 0..<n { s *= scale }\n_ = bump(&s)\nif x > 9.0 { s += x }\nreturn s * withoutDerivative(at: cut)"
    )
    assert (seen.floating_statements, seen.affecting_statements, seen.active_statements) == (9, 6, 5)
    assert seen.features == {"loop", "branch", "call"}


def test_the_profile_tells_paths_apart():
    first, second, third = profile("return x > 0.0 ? x : sqrt(0.0)", ["1.0", "-1.0", "2.0"]).paths
    assert first == third != second
