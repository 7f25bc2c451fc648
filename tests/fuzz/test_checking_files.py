import pytest

from fuzz import checking_files
from fuzz.checking import Confirmation
from fuzz.checking_files import check_case
from fuzz.targets.base import ForeignRun
from oracles.language.case import ForeignCase, Header
from oracles.language.casefile import parse_case
from oracles.language.errors import OutsideSubsetError, SourceError
from oracles.numeric import evaluate
from oracles.observation import Ending, Observation
from oracles.verdicts import Verdict
from tests.fuzz.fakes import ScriptedTarget, wrong


def case_of(comments, body):
    header = "".join(f"// {line}\n" for line in comments)
    function = f"@differentiable(reverse)\nfunc f(_ x: Double, _ n: Int) -> Double {{\n{body}\n}}\n"
    return parse_case(f"{header}import _Differentiation\n{function}", "f.swift")


INDEXED = "let a = [x, x * x]\nreturn a[n] / (x - 1)"
SUM = "var y = 0.0\nfor _ in 0..<n { y += x }\nreturn y"


def test_points_at_which_the_source_fails_are_left_out_and_named():
    [result] = check_case(case_of(["at: 2, 0", "at: 2, 7", "at: 1, 0", "at: 3, 1"], INDEXED), [ScriptedTarget()])
    assert (result.verdict, result.judgement.gradient) == (Verdict.PASS, (-1.0,))
    assert "at point 2 (traps)" in result.notes[0]
    assert "at point 3 (not finite)" in result.notes[1]


def test_with_no_point_left_nothing_runs():
    target = ScriptedTarget()
    [result] = check_case(case_of(["at: 2, 7"], INDEXED), [target])
    assert (result.verdict, result.was_checked, target.batches) == (Verdict.INCONCLUSIVE, False, [])
    assert "traps" in result.notes[0]


def test_a_case_that_never_ends_runs_once_and_is_not_evaluated_again(monkeypatch):
    monkeypatch.delattr(checking_files, "LARGE_BUDGET")
    target = ScriptedTarget(lambda case: Observation(Ending.TIMED_OUT))
    [result] = check_case(case_of(["at: 2, 1"], "var y = x\nwhile n > 0 { y = -y }\nreturn y"), [target])
    assert (result.verdict, result.confirmation) == (Verdict.TIMEOUT, Confirmation.CONFIRMED)
    assert (target.batches, target.runs_alone) == ([1], 0)


def test_a_long_case_that_ends_has_its_numbers_judged(monkeypatch):
    monkeypatch.setattr(checking_files, "DEFAULT_BUDGET", 100)
    targets = [ScriptedTarget(), ScriptedTarget(wrong)]
    good, bad = check_case(case_of(["at: 0.5, 1000", "at: 1, 2"], SUM), targets)
    assert [(target.batches, target.runs_alone) for target in targets] == [([1], 0), ([1], 1)]
    assert (good.verdict, good.judgement.oracle_gradient, good.notes) == (Verdict.PASS, (1000.0,), ())
    assert bad.verdict is Verdict.WRONG_GRADIENT


def test_a_case_past_every_budget_still_has_its_memory_judged(monkeypatch):
    monkeypatch.setattr(checking_files, "DEFAULT_BUDGET", 100)
    monkeypatch.setattr(checking_files, "LARGE_BUDGET", 200)
    [result] = check_case(case_of(["at: 0.5, 1000"], SUM), [ScriptedTarget()])
    assert (result.verdict, result.judgement.memory_judged, result.oracle) == (Verdict.INCONCLUSIVE, True, None)


def test_a_stated_gradient_may_be_rounded():
    [result] = check_case(case_of(["at: 2, 3", "gradient: 3.000000001"], SUM), [ScriptedTarget()])
    assert result.verdict is Verdict.PASS


@pytest.mark.parametrize("stated", ["3.000001", "3, 0"])
def test_a_wrong_stated_gradient_is_bad_input(stated):
    with pytest.raises(SourceError, match=rf"^f.swift:2:1: the stated gradient is {stated}, but .* gives 3 at"):
        check_case(case_of(["at: 2, 3", f"gradient: {stated}"], SUM), [ScriptedTarget()])


FOREIGN = ForeignCase("class C {}", "c.swift", Header(), (), OutsideSubsetError("c.swift", 1, 1, "no classes"))


def test_a_foreign_case_is_an_error_unless_the_target_reads_swift():
    with pytest.raises(OutsideSubsetError, match=r"c\.swift:1:1: no classes"):
        check_case(FOREIGN, [ScriptedTarget()])


def test_a_foreign_case_is_judged_and_confirmed():
    case, target, runs = case_of(["at: 2, 3"], SUM), ScriptedTarget(), []
    target.observe_foreign = lambda _: runs.append(1) or ForeignRun(wrong(case), evaluate(case).expectation)
    [result] = check_case(FOREIGN, [target])
    assert (result.verdict, result.confirmation, len(runs)) == (Verdict.WRONG_GRADIENT, Confirmation.CONFIRMED, 2)
    assert "show.sh" in result.reproducer
