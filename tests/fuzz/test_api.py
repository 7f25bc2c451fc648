import pickle
import statistics

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import FailedHealthCheck, Unsatisfiable

from fuzz import api
from fuzz.strategies import programs
from oracles.language.features import features_of
from oracles.language.walk import count_statements
from oracles.verdicts import Verdict
from tests.fuzz.fakes import FakeTarget

SINE = api.parse_case("@differentiable(reverse)\nfunc f(_ x: Double) -> Double { return sin(x) }")
SEEDED = settings(deadline=None, derandomize=True, phases=[Phase.generate, Phase.shrink])


@settings(SEEDED, max_examples=20)
@given(programs())
def test_the_built_in_compiler_has_the_property(program):
    assert [result.verdict for result in api.check(program)] == ["pass", "pass"]


def test_programs_are_as_rich_as_a_campaigns_and_keep_to_their_features():
    drawn = []
    settings(SEEDED, suppress_health_check=[HealthCheck.too_slow])(
        given(programs(without=["for"]))(lambda case: drawn.append(case))
    )()
    features = [features_of(case.program) for case in drawn]
    assert statistics.median(count_statements(case.program) for case in drawn) >= 25
    assert statistics.median(map(len, features)) >= 8
    assert "for" not in frozenset().union(*features)


def test_a_planted_fault_shrinks_to_a_small_program_shown_as_swift():
    @SEEDED
    @given(programs(features=["maths"]))
    def has_right_gradients(program):
        api.check(program, faults=["imprecise-rule"])

    with pytest.raises(api.WrongGradientError) as caught:
        has_right_gradients()
    shown = api.parse_case("\n".join(caught.value.__notes__).split('"""')[1])
    assert count_statements(shown.program) <= 4
    with pytest.raises(api.WrongGradientError):
        api.check(shown, faults=["imprecise-rule"])


def test_each_verdict_has_an_exception_of_its_own():
    kinds = {verdict: api._ERRORS[verdict] for verdict in Verdict if verdict is not Verdict.PASS}
    assert len(set(kinds.values())) == len(kinds)
    for verdict, kind in kinds.items():
        assert issubclass(kind, api.FindingError) == verdict.is_finding
        assert kind.__name__ in api.__all__


def test_an_exception_carries_its_result():
    with pytest.raises(api.CompilerCrashError, match="fake:crash: compiler-crash") as caught:
        api.check(SINE, FakeTarget("crash"))
    assert pickle.loads(pickle.dumps(caught.value)).result.verdict == "compiler-crash"


def test_a_compiler_that_refuses_everything_does_not_pass():
    with pytest.raises(api.RejectedError):
        api.check(SINE, FakeTarget("rejected"))
    with pytest.raises((FailedHealthCheck, Unsatisfiable)):
        SEEDED(given(programs())(lambda program: api.check(program, FakeTarget("rejected"))))()


def test_bad_arguments_say_what_to_change():
    with pytest.raises(api.InputError, match="did you mean 'for'"):
        programs(without=["fro"])
    with pytest.raises(api.InputError, match="choose from"):
        api.check(SINE, ["natvie"])
    with pytest.raises(api.InputError, match="parse_case"):
        api.check("func f() {}")


def test_known_faults_are_steered_round_and_are_no_finding():
    @settings(
        max_examples=15, deadline=None, database=None, derandomize=True, suppress_health_check=list(HealthCheck)
    )
    @given(programs(known="shipped", faults="imprecise-rule", features=["maths"]))
    def never_fails(program):
        api.check(program, faults="imprecise-rule")

    never_fails()
    case = api.parse_case("@differentiable(reverse) func f(_ x: Double) -> Double { x * sin(x * x) }")
    with pytest.raises(api.KnownFaultError):
        api.check(case, faults="imprecise-rule", known="shipped")
