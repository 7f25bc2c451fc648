import re
from dataclasses import replace
from itertools import cycle

from fuzz.checking import Confirmation
from fuzz.checking_files import check_case
from fuzz.reduce import Budget, Listener
from fuzz.reduce.candidates import gate
from fuzz.targets.base import TargetOptions
from fuzz.targets.native.target import NativeTarget
from fuzz.triage import owners
from fuzz.triage.causes import Study
from fuzz.triage.discovery import cores_of
from fuzz.triage.experiments import cures, experiments
from fuzz.triage.investigation import Attributed, Investigation, Learned
from fuzz.triage.known import known_among
from fuzz.triage.recognition import recognize
from fuzz.triage.symptoms import symptoms_of
from oracles.language.printer import print_declarations
from oracles.numeric import DEFAULT_BUDGET
from oracles.verdicts import Verdict
from tests.fuzz.compiler.programs import case_of
from tests.fuzz.fakes import ScriptedTarget, crash, right, wrong
from tests.fuzz.reduce.planted import crash_in, failing_on

LOOP = "var a = x; repeat { a += x } while a < 3"


def case_with(body, *comments):
    return case_of(
        "".join(f"// {each}\n" for each in ("at: 0.5", *comments)) + f"ENTRY(_ x: Double) -> Double {{ {body} }}"
    )


def known(body, *triggers):
    case = case_with(body, "expect: fake:right compiler-crash", *(f"trigger: {each}" for each in triggers))
    return known_among([case], ["fake:right"], TargetOptions())


def recognized(body, behaviour, causes):
    target, case = ScriptedTarget(behaviour), case_with(body)
    return recognize(case, check_case(case, [target])[0], target, causes)


def titles(recognition):
    return [each.case.header.description[0] for each in recognition.new]


def test_a_known_cause_does_not_hide_a_new_one_in_the_same_program(fakes):
    causes = known(f"{LOOP}; return a", "a `repeat` loop")
    behaviour = failing_on(repeat=crash, tanh=crash)
    assert recognized(f"{LOOP}; return cos(a)", behaviour, causes).known == (causes[0].id,)
    recognition = recognized(f"{LOOP}; return tanh(a)", behaviour, causes)
    assert (recognition.known, titles(recognition)) == ((), ["compiler crash: a use of `tanh`"])


def test_another_signature_is_the_same_cause_if_the_known_trigger_accounts_for_it(fakes):
    def behaviour(case):
        text = print_declarations(case.program)
        return crash_in(str(len(text)))(case) if "repeat" in text else right(case)

    assert recognized(f"{LOOP}; return cos(a)", behaviour, known(f"{LOOP}; return a", "a `repeat` loop")).known


def test_a_trigger_that_is_too_narrow_or_missing_is_widened_and_nothing_is_new(fakes):
    for triggers in (["a `repeat` loop; holds a use of `*`"], []):
        causes = known("var a = x; repeat { a *= 2 } while a < 3; return a", *triggers)
        recognition = recognized(f"{LOOP}; return a", failing_on(repeat=crash), causes)
        assert recognition.known == (causes[0].id,)
        assert recognition.causes[0].is_held_by(case_with(f"{LOOP}; return a"))


def test_a_narrower_fault_under_a_known_trigger_gives_itself_away_by_its_symptom(fakes):
    def behaviour(case):
        text = print_declarations(case.program)
        return (
            right(case) if "if" not in re.findall(r"\w+", text) else crash(case) if "tanh" in text else wrong(case)
        )

    causes = known("if x > 0 { return x }; return 1", "an `if`")
    recognition = recognized("if x > 0 { return tanh(x) }; return 1", behaviour, causes)
    assert [title.partition(":")[0] for title in titles(recognition)] == ["compiler crash"]


def test_a_known_fault_that_is_fixed_explains_nothing(fakes):
    causes = known("return cos(x)", "a maths function")
    assert titles(recognized("return tanh(x)", failing_on(tanh=crash), causes)) == [
        "compiler crash: a use of `tanh`"
    ]


def test_the_pass_that_a_fault_needs_is_blamed():
    case = case_with("let a = [x] + [x]; return a[1]")
    with NativeTarget("O", TargetOptions(faults=("size-hint-in-bytes",))) as target:
        steps = Investigation([target], [], Budget(), Listener()).run(case, check_case(case, [target]))
        assert next(each for each in steps if isinstance(each, Learned)).discovery.blamed == "lower-allocations"


def test_a_cut_that_makes_a_loop_endless_is_given_up_soon(fakes, monkeypatch):
    monkeypatch.setattr(owners, "LARGE_BUDGET", None)
    causes = known("var a = x; while a < 3 { a += 1 }; return a", "a write; is in a loop")
    body = "var a = x; while a < 3 { a += 2 }; return a"
    assert recognized(body, failing_on(**{"while": crash}), causes).known == (causes[0].id,)


def test_a_cause_with_shapes_enough_takes_further_failures_of_its_pass_unreduced(monkeypatch):
    monkeypatch.setattr("fuzz.triage.causes.ENOUGH_SHAPES", 1)
    first, second = case_with("let a = [x] + [x]; return a[1]"), case_with("return ([x, 1] + [sin(x)])[2]")
    with NativeTarget("O", TargetOptions(faults=("size-hint-in-bytes",))) as target:
        steps = Investigation([target], [], Budget(), Listener()).run(first, check_case(first, [target]))
        cause = replace(next(steps).discovery.cause, triggers=())
        steps = Investigation([target], [cause], Budget(), Listener()).run(second, check_case(second, [target]))
        assert list(steps) == [Attributed(cause.id)]


def test_one_leak_that_two_constructs_are_lowered_to_is_one_cause():
    bodies = ("return [Tracked(x)][0].value", "let a: Tracked<Double>? = Tracked(x); return a!.value")
    with NativeTarget("Onone", TargetOptions(faults=("array-literal-leak",))) as target:
        found = Investigation([target], [], Budget(), Listener())
        for case in map(case_with, bodies):
            assert list(found.run(case, check_case(case, [target])))
            found = Investigation([target], list(found.causes.values()), Budget(), Listener())
    [cause] = found.causes.values()
    assert cause.study.complaints == {"a value is never consumed in a pullback"}


def test_a_crash_that_needs_its_batch_goes_to_the_known_case_with_its_signature(fakes):
    causes, case = known(f"{LOOP}; return a", "a `repeat` loop"), case_with("return x")
    failure = replace(check_case(case, [ScriptedTarget(crash)])[0], confirmation=Confirmation.IN_BATCH)

    def explained(behaviour):
        asked = Investigation([ScriptedTarget(failing_on(repeat=behaviour))], causes, Budget(), Listener())
        return list(asked.run(case, [failure])), asked.is_complete

    assert explained(crash) == ([Attributed(causes[0].id)], True)
    assert explained(lambda each: replace(crash(each), signature="elsewhere")) == ([], False)


def test_a_cause_may_show_in_another_way_on_another_configuration(fakes):
    causes, case = known(f"{LOOP}; return a", "a `repeat` loop"), case_with(f"{LOOP}; return cos(a)")
    targets = [ScriptedTarget(failing_on(repeat=wrong)), ScriptedTarget(failing_on(repeat=crash))]
    targets[1].configuration = "narrow"
    failures = check_case(case, targets)
    seen = replace(
        causes[0],
        spared=frozenset(),
        symptoms=symptoms_of(failures[:1]),
        study=Study(*symptoms_of(failures[:1]), frozenset(), None, ()),
    )
    asked = Investigation(targets, [seen], Budget(candidates=0), Listener())
    assert (list(asked.run(case, failures)), asked.is_complete) == ([Attributed(seen.id)], True)


def test_a_known_case_that_also_holds_another_fault_does_not_explain_that(fakes):
    causes = known(f"{LOOP}; return tanh(a)", "a `repeat` loop")
    recognition = recognized("return tanh(x)", failing_on(tanh=wrong), causes)
    assert (recognition.known, titles(recognition)) == ((), ["wrong gradient: a use of `tanh`"])


def test_an_experiment_shows_that_an_operand_must_be_constant_and_is_no_cure(fakes):
    def behaviour(case):
        return wrong(case) if re.search(r"fma\(\d", print_declarations(case.program)) else right(case)

    case, target = case_with("return fma(0.5, x, 1.0)"), ScriptedTarget(behaviour)
    tried = experiments(gate(case, DEFAULT_BUDGET), check_case(case, [target])[0], target)
    [passing] = [each for each in tried if "fma(x, x, 1.0)" in print_declarations(each.case.program)]
    assert not passing.failed and passing not in cures(tried)


def test_a_failure_that_comes_and_goes_has_no_cure(fakes):
    def cures_where(loop_behaviour):
        case, target = case_with(f"{LOOP}; return a"), ScriptedTarget(failing_on(repeat=loop_behaviour))
        [failure] = check_case(case, [ScriptedTarget(crash)])
        return cures(experiments(gate(case, DEFAULT_BUDGET), failure, target))

    turns = cycle([crash, right])
    assert cures_where(crash)
    assert not cures_where(lambda case: next(turns)(case))


def test_an_audit_finds_a_fault_under_a_wide_trigger_and_makes_nothing_new_of_a_variant(fakes):
    def behaviour(case):
        words = set(re.findall(r"\w+", print_declarations(case.program)))
        return wrong(case) if "if" in words and words & {"tanh", "repeat"} else right(case)

    def audit(body, *, doubted):
        causes, case = known("if true { return tanh(x) }; return 0", "an `if`"), case_with(body)
        target = ScriptedTarget(behaviour)
        asked = Investigation([target], causes, Budget(), Listener(), [causes[0].id] * doubted)
        steps = list(asked.run(case, check_case(case, [target])))
        return [each.twin_id is None for each in steps if isinstance(each, Learned)]

    hidden = f"if x > 0 {{ {LOOP}; return a }}; return 1"
    assert audit(hidden, doubted=False) == []
    assert audit(hidden, doubted=True) == [True]
    assert audit("var a = x; if x < 2 { a = cos(tanh(a)) }; return a", doubted=True) == [False]


def test_only_the_likest_known_cases_are_studied_for_a_new_finding(fakes, monkeypatch):
    monkeypatch.setattr("fuzz.triage.casebook.MOST_STUDIED", 1)
    bodies = {"a `repeat` loop": f"{LOOP}; return a", "a use of `cos`": "return cos(x)"}
    causes = [replace(known(body, trigger)[0], id=trigger) for trigger, body in bodies.items()]
    found = recognized("return tanh(x)", failing_on(repeat=crash, cos=crash, tanh=crash), causes)
    assert [each.id for each in found.causes if each.study] == ["a use of `cos`"]


def test_experiments_stop_when_their_time_is_up(fakes, monkeypatch):
    case, target = case_with(f"{LOOP}; return cos(a) * 2"), ScriptedTarget(crash)
    arguments = gate(case, DEFAULT_BUDGET), check_case(case, [target])[0], target
    every = experiments(*arguments)
    monkeypatch.setattr("fuzz.triage.experiments.SECONDS_A_STEP", -1)
    assert len(experiments(*arguments)) == target.batch_size < len(every)


def test_leaks_on_one_way_out_are_one_whatever_is_worked_out_on_it(fakes):
    def cores(value, verdict):
        case = case_with(f"var a = x; for _ in 0..<2 {{ a = {value}; if a > 1 {{ break }} }}; return a")
        [result] = check_case(case, [ScriptedTarget(wrong)])
        return set(cores_of(case, replace(result, judgement=replace(result.judgement, verdict=verdict))))

    assert cores("sin(a)", Verdict.LEAK) & cores("a * x", Verdict.LEAK)
    assert not cores("sin(a)", Verdict.WRONG_GRADIENT) & cores("a * x", Verdict.WRONG_GRADIENT)


def test_a_failure_is_reduced_on_the_first_target_if_that_has_it_too(fakes):
    def reduced_on(*first_behaviours):
        first, second = ScriptedTarget(*first_behaviours), ScriptedTarget(failing_on(tanh=wrong))
        second.configuration = "narrow"
        case = case_with("tanh(x * x) + x")
        [step] = Investigation([first, second], [], Budget(), Listener()).run(case, check_case(case, [second]))
        return step.discovery.failures[0].target

    assert [reduced_on(each) for each in (failing_on(tanh=wrong), right)] == ["fake:right", "fake:narrow"]
    assert reduced_on(failing_on(tanh=wrong), right) == "fake:narrow"  # the first never fails alone


def test_a_known_cause_that_only_a_cure_brings_in_is_neither_credited_nor_reduced(fakes):
    def cause(name, body, *comments):
        case = case_with(body, "expect: fake:right compiler-crash", *comments)
        return replace(known_among([case], ["fake:right"], TargetOptions())[0], id=name)

    cure = "workaround: write the `repeat` loop with `while`"
    causes = [
        cause("repeat", f"{LOOP}; return a", "trigger: a `repeat` loop", cure),
        cause("while", "var a = x; while a < 3 { a += x }; return a", "trigger: a `while` loop"),
    ]
    target = ScriptedTarget(
        lambda case: crash(case) if "while" in print_declarations(case.program) else right(case)
    )
    case = case_with(f"{LOOP}; return cos(a)")
    steps = Investigation([target], causes, Budget(), Listener()).run(case, check_case(case, [target]))
    assert list(steps) == [Attributed("repeat")]


def test_suspects_are_told_apart_on_one_configuration_only(fakes):
    def behaviour(case):  # `cos` fails alone, and is harmless beside a loop
        text = print_declarations(case.program)
        return crash(case) if "repeat" in text or "return cos(x)" in text else right(case)

    first, second = ScriptedTarget(behaviour), ScriptedTarget(behaviour)
    second.configuration = "narrow"
    stated = [
        case_with(body, "expect: fake compiler-crash", f"trigger: {trigger}")
        for body, trigger in ((f"{LOOP}; return a", "a `repeat` loop"), ("return cos(x)", "a use of `cos`"))
    ]
    causes = known_among(stated, ["fake"], TargetOptions())
    case = case_with(f"{LOOP}; return cos(a) * x")
    steps = Investigation([first, second], causes, Budget(), Listener()).run(
        case, check_case(case, [first, second])
    )
    assert list(steps) == [Attributed(causes[0].id)]
    assert len(first.batches) == len(second.batches) + 2
