import pytest

from oracles.numeric import Defect, evaluate
from tests.oracles.numeric.programs import case_of, expect


@pytest.mark.parametrize(
    ("body", "path_is_sure"),
    [
        ("return x * 0.1 * 10.0 < x ? x : -x", False),
        ("let y = sin(x) - sin(x)\nreturn y <= -y ? x : -x", False),
        ("return Double(Float(x * 0.1)) == x * 0.1 ? x : -x", False),
        ("return x * floor(x * 0.1 * 20.0)", False),
        ("return x * Double(Int(withoutDerivative(at: x * 0.1 * 20.0)))", False),
        ("return fmod(3.0, x)", False),
        ("return remainder(3.75, x)", False),
        ("return Double.minimum(x, 3.0 - x)", True),
        ("return Double.maximum(x, 1.5)", True),
        ("return Double.maximum(x * 0.1 * 10.0, x)", True),
        ("return (x * 1e17 + x) - x * 1e17", True),
        ("return sin(sin(x) * 1e15)", False),
    ],
)
def test_doubtful(body, path_is_sure):
    point = expect(body)
    assert point.doubt
    assert (point.operations is not None) == path_is_sure


@pytest.mark.parametrize(
    "condition",
    [
        "x == 1.5",
        "x * x / 0.5 - 4.0 == sqrt(0.25)",
        "Double(Float(x) * 2.0) >= 3.0",
        "y == y",
        "y <= withoutDerivative(at: y)",
        "y - y == 0.0",
        "y * 0.0 == sin(0.0)",
        "floor(x + x) == 3.0",
        "Double.minimum(y, y) == y",
    ],
)
def test_what_is_exactly_known_compares_exactly(condition):
    point = expect(f"let y = sin(x)\nreturn {condition} ? x : -x")
    assert (point.doubt, point.jacobian.tolist()) == (None, [[1.0]])


def test_a_gradient_that_cancels_to_zero_is_conclusive():
    assert expect("return sin(x) * sin(x) + cos(x) * cos(x)").doubt is None


@pytest.mark.parametrize(
    "body", ["return Double(Float(x)) * 1e-50", "return Double(Float(x * 1e-50 + 1.0))"], ids=["reverse", "forward"]
)
def test_a_float_tangent_may_underflow(body):
    point = expect(body)
    assert point.jacobian_bounds[0, 0] >= point.jacobian[0, 0] > 0


@pytest.mark.parametrize(
    ("body", "defect"),
    [
        ("return log(-x)", Defect.NOT_FINITE),
        ("return x / (x - x)", Defect.NOT_FINITE),
        ("return exp(x * 1000.0)", Defect.NOT_FINITE),
        ("return pow(-x, 0.5)", Defect.NOT_FINITE),
        ("return pow(x - 1.5, 0.0)", Defect.NOT_FINITE),
        ("_ = sqrt(x - 1.5)\nreturn x", Defect.NOT_FINITE),
        ("return Double(Float(x * 1e39))", Defect.NOT_FINITE),
        ("return Double(Float(x)) * 1e39", Defect.NOT_FINITE),
        ("return Double(1e-20 / (Float(x) * 1e-25))", Defect.NOT_FINITE),
        ("let a = [x]\nreturn a[1]", Defect.TRAPS),
        ("let a = [x]\nreturn a[-1]", Defect.TRAPS),
        ("let n = 0\nfor _ in 1...n { }\nreturn x", Defect.TRAPS),
        ("let n = 0\nreturn x * Double(1 % n)", Defect.TRAPS),
        ("var n = 2\nwhile x > 0.0 { n *= n }\nreturn x", Defect.TRAPS),
        ("return x * Double(Int(withoutDerivative(at: x * 1e19)))", Defect.TRAPS),
        ("while x > 0.0 { }\nreturn x", Defect.OUT_OF_BUDGET),
        ("var a = [x]\nwhile x > 0.0 { a += a }\nreturn x", Defect.OUT_OF_BUDGET),
        ("return f(x)", Defect.TOO_DEEP),
    ],
)
def test_defects(body, defect):
    evaluation = evaluate(case_of(body))
    assert (evaluation.defect, evaluation.expectation) == (defect, None)


def test_a_defect_names_its_point_and_line():
    evaluation = evaluate(case_of("if x < 9.0 {\nreturn log(x)\n}\nreturn x", ["1.0", "-2.0"]))
    assert (evaluation.defect_point, evaluation.defect_detail) == (1, "line 10: log(-2) is not a finite Double")


@pytest.mark.parametrize("body", ["return x + sqrt(0.0)", "return pow(-x, 2.0)", "return pow(x - 1.5, 2.0)"])
def test_a_constant_needs_no_partial(body):
    assert expect(body).doubt is None
