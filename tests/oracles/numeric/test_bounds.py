"""The bounds against a small reverse-mode differentiator that really rounds, and picks formulas at random."""

import math
import random

import mpmath
import numpy as np
import pytest

from oracles.language.case import Case
from oracles.language.primitives import PRIMITIVES, UNARY_MATHS
from oracles.language.program import Function, Parameter, Program
from oracles.language.syntax import Declare, Operation, Return, Variable
from oracles.language.types import DOUBLE, FLOAT
from oracles.numeric import evaluate
from oracles.numeric.maths import SMOOTH
from oracles.numeric.rules import OTHER_RULES, REAL_RULES, TYPED_RULES

ROUND = {FLOAT: np.float32, DOUBLE: np.float64}
LN2, ROOT_PI = math.log(2), math.sqrt(math.pi)

# By primitive: its value, then pullbacks of (seed, value, *operands) that are algebraically equal.
FORMULAS = {
    "add": (np.add, lambda v, r, x, y: (v, v)),
    "sub": (np.subtract, lambda v, r, x, y: (v, -v)),
    "mul": (np.multiply, lambda v, r, x, y: (v * y, v * x)),
    "div": (
        np.divide,
        lambda v, r, x, y: (v / y, -x / (y * y) * v),
        lambda v, r, x, y: (v * (1 / y), -(v * r) / y),
    ),
    "pow": (
        np.power,
        lambda v, r, x, y: (v * y * x ** (y - 1), v * r * np.log(abs(x))),
        lambda v, r, x, y: (v * (y * r / x), v * (r * np.log(abs(x)))),
    ),
    "exp": (np.exp, lambda v, r, x: (v * r,)),
    "exp2": (np.exp2, lambda v, r, x: (v * LN2 * r,), lambda v, r, x: (v * LN2 * np.exp(x * LN2),)),
    "expm1": (np.expm1, lambda v, r, x: (v * np.exp(x),), lambda v, r, x: (v * (r + 1),)),
    "log": (np.log, lambda v, r, x: (v / x,)),
    "log2": (np.log2, lambda v, r, x: (v / (LN2 * x),)),
    "log1p": (np.log1p, lambda v, r, x: (v / (x + 1),)),
    "sqrt": (np.sqrt, lambda v, r, x: (v / (2 * r),)),
    "sin": (np.sin, lambda v, r, x: (v * np.cos(x),)),
    "cos": (np.cos, lambda v, r, x: (-v * np.sin(x),)),
    "tan": (np.tan, lambda v, r, x: (v * (1 + r * r),), lambda v, r, x: (v / np.cos(x) ** 2,)),
    "tanh": (np.tanh, lambda v, r, x: (v * (1 - r * r),), lambda v, r, x: (v / np.cosh(x) ** 2,)),
    "asin": (np.arcsin, lambda v, r, x: (v / np.sqrt(1 - x * x),)),
    "atan": (np.arctan, lambda v, r, x: (v / (1 + x * x),)),
    "asinh": (np.arcsinh, lambda v, r, x: (v / np.sqrt(1 + x * x),)),
    "acosh": (np.arccosh, lambda v, r, x: (v / np.sqrt(x * x - 1),)),
    "atanh": (np.arctanh, lambda v, r, x: (v / (1 - x * x),)),
    "erfc": (math.erfc, lambda v, r, x: (v * (-2 / ROOT_PI) * np.exp(-x * x),)),
    "convert": (lambda x: x, lambda v, r, x: (v,)),
}
INPUTS = 3


class Sample:
    """A random straight-line program, run as it is drawn. A step is a primitive and its operands' positions."""

    def __init__(self, seed, types, length=40):
        self.random = pick = random.Random(seed)
        self.types = [pick.choice(types)] * INPUTS
        self.values = [ROUND[each](pick.uniform(-2, 2)) for each in self.types]
        self.steps = []
        while len(self.steps) < length:
            name = pick.choice([*FORMULAS, *["add", "sub", "mul"] * 4])
            first = len(self.values) - 1 - min(int(pick.expovariate(1.5)), len(self.values) - 1)
            alike = [i for i, each in enumerate(self.types) if each == self.types[first]]
            operands = [first, pick.choice(alike)][: PRIMITIVES[name].arity]
            type_ = pick.choice(types) if name == "convert" else self.types[first]
            value = ROUND[type_](FORMULAS[name][0](*[self.values[i] for i in operands]))
            if 1e-12 < abs(value) < 1e3:
                self.steps.append((name, operands))
                self.types.append(type_)
                self.values.append(value)

    def case(self):
        names = [Variable(f"v{i}", each) for i, each in enumerate(self.types)]
        body = [
            Declare(new.name, new.type, False, Operation(name, tuple(names[i] for i in operands), new.type))
            for new, (name, operands) in zip(names[INPUTS:], self.steps, strict=True)
        ]
        parameters = tuple(Parameter(each.name, each.type) for each in names[:INPUTS])
        function = Function("f", "f", parameters, self.types[-1], (*body, Return(names[-1])))
        return Case(Program((function,), "f"), (tuple(map(float, self.values[:INPUTS])),))

    def gradient(self, bent=None, bend=1 + 1e-9):
        terms = [[] for _ in self.values]
        terms[-1].append(1.0)

        def adjoint(i):
            self.random.shuffle(terms[i])
            return sum(map(ROUND[self.types[i]], terms[i]), ROUND[self.types[i]](0))

        for i, (name, operands) in reversed(list(enumerate(self.steps, INPUTS))):
            pullback = self.random.choice(FORMULAS[name][1:])
            parts = pullback(adjoint(i), self.values[i], *[self.values[each] for each in operands])
            for operand, part in zip(operands, parts, strict=True):
                terms[operand].append(part * bend if name == bent else part)
        return np.array([adjoint(i) for i in range(INPUTS)], float)


def conclusive_samples(types, seeds):
    for seed in seeds:
        sample = Sample(seed, types)
        expectation = evaluate(sample.case()).expectation
        if expectation and not expectation.points[0].doubt:
            yield sample, expectation.points[0]


def is_within(gradient, point):
    return (abs(gradient - point.jacobian[0]) <= point.jacobian_bounds[0]).all()


@pytest.mark.parametrize("types", [(DOUBLE,), (FLOAT,), (FLOAT, DOUBLE)], ids=["Double", "Float", "mixed"])
@np.errstate(all="ignore")
def test_a_correct_compiler_stays_within_the_bounds(types):
    samples = list(conclusive_samples(types, range(400)))
    assert len(samples) > 200
    for sample, point in samples:
        assert abs(float(sample.values[-1]) - point.values[0]) <= point.value_bounds[0]
        assert is_within(sample.gradient(), point)


@np.errstate(all="ignore")
def test_a_rule_that_is_off_by_a_billionth_is_caught():
    caught = [
        not is_within(sample.gradient("mul"), point)
        for sample, point in conclusive_samples((DOUBLE,), range(400))
        if not np.allclose(sample.gradient("mul", 2.0), point.jacobian[0], rtol=1e-6, atol=0)
    ]
    assert len(caught) > 200
    # These programs are not kept well conditioned: in some, rounding alone is worth more than a billionth.
    assert np.mean(caught) > 0.9


def test_every_primitive_has_a_rule():
    assert {*REAL_RULES, *OTHER_RULES, *TYPED_RULES} == set(PRIMITIVES)
    assert set(UNARY_MATHS) <= set(REAL_RULES)


@pytest.mark.parametrize("name", SMOOTH)
def test_each_partial_is_the_slope_of_its_function(name):
    function = SMOOTH[name]
    x = 1.375 if name == "acosh" else 0.375
    with mpmath.workprec(160):
        slope = mpmath.diff(lambda t: function.value(mpmath, t), x)
        assert abs(function.partial(mpmath, mpmath.mpf(x)) - slope) < 1e-30
    assert function.partial(math, x) == pytest.approx(float(slope), rel=1e-14)
    assert function.value(math, x) == pytest.approx(getattr(math, name)(x), rel=1e-15)
