import math
from random import Random

import numpy as np
import pytest

from oracles.differences import DOUBLE_PRECISION, SINGLE_PRECISION, expect_by_differences, hidden_slopes

Float = np.float32


def evaluator(function, inputs):
    def outputs(probe):
        moved = [number + probe.offset * (at == probe.direction) for at, number in enumerate(inputs)]
        try:
            return np.atleast_1d(function(*moved)).astype(float).tolist()
        except ValueError:
            return None

    return lambda probes: [outputs(each) for each in probes]


def differences(function, *inputs, precision=DOUBLE_PRECISION):
    return expect_by_differences([inputs], evaluator(function, inputs), precision)


# Each is a function of x, with a scale a and the point p, and its slope at p.
FAMILIES = {
    "fast waves": (lambda x, a, p: math.sin(a * x), lambda a, p: a * math.cos(a * p), DOUBLE_PRECISION),
    "cancellation": (lambda x, a, p: (1e4 * a + x * x) - 1e4 * a, lambda a, p: 2 * p, DOUBLE_PRECISION),
    "a pole nearby": (lambda x, a, p: a * math.log(x * p), lambda a, p: a / p, DOUBLE_PRECISION),
    "a kink nearby": (lambda x, a, p: abs(x - p + 1e-3 / a) + x * x, lambda a, p: 1 + 2 * p, DOUBLE_PRECISION),
    "a jump nearby": (lambda x, a, p: (x < p - 1e-3 / a) + x * x, lambda a, p: 2 * p, DOUBLE_PRECISION),
    "Float": (lambda x, a, p: np.sin(Float(x) * Float(a)), lambda a, p: a * math.cos(a * p), SINGLE_PRECISION),
    "Float stairs": (
        lambda x, a, p: float(Float(x + 10 * a)) - 10 * a + math.sin(x),
        lambda a, p: 1 + math.cos(p),
        SINGLE_PRECISION,
    ),
    "Float unannounced": (lambda x, a, p: float(Float(x) ** 2) + a * x, lambda a, p: 2 * p + a, DOUBLE_PRECISION),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_the_true_slope_is_never_called_wrong_and_mostly_confirmed(family):
    function, slope, precision = FAMILIES[family]
    random, confirmed = Random(family), 0
    for _ in range(100):
        a, p = 10 ** random.uniform(-2, 4), float(Float(random.choice((-1, 1)) * 10 ** random.uniform(-3, 2)))
        expectation = differences(lambda x, a=a, p=p: function(x, a, p), p, precision=precision)
        point = expectation.points[0]
        agrees = abs(point.jacobian[0, 0] - slope(a, p)) <= point.jacobian_bounds[0, 0]
        assert agrees or expectation.precise(0).doubt, (a, p)
        confirmed += agrees and not point.doubt
    assert confirmed >= 50


@pytest.mark.parametrize(
    ("precision", "number", "most"), [(DOUBLE_PRECISION, float, 1e-9), (SINGLE_PRECISION, Float, 1e-2)]
)
def test_bounds_are_tight_on_everyday_functions(precision, number, most):
    expectation = differences(
        lambda x, y: [number(x) * np.sin(number(y)), number(x) ** 2], 1.5, 0.5, precision=precision
    )
    point = expectation.precise(0)
    assert point.doubt is None
    assert (abs(point.jacobian - [[math.sin(0.5), 1.5 * math.cos(0.5)], [3, 0]]) <= point.jacobian_bounds).all()
    assert point.jacobian_bounds.max() < most


@pytest.mark.parametrize(
    ("function", "at"),
    [(abs, 0.0), (math.floor, 1.0), (math.sqrt, 0.0), (math.log, -1.0), (lambda x: x + 1e-6 * max(x, 1), 1.0)],
)
def test_a_kink_a_jump_or_an_edge_is_doubtful(function, at):
    assert differences(function, at).points[0].doubt


def test_terms_that_cancel_exactly_leave_room_for_rounding():
    point = differences(lambda x: (0.1 * x + 0.2 * x) - (0.1 * x + 0.2 * x), 1.5).points[0]
    assert point.doubt is None
    assert 0 < 0.1 + 0.2 - 0.1 - 0.2 < point.jacobian_bounds[0, 0] < 1e-12


def is_allowed(function, x, slope, rounds):
    point = differences(function, x).points[0]
    [hidden] = hidden_slopes(0, 0, x, evaluator(function, [x]), DOUBLE_PRECISION, rounds=rounds)
    return bool(point.doubt) or abs(slope - point.jacobian[0, 0]) <= point.jacobian_bounds[0, 0] + hidden


@pytest.mark.parametrize("x", [0.791, 1.275, -0.275])
def test_stairs_hide_the_true_slope(x):
    for power in range(3, 14):
        k = 10.0**power
        assert is_allowed(lambda x, k=k: (x / k + 1e9) - 1e9, x, 1 / k, rounds=False), power
        assert is_allowed(lambda x, k=k: round(x * k) / k, x, 0, rounds=True), power
        assert is_allowed(lambda x, k=k: round(x * k) / k + x * x, x, 2 * x, rounds=True), power
    assert is_allowed(lambda x: (x * 1e-9 + 1e9) - 1e9 + 3 * x, x, 3 + 1e-9, rounds=False)


@pytest.mark.parametrize(
    ("function", "wrong"),
    [
        (lambda x: 5.0, 1e-9),
        (lambda x: max(x - 3, 0), 0.5),
        (lambda x: x + math.sin(x), 1),
        (lambda x: math.floor(x) + x * x, 0.791),
    ],
)
def test_stairs_excuse_no_slope_that_is_plainly_wrong(function, wrong):
    assert not is_allowed(function, 0.791, wrong, rounds=True)
