"""Everyday Swift means here what it means to swiftc."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from oracles.language.casefile import format_case, parse_case, read_case
from oracles.language.prelude import DIFFERENTIATION_IMPORT, TRACKED_DEFINITIONS
from oracles.numeric import evaluate

HERE = Path(__file__).parent
TOUR = sorted((HERE.parents[2] / "corpus" / "tour").glob("*.swift"))
# What f(1.5, -0.5) prints when swiftc compiles the file.
VALUES = {
    "closures": 28.9375,
    "errors": 24.243661861119406,
    "generics": 7.606530659712633,
    "layout": 24.8125,
    "library": 9.47875,
    "members": 2.8203125,
    "switches": -0.375,
    "literals": 104447.48476566286,
    "loops": 40.37393638413341,
    "optionals": 111.625,
    "tracked": -0.10583877563476562,
    "types": 163.40789844087914,
}
needs_swift = pytest.mark.skipif(not shutil.which("swiftc"), reason="needs swiftc")


def everyday(name):
    return read_case(HERE / "everyday" / f"{name}.swift")


def run_swift(text, folder, *flags):
    (folder / "main.swift").write_text(text, encoding="utf-8")
    subprocess.run(["swiftc", "-suppress-warnings", *flags, "main.swift", "-o", "main"], cwd=folder, check=True)
    output = subprocess.run([folder / "main"], capture_output=True, text=True, check=True).stdout
    return [float(number) for number in output.split()]


@pytest.mark.parametrize("name", VALUES)
def test_the_tree_computes_what_swift_does(name):
    (value,) = evaluate(everyday(name)).expectation.points[0].values
    assert value == pytest.approx(VALUES[name], rel=1e-12)


@needs_swift
@pytest.mark.parametrize("name", VALUES)
def test_swiftc_agrees_on_the_source_and_on_its_printed_form(name, tmp_path):
    case = everyday(name)
    for text in (case.source, format_case(case)):
        assert run_swift(text + "print(f(1.5, -0.5))\n", tmp_path) == [pytest.approx(VALUES[name], rel=1e-12)]


@pytest.mark.parametrize("name", VALUES)
def test_printed_text_is_a_fixed_point(name):
    printed = format_case(everyday(name))
    assert format_case(parse_case(printed)) == printed


@pytest.mark.parametrize("path", TOUR, ids=lambda path: path.stem)
def test_the_tour_survives_printing(path):
    case = read_case(path)
    again = parse_case(format_case(case))
    assert (again.program, again.points, again.header) == (case.program, case.points, case.header)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "  \n\n"),
        lambda text: text.replace("  ", "\t").rstrip(),
        lambda text: "#!/usr/bin/env swift\n/* Copyright\n * at: no one */\n// Issue: none known\n" + text,
        lambda text: re.sub(r"// (\w+): ", r"//\1:", text),
    ],
)
def test_how_a_file_is_saved_does_not_matter(resave, tmp_path):
    clean = read_case(TOUR[0])
    (tmp_path / "case.swift").write_bytes(resave(clean.source).encode())
    case = read_case(tmp_path / "case.swift")
    assert (case.program, case.points, case.header.gradient) == (clean.program, clean.points, clean.header.gradient)


TRACKED_AGAINST_PLAIN = """
protocol Ring: Differentiable { @differentiable(reverse) static func * (a: Self, b: Self) -> Self }
extension Tracked: Ring {}
extension Double: Ring {}
func square<T: Ring>(_ v: T) -> T { v * v }
func boxed(_ x: Double, _ y: Tracked<Double>) -> Double {
  var a = Tracked(x); a += y; a *= y; a -= Tracked(1.0); a /= y
  if a >= y { a = -a }
  return (square(a) / (y - a) + a).value + Double((Tracked(Float(x)) * Tracked(Float(x))).value)
}
func plain(_ x: Double, _ y: Double) -> Double {
  var a = x; a += y; a *= y; a -= 1.0; a /= y
  if a >= y { a = -a }
  return square(a) / (y - a) + a + x * x
}
@inline(never) func run() {
  let (value, slope) = valueWithGradient(at: 1.5, Tracked(2.0), of: boxed)
  let (expected, expectedSlope) = valueWithGradient(at: 1.5, 2.0, of: plain)
  print(value, slope.0, slope.1.value, expected, expectedSlope.0, expectedSlope.1)
}
run()
print(Count.made, Count.freed)
"""


@needs_swift
@pytest.mark.parametrize("level", ["-Onone", "-O"])
def test_tracked_has_the_right_derivatives_and_does_not_leak(level, tmp_path):
    counted = TRACKED_DEFINITIONS.replace(
        "self.value = value }", "self.value = value; Count.made += 1 }; deinit { Count.freed += 1 }"
    )
    counter = "enum Count { static var made = 0, freed = 0 }\n"
    *numbers, made, freed = run_swift(
        DIFFERENTIATION_IMPORT + counter + counted + TRACKED_AGAINST_PLAIN, tmp_path, level
    )
    assert numbers[:3] == pytest.approx(numbers[3:], rel=1e-12)
    assert made == freed > 0
