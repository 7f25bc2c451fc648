from dataclasses import replace
from pathlib import Path

import pytest

from fuzz.campaign.programs import make_program
from fuzz.explore.mutation import within_new_program
from fuzz.explore.mutators import MUTATORS
from fuzz.generate.choices import seeded_choices
from fuzz.generate.profile import Profile
from fuzz.reduce.candidates import mended
from fuzz.reduce.drafts import draft_of
from fuzz.targets.base import TargetOptions
from fuzz.triage.facts import Survey
from fuzz.triage.known import read_known
from oracles.language.casefile import format_case, parse_case, read_case
from oracles.language.features import features_of
from oracles.language.walk import count_statements
from tests.fuzz.compiler.programs import case_of

CORPUS = Path(__file__).parents[3] / "corpus"
TERNARY = CORPUS / "faults" / "ternary-operand-reused.swift"
WITH_A_CALLEE = case_of(
    "func g(_ v: Double) -> Double { v * v }\nENTRY(_ x: Double) -> Double { var a = x; a += g(x); return a }"
)


@pytest.mark.parametrize("mutator", MUTATORS, ids=lambda each: each.__name__)
def test_each_mutator_makes_another_valid_program(mutator):
    draft = draft_of(WITH_A_CALLEE)
    proposals = (each for site in Survey(draft).analysed_sites() for each in mutator(site, seeded_choices(1, 0)))
    assert any(mended(each, draft) not in (None, draft) for each in proposals)


@pytest.mark.parametrize("name", ["generic-power", "trapezoid-closure", "spring-integrator"])
def test_a_spliced_case_is_called_by_a_program_of_the_usual_size(name):
    guest = read_case(CORPUS / "tour" / f"{name}.swift")
    case = parse_case(format_case(within_new_program(guest, seeded_choices(2, 0), Profile())))
    assert any(each.name.startswith(guest.program.entry_function.name) for each in case.program.functions)
    assert 25 <= count_statements(case.program) <= 45


def test_programs_around_a_case_differ_keep_to_the_features_and_may_hold_its_trigger():
    [cause] = read_known([str(TERNARY)], ["swift:Onone"], TargetOptions()).causes
    profile = Profile(frozenset({"ternary", "call", "for", "if"}), around=cause.case)
    cases = [make_program(1, index, profile, [cause])[0].case for index in range(20)]
    assert len(set(map(format_case, cases))) > 15
    assert all(features_of(each.program) <= profile.features for each in cases)
    assert sum(map(cause.is_held_by, cases)) > 10


def test_some_programs_of_a_campaign_hold_a_known_case():
    profile = Profile(frozenset({"call", "compound-assignment"}), parents=(replace(WITH_A_CALLEE, source=None),))
    texts = [format_case(make_program(1, index, profile)[0].case) for index in range(30)]
    assert 2 < sum("func entryg" in text for text in texts) < 15


def test_around_finds_a_fault_next_to_a_case_and_refuses_one_that_the_target_lacks(gradsmith):
    planted = CORPUS / "planted" / "imprecise-rule.swift"
    answer = gradsmith(
        f"run --around {planted} --fault imprecise-rule --programs 4 --seed 1 --jobs 1 --no-reduce --json"
    )
    assert answer.json["verdicts"]["wrong-gradient"] and f"--around {planted}" in answer.json["command"]
    refused = gradsmith(f"run --around {CORPUS / 'faults' / 'class-property-overwrite.swift'}")
    assert refused.status == 2 and "it uses class" in refused.err
