from dataclasses import replace

import pytest

from fuzz.compiler.faults import FAULTS
from fuzz.compiler.faults.registry import add_fault
from fuzz.compiler.pipeline import Compilation, Sabotage
from oracles.language.casefile import read_case
from oracles.language.walk import count_statements
from tests.fuzz.compiler.programs import CORPUS, generated


def test_every_fault_has_a_small_case_in_the_corpus():
    cases = [read_case(path) for path in (CORPUS / "planted").glob("*.swift")]
    assert sorted(name for case in cases for name in case.header.faults) == sorted(FAULTS)
    assert max(count_statements(case.program) for case in cases) <= 10


def test_every_fault_follows_a_stage_of_its_configuration():
    (subject,) = generated(1, 1)
    for fault in FAULTS.values():
        stages = [stage.name for stage in Compilation(subject.case.program, fault.configuration).stages()]
        assert fault.sabotage.after in stages or fault.sabotage.rules, fault.name


def test_a_misspelt_stage_or_a_repeated_name_is_refused():
    with pytest.raises(ValueError, match="'lowr'"):
        Compilation(generated(31, 1)[0].case.program, "Onone", [Sabotage("lowr", print)])
    with pytest.raises(ValueError, match="two faults are named 'imprecise-rule'"):
        add_fault(replace(FAULTS["imprecise-rule"]))
