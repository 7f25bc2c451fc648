from dataclasses import replace

import pytest

from oracles.language.case import Header, KnownFault
from oracles.language.casefile import format_case, parse_case
from oracles.language.errors import OutsideSubsetError, SourceError

SQUARE = "@differentiable(reverse)\nfunc square(_ x: Double) -> Double { x * x }\n"
MANY_TYPES = """
struct Body: Differentiable { var mass: Float; @noDerivative var fixed = false }
@differentiable(reverse)
func f(_ a: [Double], pair: (Double, Int), _ body: Body, _ t: Tracked<Double>, _ n: Int) -> Double { a[n] }
"""


def test_every_header_line_is_read_and_written():
    comments = """\
// Squares its input.
// Gradient: a sentence may start like this.
// entry: square
// at: 2.0
// at: -1e-05
// gradient: 4.0
// expect: swift:O leak (seen on 6.3.1)
// expect: swift:Onone wrong-gradient
// fault: empty-tangent
// trigger: a loop; is in a branch
// trigger: a ternary
// workaround: inline the call
// issue: https://example.org/1
// accepted: by design
"""
    case = parse_case(comments + SQUARE)
    assert case.points == ((2.0,), (-1e-5,))
    assert case.header == Header(
        "square",
        (4.0,),
        (KnownFault("swift:O", "leak", "6.3.1"), KnownFault("swift:Onone", "wrong-gradient")),
        ("empty-tangent",),
        ("a loop; is in a branch", "a ternary"),
        "inline the call",
        "https://example.org/1",
        "by design",
        ("Squares its input.", "Gradient: a sentence may start like this."),
    )
    assert format_case(case).startswith(comments)


def test_a_description_is_never_written_as_a_header_line():
    case = replace(parse_case("// at: 1\n" + SQUARE), header=Header(description=("first\nat: 2",)))
    assert parse_case(format_case(case)).points == ((1.0,),)


def test_points_are_swift_literals():
    case = parse_case(
        "// at: [1, -2.5], pair: (.pi, 0x10), Body(mass: 2), Tracked(3), 1 // a remark\n" + MANY_TYPES
    )
    assert case.points == (((1.0, -2.5), (3.141592653589793, 16), (2.0, False), 3.0, 1),)
    assert parse_case(format_case(case)).points == case.points


def test_default_points_depend_on_the_signature_alone():
    points = parse_case(MANY_TYPES).points
    assert points == parse_case(MANY_TYPES.replace("a[n]", "a[0] * 2").replace("func f", "func g")).points
    assert len(set(points)) == 4
    assert all(0 < n < len(array) for array, _, _, _, n in points)


def test_comments_inside_code_are_prose():
    case = parse_case(SQUARE.replace("{", "{\n// gradient: twice x\n") + "let a = 1 // at: home\n")
    assert case.header == Header()


def test_the_default_entry_is_the_last_that_can_be_one():
    generic = "@differentiable(reverse) func same<T: Differentiable>(_ v: T) -> T { v }\n"
    text = SQUARE.replace("square", "first") + SQUARE + generic + "func plain() {}"
    assert parse_case(text).program.entry == "square"
    first = parse_case("// entry: first\n" + text)
    assert parse_case(format_case(replace(first, header=Header()))).program.entry == "first"


@pytest.mark.parametrize(
    ("comments", "place", "words"),
    [
        ("// at: the start, we square", "1:8", "if this is prose"),
        ("// entry: the function below", "1:11", "if this is prose"),
        ("// fault: swiftc drops it", "1:11", "one planted fault"),
        ("// issue: unknown so far", "1:11", "a URL"),
        ("// expect: swift:O laek", "1:12", "verdict"),
        ("// entry: cube", "1:11", "no function 'cube'"),
        ("// at: 1, 2", "1:8", "has 2 values, but 'square' takes 1"),
        ("\n// at: [1.0]", "2:8", "expected Double"),
        ("// at: 1 + 2", "1:10", "only literals"),
        ("// at: 1\n// gradient: nan", "2:14", "finite"),
        ("// at: 1\n// gradient: 2\n// gradient: 3", "3:14", "only one"),
        ("// gradient: 2", "1:14", "needs its point"),
    ],
)
def test_a_bad_header_is_bad_input(comments, place, words):
    with pytest.raises(SourceError, match=f"^<text>:{place}: .*{words}") as raised:
        parse_case(f"{comments}\n{SQUARE}")
    assert not isinstance(raised.value, OutsideSubsetError)


@pytest.mark.parametrize("text", ["", "func f(_ x: Double) -> Double { x }"])
def test_a_case_needs_an_entry(text):
    with pytest.raises(SourceError, match="no function is marked"):
        parse_case(text)


def test_the_bound_that_swift_infers_is_stated():
    text = "func inner<U>(_ v: U) -> U { v }\nfunc outer<T>(_ v: T) -> T { inner(v) }\n"
    program = parse_case(text + SQUARE.replace("x * x", "outer(x)")).program
    assert [each.generics[0].bounds for each in program.functions[:2]] == [("Differentiable",)] * 2
