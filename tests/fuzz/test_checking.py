import pickle

import pytest

from fuzz.campaign.programs import make_program
from fuzz.checking import Confirmation, check_batch
from fuzz.generate.profile import Profile
from fuzz.report.results import headline
from oracles.verdicts import Verdict
from tests.fuzz.fakes import ScriptedTarget, crash, in_turn, right, unwatched, wrong


@pytest.fixture(scope="module")
def subjects():
    return [make_program(1, index, Profile())[0] for index in range(4)]


def first_result(subjects, target, **options):
    return next(check_batch(subjects, [target], **options))[0]


def test_cases_go_in_batches_and_passes_are_not_run_again(subjects):
    target = ScriptedTarget()
    results = list(check_batch(subjects, [target, ScriptedTarget(crash)]))
    assert [[each.verdict for each in row] for row in results] == [[Verdict.PASS, Verdict.COMPILER_CRASH]] * 4
    assert (target.batches, target.runs_alone) == ([3, 1], 0)


def test_a_result_pickles_and_names_its_compiler_and_oracle(subjects):
    result = pickle.loads(pickle.dumps(first_result(subjects, ScriptedTarget(wrong))))
    assert (result.target, result.version, result.flags) == ("fake:right", "fake 1.0", ("-fake",))
    assert (result.oracle, result.reproducer) == ("dual numbers", {"show.sh": "echo wrong-gradient\n"})


def test_a_target_never_sees_a_case_with_a_feature_that_it_lacks(subjects):
    target = ScriptedTarget()
    lacking = min(subjects[0].features)
    target.features -= {lacking}
    result = first_result(subjects[:1], target)
    assert (result.verdict, result.was_checked, target.batches) == (Verdict.UNSUPPORTED, False, [])
    assert lacking in result.judgement.explanation


@pytest.mark.parametrize(
    ("count", "in_batch", "alone", "shown"),
    [
        (3, [crash], [crash], "compiler-crash"),
        (3, [crash], [wrong], "wrong-gradient"),
        (3, [crash], [wrong, crash], "wrong-gradient (only sometimes)"),
        (3, [crash], [right, right, crash], "compiler-crash (only sometimes)"),
        (3, [crash], [right], "compiler-crash (only in a batch)"),
        (1, [crash], [right], "compiler-crash (only sometimes)"),
        (3, [crash, right], [right], "inconclusive (compiler-crash showed once and never again)"),
        (1, [unwatched], [right], "pass (memory not judged)"),
    ],
)
def test_results_are_labelled_by_how_they_repeat(subjects, count, in_batch, alone, shown):
    result = first_result(subjects[:count], ScriptedTarget(in_turn(*in_batch), in_turn(*alone)))
    assert headline(result) == shown
    assert result.is_finding == shown.startswith(("compiler-crash", "wrong-gradient"))


def test_a_batch_is_run_again_once_and_kept_with_its_findings(subjects):
    target = ScriptedTarget(crash, right)
    results = [result for [result] in check_batch(subjects[:3], [target])]
    assert target.batches == [3, 3]
    assert sorted(results[0].reproducer) == ["batch-000.swift", "batch-001.swift", "batch-002.swift", "show.sh"]


def test_a_failure_is_announced_before_it_is_confirmed(subjects):
    target, heard = ScriptedTarget(crash), []
    first_result(subjects[:2], target, on_failure=lambda at, result: heard.append((at, target.runs_alone)))
    assert heard == [(0, 0), (1, 0)]


def test_without_confirmation_nothing_runs_twice(subjects):
    target = ScriptedTarget(crash)
    result = first_result(subjects[:1], target, confirm=False)
    assert (result.confirmation, result.reproducer, target.runs_alone) == (Confirmation.UNCONFIRMED, {}, 0)
