import math
import signal
from dataclasses import replace

import pytest

from fuzz.checking import Subject, check_batch
from fuzz.targets.swift import glue, library, platforms
from fuzz.targets.swift.compiler import Compiler
from fuzz.targets.watching.workspace import Exit
from oracles.language.casefile import parse_case, read_case
from oracles.numeric import evaluate
from oracles.observation import Ending
from oracles.verdicts import Verdict
from tests.fuzz.targets.swift.support import CORPUS, IMPORT, case_of, judged

PRODUCT = "@differentiable(reverse) func f(_ x: Double, _ y: Double) -> Double { x * y * FACTOR }"

WIDE = """
struct S: Differentiable { var a: Float; @noDerivative var n: Int; var b: [Double]; var t: Tracked<Double> }
func f(
  _ x: Double, at t: (u: Double, n: Int, w: Float), _ s: inout S, _ flag: Bool, _ unused: [[Double]], _ all: [S]
) -> (Double, [Double]) {
  s.a = s.a * t.w * Float(s.n + withoutDerivative(at: t.n))
  s.t = s.t * all[1].t
  if flag { return (x * x, [t.u * x, s.b[1], all[0].b[0]]) }
  return (x, [t.u])
}"""
S = "S(a: 0.5, n: 2, b: [1.5, 2.5], t: Tracked<Double>(3.0))"


def product(factor):
    return case_of(PRODUCT.replace("FACTOR", str(factor)), "2.0, 3.0")


def fault(name):
    return replace(read_case(CORPUS / "faults" / f"{name}.swift"), source=None)


@pytest.fixture
def compilations(monkeypatch):
    texts = []
    compile_ = Compiler.compile

    def counting(self, workspace, text, **options):
        texts.append(text)
        return compile_(self, workspace, text, **options)

    monkeypatch.setattr(Compiler, "compile", counting)
    return texts


@pytest.fixture
def fresh(swift):
    """A target whose batch size no other test has changed."""
    return type(swift())("Onone", swift().options)


def test_programs_with_the_same_names_share_one_compiler_call(fresh, compilations):
    cases = [product(factor) for factor in (1, 2, 3, 4)]
    gradients = [judged(*pair, fresh).gradient for pair in zip(cases, fresh.observe(cases), strict=True)]
    assert gradients == [(3, 2), (6, 4), (9, 6), (12, 8)]
    assert len(compilations) == 1


def test_a_crash_that_names_its_function_costs_one_more_call(fresh, compilations):
    cases = [product(1), fault("noderivative-field-before-active"), product(2), product(3)]
    seen = fresh.observe(cases)
    assert [judged(*pair, fresh).verdict for pair in zip(cases, seen, strict=True)] == [
        "pass",
        "compiler-crash",
        "pass",
        "pass",
    ]
    assert len(compilations) == 2
    assert seen[1].signature.startswith("Differentiation, generating pullback: ")
    assert "gsq" not in seen[1].message


def test_a_crash_is_confirmed_with_one_call(fresh, compilations):
    case = fault("noderivative-field-before-active")
    [[result]] = check_batch([Subject(case, evaluate(case).expectation)], [fresh])
    assert (result.verdict, result.confirmation, len(compilations)) == ("compiler-crash", "confirmed", 2)


def test_failures_cost_the_others_nothing(fresh, monkeypatch):
    monkeypatch.setattr(library, "STEP_CPU_SECONDS", 1)
    endless = case_of(
        "func f(_ x: Double) -> Double { var y = x; while y > 0 { y = y * 1 }; return y }\n// entry: f", "1.0"
    )
    refused = case_of("@differentiable(reverse) func f(_ x: Double) -> Double { abs(x) }", "1.0")
    cases = [fault("append-zero-tangent"), endless, product(1), refused, product(2)]
    seen = fresh.observe(cases)
    assert [each.ending for each in seen] == [
        Ending.CRASHED,
        Ending.TIMED_OUT,
        Ending.FINISHED,
        Ending.REJECTED,
        Ending.FINISHED,
    ]
    assert seen[1].outputs == []
    assert seen[3].signature.startswith("expression is not differentiable (")
    assert judged(cases[4], seen[4], fresh).gradient == (6, 4)


def test_the_batch_size_follows_the_failure_rate(fresh):
    first = fresh.batch_size
    fresh.observe([fault("noderivative-field-before-active")] * 4)
    after_crashes = fresh.batch_size
    fresh.observe([product(1)] * 12)
    assert first > after_crashes < fresh.batch_size


def test_a_name_that_a_batch_cannot_change_is_compiled_alone(fresh):
    text = """func count(_ x: Double) -> Double { x * x }
@differentiable(reverse) func f(_ x: Double) -> Double { count(x) * Double([1, 2].count) }"""
    cases = [case_of(text, "3.0"), product(1)]
    assert judged(cases[0], fresh.observe(cases)[0], fresh).gradient == (12,)


def test_a_case_with_its_own_text_is_compiled_from_that(fresh, compilations):
    text = "// at: 2.0, 3.0\n" + IMPORT + PRODUCT.replace("FACTOR", "/* as typed */ 1")
    assert fresh.observe([parse_case(text)])[0].ending is Ending.FINISHED
    assert compilations[0].startswith(text)


@pytest.mark.parametrize("configuration", ["Onone", "O", "O-g", "Onone-verify"])
def test_an_entry_may_have_any_signature(swift, configuration):
    points = [f"0.5, (1.5, 1, 2.0), {S}, {flag}, [[1.0], []], [{S}, {S}]" for flag in ("true", "false")]
    case = case_of(f"{WIDE}\n// entry: f", *points)
    target = swift(configuration)
    seen = judged(case, target.observe([case])[0], target)
    assert seen.verdict == "pass", seen.explanation
    assert len(seen.gradient) == 16


def test_a_long_loop_overflows_the_trace_and_still_passes(swift):
    text = """@differentiable(reverse) func f(_ x: Double) -> Double {
  var y = x
  for _ in 0..<20000 { y = y * 0.5 + x }
  return y
}"""
    case = case_of(text, "1.5")
    observation = swift().observe_alone(case)
    assert judged(case, observation, swift()).verdict == "pass"
    assert observation.trace is None or observation.trace.overflowed


def test_where_the_heap_cannot_be_watched_numbers_are_still_judged(fresh, monkeypatch, tmp_path):
    monkeypatch.setattr(platforms, "heap_source", lambda sanitized: "heap_unwatched.c")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    seen = judged(product(1), fresh.observe_alone(product(1)), fresh)
    assert (seen.gradient, seen.memory_judged) == ((3, 2), False)
    assert [entry.name[:13] for entry in (tmp_path / "gradsmith").iterdir()] == ["swift-driver-"]


def test_a_failure_of_the_glue_alone_is_not_the_programs(fresh, monkeypatch):
    monkeypatch.setattr(glue, "glue", lambda *_: "let broken: Int = nothing\n")
    assert [each.ending for each in fresh.observe([product(1), product(2)])] == [Ending.UNSUPPORTED] * 2


def test_an_operator_on_a_shared_type_does_not_reach_the_rest_of_the_batch(swift):
    entry = "@differentiable(reverse) func f(_ x: Double) -> [Double] { let a = [x]; return a + a }"
    own = "func + (a: [Double], b: [Double]) -> [Double] { a }\n"
    cases = [replace(case_of(text, "0.5"), source=None) for text in (entry, own + entry)]
    results = check_batch([Subject(each, evaluate(each).expectation) for each in cases], [swift()], confirm=False)
    assert next(results)[0].verdict is Verdict.PASS


def test_a_batch_that_is_stopped_early_is_no_timeout(fresh, monkeypatch):
    compile_, limits = Compiler.compile, []

    def stopped_if_hurried(self, workspace, text, most_seconds=math.inf, **options):
        limits.append(most_seconds)
        return compile_(self, workspace, text, **options) if most_seconds == math.inf else Exit(-signal.SIGXCPU, "")

    monkeypatch.setattr(Compiler, "compile", stopped_if_hurried)
    endings = [fresh.observe([product(factor)])[0].ending for factor in (1, 2)]
    assert endings == [Ending.FINISHED] * 2
    assert [each == math.inf for each in limits] == [True, False, True]
