import pytest

from fuzz.checking import check_batch
from fuzz.checking_files import check_case
from fuzz.compiler.autodiff import spills
from fuzz.compiler.codegen.module import write_module
from fuzz.compiler.pipeline import CONFIGURATIONS
from oracles.language.casefile import read_case
from oracles.verdicts import Verdict
from tests.fuzz.compiler.programs import WRITTEN, compiled, generated, result_of


@pytest.mark.parametrize("path", WRITTEN, ids=lambda path: path.stem)
def test_a_written_case_passes_in_every_configuration(path, targets):
    results = check_case(read_case(path), list(targets.values()))
    assert {result.target: result.verdict for result in results if result.verdict is not Verdict.PASS} == {}


@pytest.mark.parametrize("configuration", CONFIGURATIONS)
def test_generated_programs_give_no_finding_and_make_the_passes_fire(configuration, targets):
    results = [each for (each,) in check_batch(generated(31, 16), [targets[configuration]])]
    assert [each.judgement.explanation for each in results if each.is_finding] == []
    assert sum(each.verdict is Verdict.PASS for each in results) >= 15
    fired = {name for each in results for name in each.fired}
    assert fired == set(CONFIGURATIONS[configuration].passes), (
        "a pass that the generator never reaches goes untested"
    )


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("return abs(x)", "abs is not differentiable"),
        ("var a = [1.0]; a[0] = x; return a[0]", "writing an array's element"),
        ("let f: @differentiable(reverse) (Double) -> Double = { $0 * x }; return f(x)", "a closure captures"),
    ],
)
def test_a_derivative_that_cannot_be_made_is_refused_by_line(body, reason, targets):
    result = result_of(f"// at: 1.5\nENTRY(_ x: Double) -> Double {{\n{body}\n}}", targets["Onone"])
    assert result.verdict is Verdict.REJECTED
    assert f"line 3: {reason}" in result.judgement.explanation


def test_recursion_at_ever_larger_types_is_unsupported(targets):
    source = """
    func nest<T: Differentiable>(_ v: T, _ n: Int) -> T { n == 0 ? v : nest([v], n - 1)[0] }
    ENTRY(_ x: Double) -> Double { nest(x, 2) }"""
    assert result_of(source, targets["Onone"]).verdict is Verdict.UNSUPPORTED


@pytest.mark.parametrize("configuration", CONFIGURATIONS)
def test_generated_programs_give_no_finding_when_every_function_spills(configuration, targets, monkeypatch):
    monkeypatch.setattr(spills, "MOST_CARRIED_WITHOUT_SPILLS", 0)
    monkeypatch.setattr(spills, "MOST_CARRIED_BY_AN_EDGE", 2)
    results = [each for (each,) in check_batch(generated(32, 8), [targets[configuration]])]
    assert [each.judgement.explanation for each in results if each.is_finding] == []


def test_the_derivative_of_many_early_returns_grows_with_their_number():
    def size(returns):
        body = "".join(f"a = sin(a) * x\nif a > {n}.5 {{ return a }}\n" for n in range(returns))
        module = compiled(f"ENTRY(_ x: Double) -> Double {{\nvar a = x\n{body}return a\n}}")
        return len(write_module(module).llvm)

    assert size(200) < 2.3 * size(100)
