"""Evaluates programs written as Swift text."""

from oracles.language.casefile import parse_case
from oracles.numeric import evaluate


def case_of(body, at="1.5", parameters="_ x: Double", result="Double", declarations=""):
    points = "".join(f"// at: {point}\n" for point in ([at] if isinstance(at, str) else at))
    return parse_case(
        f"{points}// entry: f\nimport _Differentiation\nimport Glibc\n{declarations}\n"
        f"@differentiable(reverse)\nfunc f({parameters}) -> {result} {{\n{body}\n}}\n"
    )


def expect(*arguments, **options):
    """The expectation at the first point."""
    evaluation = evaluate(case_of(*arguments, **options))
    assert evaluation.defect is None, evaluation.defect_detail
    return evaluation.expectation.points[0]


def numbers(*arguments, **options):
    """The values and the Jacobian, at a point that must be conclusive."""
    point = expect(*arguments, **options)
    assert point.doubt is None
    return point.values.tolist(), point.jacobian.tolist()
