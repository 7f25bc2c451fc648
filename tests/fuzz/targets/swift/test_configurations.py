"""Forward mode, two modules, and files whose derivatives someone wrote."""

from dataclasses import replace

import pytest

from fuzz.checking_files import check_case
from oracles.language.casefile import parse_case, read_case
from oracles.language.program import Accessor
from oracles.numeric import evaluate
from oracles.scenarios import MIXED, Contract, plan
from oracles.verdicts import Verdict
from tests.fuzz.targets.swift.support import CORPUS, IMPORT, case_of, run_reproducer, square_with

PAIR = """struct S: Differentiable { var a: Double; var b: Double }
func g(_ s: S, _ y: Double) -> S { S(a: s.a * y, b: s.b + y) }
@differentiable(reverse) func f(_ s: S, _ y: Double) -> S { g(S(a: s.b, b: s.a), y * y) }
"""


@pytest.mark.parametrize("configuration", ["forward", "two-modules"])
def test_a_right_program_passes_and_so_does_its_stand_alone_form(swift, tmp_path, configuration):
    case, target = case_of(PAIR, "S(a: 1.5, b: 2.0), 3.0"), swift(configuration)
    assert check_case(case, [target])[0].verdict is Verdict.PASS
    steps = plan(1, Contract(forward=configuration == "forward"))
    last = max(at for at, step in enumerate(steps) if step.seed == MIXED)
    files = target.reproducer(case, Verdict.WRONG_GRADIENT, last, evaluate(case).expectation)
    assert ("valueWithDifferential" in files["reproducer.swift"]) == (configuration == "forward")
    assert ("Library.swift" in files) == (configuration == "two-modules")
    ended, built = run_reproducer(files, tmp_path)
    assert built and not ended.returncode and "seen gradient" in ended.stdout


@pytest.mark.parametrize("call", ["Double.minimum(x, 1)", "fmod(x, 0.3)"])
def test_a_library_function_without_a_differential_is_no_finding(swift, call):
    case = case_of(f"import Foundation\n@differentiable(reverse) func f(_ x: Double) -> Double {{ {call} }}", "0.5")
    assert check_case(case, [swift("forward")])[0].verdict in (Verdict.UNSUPPORTED, Verdict.PASS)


def test_the_oracle_judges_a_fault_in_a_hand_written_derivative_that_is_right(swift):
    [result] = check_case(read_case(CORPUS / "faults" / "custom-derivative-mutating-order.swift"), [swift()])
    assert (result.verdict, result.oracle) == (Verdict.WRONG_GRADIENT, "dual numbers")


def test_a_hand_written_derivative_that_only_rounds_worse_is_no_finding(swift):
    text = square_with("return (x * x, { $0 * ((2 * x + 16) - 16) })").replace(
        "@inline(never) @_optimize(none)", ""
    )
    [result] = check_case(parse_case(f"// at: 0.1234567\n{IMPORT}{text}"), [swift()])
    assert (result.verdict, result.oracle) == (Verdict.PASS, "differences")


def test_swiftc_accepts_the_derivative_of_a_subscript_s_setter(swift):
    text = """struct S: Differentiable { var a: Double
      subscript(i: Int) -> Double { get { a } set { a = newValue } } }
    @differentiable(reverse) func f(_ x: Double) -> Double { var s = S(a: 0); s[0] = x; return s.a }"""
    program = case_of(text, "0.5").program
    functions = tuple(replace(each, custom_derivative=each.accessor is Accessor.SET) for each in program.functions)
    case = replace(case_of(text, "0.5"), program=replace(program, functions=functions), source=None)
    assert check_case(case, [swift()], confirm=False)[0].verdict in (Verdict.PASS, Verdict.WRONG_GRADIENT)


@pytest.mark.parametrize("configuration", ["Onone", "two-modules"])
def test_a_call_on_an_existential_is_read_printed_and_judged(swift, configuration):
    body = "var a = x; for i in -1..<2 { a = anyScale(i).times(a) + x }; return a"
    case = replace(
        case_of(f"@differentiable(reverse) func f(_ x: Double) -> Double {{ {body} }}", "0.5"), source=None
    )
    [result] = check_case(case, [swift(configuration)])
    assert (result.verdict, list(result.judgement.gradient)) == (Verdict.PASS, [0.15625])
