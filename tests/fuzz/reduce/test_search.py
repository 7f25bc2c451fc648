from dataclasses import replace

import pytest

from fuzz.campaign.programs import make_program
from fuzz.checking import Confirmation, check_batch
from fuzz.compiler.autodiff.number_rules import Partial
from fuzz.compiler.ir import ops
from fuzz.compiler.pipeline import Sabotage
from fuzz.generate.profile import Profile
from fuzz.reduce import Budget, Listener, Memory, reduce_case, search
from fuzz.targets.base import TargetOptions
from fuzz.targets.native.target import NativeTarget
from oracles.language.casefile import format_case
from oracles.language.printer import print_declarations
from oracles.language.validate import validate
from oracles.language.walk import count_statements
from oracles.numeric import evaluate
from tests.fuzz.fakes import ScriptedTarget, crash, in_turn, right, wrong
from tests.fuzz.reduce.planted import SOURCE, body, crash_in, failing_on, reduce_on, reduce_with


def test_two_programs_with_one_broken_rule_end_as_one_line_of_the_same_text():
    broken = Sabotage(rules={ops.NEG: (lambda r, x: Partial(),)})
    texts = []
    with NativeTarget("Onone", TargetOptions(), [broken]) as target:
        subjects = (make_program(1, index, Profile())[0] for index in range(100))
        while len(texts) < 2:
            [[result]] = check_batch([subject := next(subjects)], [target])
            if result.is_finding:
                reduction = reduce_case(subject.case, result, target)
                assert (body(reduction.case), reduction.result.verdict) == (["return -x"], "wrong-gradient")
                texts.append(format_case(reduction.case))
    assert texts[0] == texts[1]


def test_the_target_sees_only_valid_programs_with_a_meaning_and_each_once():
    seen = []

    def behave(case):
        validate(case.program)
        assert evaluate(case).expectation
        seen.append(format_case(case))
        return failing_on(tanh=wrong)(case)

    target = ScriptedTarget(behave, alone=failing_on(tanh=wrong))
    reduction = reduce_on(target)
    assert len(seen[1:]) == len(set(seen[1:])) == reduction.candidates  # the first is from before reduction
    assert max(target.batches) > 1
    assert count_statements(reduction.case.program) == 1
    assert (reduction.result.confirmation, reduction.finished) == (Confirmation.CONFIRMED, True)
    assert reduction.result.reproducer


def crash_after_errors(case):
    return replace(crash(case), message="main.swift:3:1: error: missing return\nassertion failed")


def wrong_original(case):
    observation = right(case)
    observation.outputs[0][0] = float("nan")
    return observation


def wrong_derivative_value(case):
    observation = right(case)
    observation.outputs[len(case.points)][0] = float("nan")
    return observation


@pytest.mark.parametrize(
    ("kept", "other"),
    [
        (wrong, crash),
        (crash_in("here"), crash_in("there")),
        (crash, crash_after_errors),
        (wrong_derivative_value, wrong_original),
    ],
)
def test_an_easier_failure_is_reported_once_and_not_followed(kept, other):
    strays = []
    listener = Listener(on_stray=lambda case, result: strays.append((case, result)))
    reduction = reduce_with(failing_on(tanh=kept, func=other), listener=listener)
    assert "tanh" in print_declarations(reduction.case.program)
    [(case, result)] = strays
    assert "tanh" not in print_declarations(case.program)
    assert result.confirmation is Confirmation.CONFIRMED


def test_dead_code_and_unused_functions_stay_if_the_failure_needs_them():
    source = SOURCE.replace("  return scaled", "  let unused = erf(first)\n  return scaled")
    assert "erf" in print_declarations(reduce_with(failing_on(erf=crash), source).case.program)
    source = f"{SOURCE}func spare(_ x: Double) -> Double {{ erf(x) }}\n"
    reduced = reduce_with(failing_on(erf=crash), source).case.program
    assert "erf" in print_declarations(reduced)
    assert count_statements(reduced) <= 2


def test_a_budget_ends_it_with_a_confirmed_case():
    sizes = []
    listener = Listener(on_smaller=lambda case, _: sizes.append(count_statements(case.program)))
    reduction = reduce_with(failing_on(tanh=crash), budget=Budget(candidates=3), listener=listener)
    assert (reduction.candidates, reduction.finished) == (3, False)
    assert count_statements(reduction.case.program) == sizes[-1] < 7


def test_a_case_that_fails_only_in_a_batch_is_not_the_result():
    target = ScriptedTarget(failing_on(tanh=crash, cos=crash, func=crash), alone=failing_on(tanh=crash))
    reduced = reduce_on(target).case.program
    assert "tanh" in print_declarations(reduced)
    assert count_statements(reduced) == 1


def test_a_failure_that_hides_in_batches_is_reduced_alone():
    case_fails = failing_on(tanh=crash)
    target = ScriptedTarget(lambda case: case_fails(case) if case.source else right(case), alone=case_fails)
    assert count_statements(reduce_on(target).case.program) == 1


def test_the_signatures_that_one_case_shows_are_one_faults():
    usual = failing_on(tanh=crash_in("usual"), func=crash_in("another fault"))
    target = ScriptedTarget(usual, alone=in_turn(crash_in("by chance"), usual))
    reduction = reduce_on(target)
    assert (count_statements(reduction.case.program), reduction.result.judgement.signature) == (1, "usual")
    assert len(target.batches) > 5


def test_a_failure_that_needs_the_files_own_text_gives_nothing():
    assert reduce_with(lambda case: crash(case) if case.source else right(case)) is None


def test_a_shared_memory_spares_a_second_reduction_its_compilations():
    memory = Memory()
    first, second = (reduce_with(failing_on(tanh=wrong), memory=memory) for _ in range(2))
    assert (second.case, second.candidates) == (first.case, 0)


def test_candidates_grow_with_the_logarithm_of_a_long_programs_length():
    lines = [f"  let v{n + 1} = {'erf' if n == 217 else 'sin'}(v{n})" for n in range(400)]
    source = "\n".join(["// at: 0.5", "@differentiable(reverse)", "func f(_ v0: Double) -> Double {", *lines])
    reduction = reduce_with(
        failing_on(erf=crash), f"import _Differentiation\nimport Glibc\n{source}\nreturn v400\n}}"
    )
    assert count_statements(reduction.case.program) == 1
    assert reduction.candidates < 100


def test_batches_may_double_any_number_of_times(monkeypatch):
    monkeypatch.setattr(search, "FIRST_ROOM", search.FIRST_ROOM * 2**1022)
    assert count_statements(reduce_on(ScriptedTarget(failing_on(tanh=wrong))).case.program) == 1
