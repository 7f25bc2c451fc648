"""Facts, triggers and rewrites. Nothing here is compiled."""

from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from fuzz.campaign.programs import make_program
from fuzz.generate.profile import Profile
from fuzz.reduce.candidates import gate
from fuzz.reduce.drafts import case_of, draft_of
from fuzz.triage.avoiding import avoid
from fuzz.triage.facts import Survey
from fuzz.triage.fitting import Example, fit
from fuzz.triage.rewrites import REWRITES, Reach
from fuzz.triage.triggers import Trigger, holds
from fuzz.triage.vocabulary import nouns_of
from oracles.language.casefile import format_case, parse_case, read_case
from oracles.language.features import STORAGES
from oracles.numeric import DEFAULT_BUDGET
from tests.fuzz.compiler.programs import generated

EVERYDAY = Path(__file__).parents[2] / "oracles" / "language" / "everyday"
REUSED_ARM = Trigger.parse("a variable; is an arm of a ternary; is used again", "write the ternary with `if`")
DECLARATIONS = """
struct Late: Differentiable { var v: Double; @noDerivative var n: Int }
struct Early: Differentiable { @noDerivative var n: Int; var v: Double }
struct Box<T: Differentiable>: Differentiable { var v: T }
func scale(_ v: inout Double, _ by: Double) { v *= by }
"""


def case_with(body):
    return parse_case(
        f"{DECLARATIONS}@differentiable(reverse) func f(_ x: Double, _ y: Double) -> Double {{ {body} }}"
    )


@pytest.mark.parametrize(
    ("trigger", "holding", "lacking"),
    [
        (
            "a direct call; calls a function that is called again with other arguments varying",
            "var a = x; scale(&a, y); scale(&a, 2); return a",
            "var a = x; scale(&a, y); scale(&a, x); return a",
        ),
        (str(REUSED_ARM), "(x > 0 ? x : 1) + x", "y + (x > 0 ? x : 1)"),
        (str(REUSED_ARM), "x + (x > 0 ? x : 1)", "sin(x) + (x > 0 ? x : 1)"),
        (
            str(REUSED_ARM),
            "var a = y; while a < 9 { a += y > 0 ? x : 1 }; return a",
            "(y > 0 ? x : 1) + (x > 0 ? 1 : 2)",
        ),
        (
            "an `append`; is never read",
            "var a = [x]; a.append(y); return x",
            "var a = [x]; a.append(y); return a[1]",
        ),
        (
            "an `append`; may go unread",
            "var a = [x]; a.append(y); if x > 0 { return x }; return a[1]",
            "var a = [x]; a.append(y); if x > 0 { return a[0] }; return a[1]",
        ),
        (
            "a use of `sin`; is constant",
            "x * sin(withoutDerivative(at: y))",
            "var a = 1.0; scale(&a, x); return sin(a)",
        ),
        ("a value; has a constant field before a differentiable one", "Early(n: 1, v: x).v", "Late(v: x, n: 1).v"),
        ("a use of `*`; runs in a loop", "var a = x; for _ in 0..<2 { scale(&a, y) }; return a", "x * y"),
        (
            "a use of `+`; comes after an early exit",
            "if x > 0 { return x }; return x + y",
            "if x > 0 {}; return x + y",
        ),
        ("a variable; starts as a constant", "var a = 0.0; a += x; return a", "var a = y; a += x; return a"),
    ],
)
def test_a_fact_holds_where_it_should_and_not_next_door(trigger, holding, lacking):
    found = [holds(Survey(case_with(body).program), [Trigger.parse(trigger)]) for body in (holding, lacking)]
    assert found == [True, False]


@pytest.fixture(scope="module")
def subjects():
    written = case_with(
        "let g: @differentiable(reverse) (Double) -> Double = { $0 }; var a = x; a = y; return Box(v: g(x)).v"
    )
    direct = case_with(
        "(inc as @differentiable(reverse) (Double) -> Double)(x) }\nfunc inc(_ v: Double) -> Double { v + 1"
    )
    wide = [make_program(3, index, Profile(frozenset({"call", "custom-derivative"})))[0] for index in range(12)]
    stored = [case_with(f"[x, y][1] }}\n// storage: {each}\nfunc unused() {{") for each in STORAGES]
    everyday = [read_case(EVERYDAY / f"{name}.swift") for name in ("library", "members")]
    spelled = case_with(
        "switch Choice(1) { case .one: return same(x); default: return y } }\n"
        "@differentiable(reverse where T: Differentiable) func same<T>(_ v: T) -> T { v"
    )
    later = case_with(
        "var a = x; func n() -> Double { y * x }; if true { defer { a *= y }; a += n() }; return try! a"
    )
    given = (written, direct, spelled, later, *stored, *everyday)
    return [*(gate(each, DEFAULT_BUDGET) for each in given), *generated(3, 25), *wide]


@pytest.mark.parametrize(
    "rewrite", [each for each in REWRITES if each.reach is not Reach.CUT], ids=lambda each: each.words
)
def test_a_harmless_rewrite_applies_somewhere_and_keeps_the_numbers(rewrite, subjects):
    def numbers(subject):
        return sorted(
            number for each in subject.expectation.points for number in (*each.values, *each.jacobian.flat)
        )

    pairs = (
        (subject, draft)
        for subject in subjects
        for site in Survey(draft_of(subject.case)).analysed_sites()
        for draft in rewrite.drafts(site)
    )
    tried = list(islice(pairs, 4))
    assert tried
    for subject, draft in tried:
        rewritten = parse_case(format_case(case_of(draft)))
        assert np.allclose(numbers(gate(rewritten, DEFAULT_BUDGET)), numbers(subject))


def test_avoiding_takes_out_the_matching_sites_and_only_those():
    case = case_with("let a = y > 0 ? x : 1; return a * x + (x > 0 ? y : 2)")
    rest = avoid(case, [REUSED_ARM])
    assert format_case(rest).count("?") == 1
    assert not holds(Survey(rest.program), [REUSED_ARM])
    assert avoid(rest, [REUSED_ARM]) is rest


def test_a_trigger_without_a_cure_is_cut_out_of_generated_programs_and_one_that_cannot_be_is_left(subjects):
    triggers = [Trigger.parse("a call; runs in a loop"), Trigger.parse("a parameter; is large")]
    cases = [each.case for each in subjects if holds(Survey(each.case.program), triggers)][:6]
    assert len(cases) == 6
    assert not any(holds(Survey(avoid(case, triggers).program), triggers) for case in cases)
    assert avoid(cases[0], [Trigger.parse("a function")]) is cases[0]


def test_fitting_keeps_the_facts_that_tell_failures_from_passes():
    failing = ["(x > 0 ? x : 1) + x", "let a = x < 1 ? y : x; return sin(a) * y", "(y > 0 ? 2 : y) * y * x"]
    passing = ["sin(x) + (x > 0 ? x : 1)", "x + x", "(x > 0 ? y : 1) + x", "x * y + x", "(x > 0 ? -x : 1) + x"]
    examples = [Example.of(case_with(body).program, body in failing, 2) for body in (*failing, *passing)]
    trigger = fit(case_with(failing[0]).program, examples)
    assert [each.holds(trigger) for each in examples] == [each.failed for each in examples]
    assert any("is used again" in fact for fact in trigger.facts)


def test_asking_for_one_fact_agrees_with_listing_them_all():
    surveys = [Survey(subject.case.program) for subject in generated(4, 12)]
    every = {fact for survey in surveys for site in survey.sites for fact in survey.facts(site)}
    for survey in surveys:
        for site in survey.sites:
            nouns, facts = nouns_of(site.node), survey.facts(site)
            assert survey.has(site, facts[len(nouns) :])
            assert not survey.has(site, (min(every.difference(facts)),))
