from dataclasses import replace

import pytest

from fuzz.reduce.passes.spellings import SWEEPING
from fuzz.triage.causes import Cause, Study
from fuzz.triage.fitting import Example
from fuzz.triage.sameness import plainly_same
from fuzz.triage.symptoms import Kind, Symptom
from fuzz.triage.triggers import Trigger
from tests.fuzz.compiler.programs import case_of


def cause(function, kind, *, trigger=None, cures=(), blamed=None, component=None, complaints=(), cores=()):
    case = case_of(f"ENTRY(_ x: Double) -> Double {{ {function}(x) }}")
    symptom = Symptom("fake:right", kind)
    study = Study(
        symptom,
        frozenset(cures),
        blamed,
        (),
        (Example.of(case.program, True, 1),),
        frozenset(complaints),
        frozenset(cores),
    )
    triggers = (Trigger.parse(trigger or f"a use of `{function}`"),)
    return Cause(function, "fake", case, triggers, frozenset(), frozenset([symptom]), study, component)


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        (cause("sin", Kind.NUMBERS), cause("cos", Kind.NUMBERS), False),
        (cause("sin", Kind.NUMBERS, cures=["a"]), cause("cos", Kind.NUMBERS, cures=["a", "b"]), True),
        (cause("sin", Kind.NUMBERS, cures=["a"]), cause("cos", Kind.LEAK, cures=["a"]), False),
        (cause("sin", Kind.NUMBERS, blamed="cse"), cause("cos", Kind.LEAK, blamed="cse"), True),
        (cause("sin", Kind.COMPILER, blamed="cse"), cause("cos", Kind.COMPILER, blamed="cse"), False),
        (cause("sin", Kind.OVERRUN), cause("cos", Kind.OVERRUN), True),
        (cause("sin", Kind.OVERRUN, cures=["a"]), cause("cos", Kind.OVERRUN, cures=["b"]), False),
        (cause("sin", Kind.OVERRUN), cause("cos", Kind.STRAY), False),
        (cause("sin", Kind.MISUSE), cause("cos", Kind.MISUSE), False),
        (cause("sin", Kind.NUMBERS, cures=["a", "b"]), cause("cos", Kind.NUMBERS, cures=["a", "c"]), False),
        (cause("sin", Kind.NUMBERS, cores=["1"]), cause("cos", Kind.NUMBERS, cores=["1"]), True),
        (
            cause("sin", Kind.LEAK, cures=["a"], cores=["1"]),
            cause("cos", Kind.LEAK, cures=["b"], cores=["1"]),
            False,
        ),
        (cause("sin", Kind.NUMBERS, cores=["1"]), cause("cos", Kind.NUMBERS, cures=["a"], cores=["1"]), False),
        (cause("sin", Kind.OVERRUN, cures=["a"]), cause("sin", Kind.MISUSE, cures=["a"]), False),
        (cause("sin", Kind.STRAY, complaints=["a"]), cause("cos", Kind.NUMBERS, complaints=["a", "b"]), True),
        (cause("sin", Kind.LEAK, complaints=["a"]), cause("sin", Kind.LEAK, complaints=["b"]), False),
        (cause("sin", Kind.LEAK, complaints=["a"]), cause("sin", Kind.LEAK), False),
        (cause("sin", Kind.LEAK, component="heap"), cause("cos", Kind.LEAK, component="heap"), True),
        (cause("sin", Kind.LEAK, component="heap"), cause("sin", Kind.LEAK, component="stack"), False),
        (cause("sin", Kind.LEAK, component="heap"), cause("sin", Kind.NUMBERS, component="heap"), False),
    ],
)
def test_what_makes_two_cases_one_fault(old, new, same):
    assert plainly_same(old, new) is same


def test_a_trigger_that_fits_every_shape_replaces_the_narrow_one():
    old = cause("sin", Kind.NUMBERS)
    wide, narrow = cause("cos", Kind.NUMBERS, trigger="a maths function"), cause("cos", Kind.NUMBERS)
    assert old.widened(wide).triggers == wide.triggers
    assert old.widened(narrow).triggers == (*old.triggers, *narrow.triggers)


@pytest.mark.parametrize(("signature", "same"), [("in the verifier", True), ("elsewhere", False)])
def test_a_crash_whose_trigger_fits_an_earlier_case_is_that_if_the_signature_agrees(signature, same):
    old, new = cause("sin", Kind.COMPILER), cause("cos", Kind.COMPILER, trigger="a maths function")
    old = replace(old, study=replace(old.study, signature="in the verifier"))
    assert plainly_same(old, replace(new, study=replace(new.study, signature=signature))) is same


def test_a_cure_of_a_whole_type_joins_only_cases_of_like_constructs():
    old, alike = (cause(each, Kind.NUMBERS, cures=SWEEPING) for each in ("sin", "cos"))
    unlike = replace(alike, case=case_of("ENTRY(_ x: Double) -> Double { var a = 0.0; a = x; return a }"))
    assert (plainly_same(old, alike), plainly_same(old, unlike)) == (True, False)
