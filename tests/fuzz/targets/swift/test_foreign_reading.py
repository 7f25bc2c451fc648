"""These need no toolchain."""

import pytest

from fuzz.targets.swift.foreign.blind_spots import constant_by_design
from fuzz.targets.swift.foreign.outline import Outline
from fuzz.targets.swift.foreign.reading import read_entry
from fuzz.targets.swift.source_text import code_only, split_commas
from oracles.language.prelude import TRACKED_DEFINITIONS
from tests.fuzz.targets.swift.support import foreign


def entry_of(folder, text):
    case = foreign(folder, text)
    return read_entry(case, Outline(case.source)).entry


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
