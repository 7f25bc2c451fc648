"""These need no toolchain."""

import numpy as np
import pytest

from fuzz.targets.swift.foreign.blind_spots import constant_by_design, has_singularities
from fuzz.targets.swift.foreign.choosing import declared_function, handed_functions
from fuzz.targets.swift.foreign.excuses import is_computed_nan
from fuzz.targets.swift.foreign.outline import Outline
from fuzz.targets.swift.foreign.own_calls import own_calls
from fuzz.targets.swift.foreign.questions import only_branches, types_in_dump
from fuzz.targets.swift.foreign.reading import read_entry
from fuzz.targets.swift.source_text import code_only, split_commas
from oracles.language.case import ForeignCase
from oracles.language.casefile import parse_any_case
from oracles.language.prelude import TRACKED_DEFINITIONS
from oracles.language.types import StructType, TrackedType
from tests.fuzz.targets.swift.support import foreign


def entry_of(folder, text):
    case = foreign(folder, text)
    outline = Outline(case.source)
    return read_entry(case, outline, declared_function(case, outline))[0].entry


def handed(folder, text, *points):
    """As if swiftc said that every function takes a Double and gives one."""
    case = foreign(folder, text, *points)
    outline = Outline(case.source)
    types = {(call.line, call.column): (["Double"], "Double") for call in own_calls(outline)}
    return handed_functions(case, outline, lambda: types)


@pytest.mark.parametrize(
    "noise", ["// func {", "/* /* { */ { */", '"{ \\" {"', '"\\(f("{")) {"', '#"\\"#', '"""\n " { \n"""']
)
def test_comments_and_strings_are_blanked_in_place(noise):
    code = code_only(f"a {noise}\nb")
    assert (code.replace('"', "").split(), len(code)) == (["a", "b"], len(noise) + 4)


def test_commas_inside_brackets_and_generics_split_nothing():
    assert list(split_commas('[1, 2], P<A, B>(a: 1, b: 2) , "x, y" // z')) == [
        "[1, 2]",
        "P<A, B>(a: 1, b: 2)",
        '"x, y"',
    ]


@pytest.mark.parametrize(
    ("attribute", "inputs"),
    [("", "02"), (", wrt: y", "2"), (", wrt: (x, y)", "02"), (", wrt: 0", "0")],
)
def test_wrt_chooses_the_inputs(tmp_path, attribute, inputs):
    text = f"""@differentiable(reverse{attribute})
public func f(_ x: Double,
              n: Int32, by y: Array<Float>) -> Double {{ x }}"""
    entry = entry_of(tmp_path, text)
    assert [leaf.expression for leaf in entry.inputs] == [f"arg{each}" for each in inputs]
    assert entry.call(entry.arguments) == "f(arg0, n: arg1, by: arg2)"


def test_the_entry_is_the_last_marked_function_that_can_be_called(tmp_path):
    text = """typealias Real = Double
@differentiable(reverse) func first(_ x: Real) -> Real { x }
@differentiable(reverse) func second(_ x: inout Real) {
  @differentiable(reverse) func inner(_ y: Real) -> Real { y }
}
@differentiable(reverse) func generic<T: Differentiable>(_ x: T) -> T { x }
struct S: Differentiable { @differentiable(reverse) func method() -> Real { 1 } }
func plain(_ f: @differentiable(reverse) (Real) -> Real) {}"""
    entry = entry_of(tmp_path, text)
    assert entry.call(entry.arguments) == "second(&arg0)"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("let y = withoutDerivative(at: x)", True),
        ("let y = withoutDerivative(at: x * Double(a.count))", True),
        ("let n = withoutDerivative(at: a.b.count - 1)", False),
        ("// withoutDerivative(at: x)", False),
        ("let y = x.withDerivative { $0 *= 2 }", True),
        ("struct S: Differentiable { @noDerivative var step: Double }", True),
        ("struct S: Differentiable { @noDerivative public var n: Int; @noDerivative var on = true }", False),
        ("protocol P: Differentiable {}\nstruct S { let k: Float }\nextension S: P {}", True),
        ("struct S: Differentiable { var pair: (Double, Double) }", True),
        ("struct S: Differentiable { var a, b: Double; static let k = 2.0; var c: Double { a } }", False),
        ("struct Settings { let k: Float }", False),
        ("@noDerivative func frozen(_ x: Double) -> Double { x }", True),
        (TRACKED_DEFINITIONS, False),
        ("@testable import Physics", True),
        ("import struct Physics.Spring", True),
        ("import func Glibc.sin\n#if os(Windows)\nimport ucrt\n#endif\nimport Darwin.C", False),
    ],
)
def test_constants_by_design(text, found):
    assert (constant_by_design(text) is not None) == found


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("let g = gradient(at: 1, [2, 3], of: f)", [("f", ("1", "[2, 3]"))]),
        ("_ = _Differentiation.valueWithPullback(at: offset) { $0 * 2 }", [("{ $0 * 2 }", ("offset",))]),
        ('pullback(at: M(name: "a"),\n  of: { m in m.w })(1)', [("{ m in m.w }", ('M(name: "a")',))]),
        ("let g = gradient(of: S.f), h = valueWithGradient { $0 }", [("S.f", ()), ("{ $0 }", ())]),
        ("for each in gradient { print(each) }\n// gradient(at: 1, of: f)", []),
        ("func gradient(at x: Double) {}\nfield.gradient(at: 1) { $0 }", []),
        ("@derivative(of: f) func d(_ x: Double) -> R { valueWithPullback(at: x, of: g) }", []),
    ],
)
def test_the_files_own_calls(text, found):
    assert [(call.function, call.arguments) for call in own_calls(Outline(text))] == found


def test_each_handed_function_comes_with_its_own_points(tmp_path):
    text = """func f(_ x: Double) -> Double { x }
func g(_ x: Double, _ y: Double) -> Double { x }
@differentiable(reverse) func helper(_ x: Double) -> Double { x }
print(gradient(at: 20, of: f), gradient(at: 1, 2, of: g), gradient(at: 30, of: f), gradient(at: 20, of: f))"""
    found = [(each.function.name, [point.shown for point in each.points]) for each in handed(tmp_path, text)]
    assert found == [("f", ["20", "30"]), ("g", ["1, 2"])]
    assert [each.function.name for each in handed(tmp_path, text, "1.0")] == ["f"]


def test_a_local_function_takes_along_only_what_it_needs(tmp_path):
    text = """func f(_ x: Double) -> Double { 0 }
enum Suite { static func test(_ unknown: Int) {
  let unused = unknown; var k = 2.0
  k += 1
  print(k)
  let start = 4.0
  do {
    @differentiable(reverse)
    func f(_ x: Double) -> Double { x * k }
    _ = gradient(at: start, of: f)
  }
  k = 0
} }"""
    [found] = handed(tmp_path, text)
    assert found.declarations.startswith("extension Suite {")
    assert [" ".join(line.split()) for line in found.declarations.splitlines()[2:-2]] == [
        "var k = 2.0",
        "k += 1",
        "@differentiable(reverse)",
        "func f(_ x: Double) -> Double { x * k }",
        "return f",
    ]
    assert found.points[0].expressions == ("{\nlet start = 4.0\nreturn start\n}()",)


def test_an_object_at_the_files_own_point_is_made_afresh(tmp_path):
    text = "final class C: Differentiable { var w = 1.0 }\nlet c = C()\nlet g = gradient(at: c) { $0.w }"
    assert handed(tmp_path, text)[0].points[0].expressions == ("{\nlet c = C()\nreturn c\n}()",)


def test_types_are_read_from_the_compilers_dump():
    type_ = "(S.I, [Float], @differentiable(reverse) (S.I, [Float]) -> P<A, B>) -> (S.I.TangentVector) -> Float"
    dump = f'(declref_expr type="{type_}" location=main.swift:5:31 range=[] decl="_Differentiation.(file).pullback'
    assert types_in_dump(dump) == {(5, 31): (["S.I", "[Float]"], "P<A, B>")}


def test_inactive_branches_are_blanked_in_place():
    text = "a\n#if X\nb\n  #if Y\nc\n  #endif\n#else\nd\n#endif\ne"
    active = only_branches(text, {0, 2, 4})
    assert (active.split(), len(active)) == (["a", "b", "e"], len(text))


@pytest.mark.parametrize("name", ["M.loss", "loss"])
def test_a_method_as_the_entry_makes_a_file_foreign(name):
    case = parse_any_case(f"""// entry: {name}
import _Differentiation
struct M: Differentiable {{
  var w: Double
  @differentiable(reverse) func loss(_ x: Double) -> Double {{ w * x }}
}}""")
    assert isinstance(case, ForeignCase)
    assert declared_function(case, Outline(case.source)).function.owner == "M"


@pytest.mark.parametrize(
    ("definition", "kind"),
    [(TRACKED_DEFINITIONS, TrackedType), ("struct Tracked<T>: Differentiable { var value: T }\n", StructType)],
)
def test_a_file_may_have_a_tracked_of_its_own(tmp_path, definition, kind):
    text = definition + "@differentiable(reverse) func f(_ x: Tracked<Double>) -> Double { x.value }"
    assert isinstance(entry_of(tmp_path, text).parameters[0].type, kind)


def test_a_nan_by_design_needs_arithmetic_that_can_make_one():
    poison = np.array([0xFFFFFDEAFFDEAD00], np.uint64).view(float)[0]
    assert is_computed_nan(np.array([np.nan, -np.nan, poison, 0.0])).tolist() == [True, True, False, False]
    texts = ["sqrt(x)", "1 / x", "x * y / 2", "@derivative(of: f) func d() { 0 / 0 }"]
    assert [has_singularities(Outline(text)) for text in texts] == [True, True, False, False]
