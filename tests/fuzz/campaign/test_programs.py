import pytest

from fuzz.campaign import programs
from fuzz.errors import HarnessError
from fuzz.generate.profile import Profile
from oracles.numeric import Defect, Evaluation, evaluate


def test_a_discarded_program_is_counted_and_another_takes_its_place(monkeypatch):
    plain, _ = programs.make_program(1, 0, Profile())
    defects = [Evaluation(None, Defect.NOT_FINITE)]
    monkeypatch.setattr(programs, "evaluate", lambda case, profile: defects.pop() if defects else evaluate(case))
    subject, facts = programs.make_program(1, 0, Profile())
    assert facts.discarded == ("not finite",)
    assert subject.case != plain.case


def test_a_generator_that_never_passes_the_gate_is_an_error(monkeypatch):
    monkeypatch.setattr(programs, "MAX_ATTEMPTS", 3)
    monkeypatch.setattr(programs, "evaluate", lambda case, profile: Evaluation(None, Defect.TRAPS))
    with pytest.raises(HarnessError, match="3 attempts in a row"):
        programs.make_program(1, 0, Profile())
