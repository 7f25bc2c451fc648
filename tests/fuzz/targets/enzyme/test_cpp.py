"""The C++ means what the program does. Any C++ compiler can show that, so these tests need no Enzyme."""

import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from fuzz.campaign.programs import make_program
from fuzz.generate.profile import Profile
from fuzz.targets.enzyme.cpp.boundary import flatten
from fuzz.targets.enzyme.cpp.declarations import print_cpp
from fuzz.targets.enzyme.target import EnzymeTarget
from oracles.language.casefile import read_case
from oracles.language.features import STORAGES, features_of
from oracles.numeric import evaluate
from tests.fuzz.compiler.programs import WRITTEN, case_of

OWN = sorted((Path(__file__).parent / "cases").glob("*.swift"))


def module_for(cases):
    """Each case has a namespace. `main` prints a line of outputs for each point."""
    parts, calls = ['extern "C" int printf(const char *, ...);'], []
    for number, case in enumerate(cases):
        identity = "template <class T> T __enzyme_ignore_derivatives(T a) { return a; }"
        parts.append(f"namespace case{number} {{\n{identity}\n{print_cpp(case.program)}}}")
        for point, expected in zip(case.points, evaluate(case).expectation.points, strict=True):
            inputs, fixed = (", ".join(map(repr, map(float, [*each, 0]))) for each in flatten(point, case.program))
            count = len(expected.values)
            calls.append(
                f"{{ double i[] = {{{inputs}}}, f[] = {{{fixed}}}, o[{count} + 1]; case{number}::flat(i, f, o);"
                f' for (int n = 0; n < {count}; n++) printf("%.17g ", o[n]); printf("\\n"); }}'
            )
    return "\n".join((*parts, "int main() {", *calls, "}"))


def assert_right(cases, folder):
    if not shutil.which("c++"):
        pytest.skip("needs a C++ compiler named c++")
    (folder / "main.cpp").write_text(module_for(cases), encoding="utf-8")
    subprocess.run(["c++", "-std=c++17", "-w", "main.cpp", "-o", "main"], cwd=folder, check=True)
    lines = subprocess.run([folder / "main"], capture_output=True, text=True, check=True).stdout.splitlines()
    points = [(case, point) for case in cases for point in evaluate(case).expectation.points]
    for line, (case, point) in zip(lines, points, strict=True):
        errors = np.abs(np.array(line.split(), float) - point.values)
        assert point.doubt or (errors <= point.value_bounds).all(), print_cpp(case.program)


def test_written_cases_keep_their_values_under_every_storage(tmp_path):
    cases = [
        case for case in map(read_case, [*OWN, *WRITTEN]) if features_of(case.program) <= EnzymeTarget.features
    ]
    assert len(cases) > 10
    with_arrays = [case for case in cases if "array" in features_of(case.program)]
    cases += [
        replace(case, program=replace(case.program, storage=each)) for case in with_arrays for each in STORAGES
    ]
    assert_right(cases, tmp_path)


def test_generated_programs_keep_their_values(tmp_path):
    profile = Profile(EnzymeTarget.features - {"array-stack"})
    cases = [make_program(3, index, profile)[0].case for index in range(30)]
    assert {case.program.storage for case in cases} == {None, "array-in-place", "array-reallocated"}
    assert_right(cases, tmp_path)


def test_a_program_gets_only_the_definitions_that_it_names():
    assert print_cpp(case_of("ENTRY(_ x: Double) -> Double { x * x }").program).startswith("double entry_(")
    text = print_cpp(case_of("ENTRY(_ x: Double) -> Double { [x][0] }").program)
    assert "append" in text and "prepend" not in text and "Tracked" not in text
