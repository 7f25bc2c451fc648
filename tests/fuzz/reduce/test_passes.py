from itertools import islice
from random import Random

import pytest

from fuzz.campaign.programs import make_program
from fuzz.generate.profile import Profile
from fuzz.reduce.candidates import gate, make_candidate, tidied
from fuzz.reduce.drafts import case_of, draft_of
from fuzz.reduce.passes import TIERS, calls, constants, control, cuts, generics, signatures, types, variables
from fuzz.reduce.size import size_of
from oracles.language.casefile import format_case, parse_case
from oracles.numeric import evaluate

HEAD = "import _Differentiation\nimport Glibc\n"
ENTRY = "@differentiable(reverse) func f(_ x: Double) -> Double"
RING = "protocol R: Differentiable { @differentiable(reverse) static func * (a: Self, b: Self) -> Self }\n"


def simpler(propose, source):
    """The texts, on one line each, of the candidates that the search would accept."""
    case = parse_case(HEAD + source)
    draft = draft_of(case)
    made = (make_candidate(proposal, draft, sweep=False, tidy=True) for proposal in propose(draft))
    return [" ".join(format_case(each).split()) for each in made if each and size_of(each) < size_of(case)]


@pytest.mark.parametrize(
    ("propose", "source", "wanted"),
    [
        (
            cuts.drop_statements,
            f"{ENTRY} {{ let a = sin(x); let b = a * 2; return cos(b) }}",
            "let a = sin(x) return cos(a)",
        ),
        (
            cuts.drop_statements,
            f"{ENTRY} {{ let a: Double; a = sin(x); let b = cos(x); return a }}",
            "var a = x let b = cos(x) return a",
        ),
        (
            cuts.drop_functions,
            f"func g(_ y: Double) -> [Double] {{ [y * y] }}\n{ENTRY} {{ g(x)[0] }}",
            "return [x][0]",
        ),
        (
            cuts.isolate_statements,
            f"func g(_ y: inout Float) {{ y *= y }}\n{ENTRY} {{ var a = Float(x); g(&a); return Double(a) }}",
            "func f(_ x: Float) -> Float { var a = x a *= a return a }",
        ),
        (
            cuts.return_early,
            f"{ENTRY} {{ let a = [x]; let b = a[0]; return b }}",
            "-> [Double] { let a = [x] return a }",
        ),
        (
            control.flatten,
            f"{ENTRY} {{ var a = x; for i in 2..<4 {{ a *= Double(i); if a > 1 {{ break }} }}; return a }}",
            "a *= Double(2 as Int) if a > 1.0 {} return a",
        ),
        (
            control.simplify_control,
            f"{ENTRY} {{ var a = x; while a < 1 {{ a += x }}; return a }}",
            "a += x a += x return",
        ),
        (
            signatures.drop_closure_parameters,
            f"{ENTRY} {{ var a = x; func g(_ y: Int, _ z: Double) {{ a *= z }}; g(1, x); return a }}",
            "func b(_ c: Double) { a *= c } b(x)",
        ),
        (
            signatures.drop_closure_parameters,
            f"{ENTRY} {{ var a = x; func g(_ y: Double) {{ a *= x }}; g(1); return a }}",
            "func b() { a *= x } b()",
        ),
        (
            signatures.drop_closure_parameters,
            "func g(_ h: @differentiable(reverse) (Double, Double) -> Double, _ y: Double) -> Double { h(1, y) }\n"
            f"{ENTRY} {{ g({{ a, b in b * b }}, x) }}",
            "g({ a in a * a }, x)",
        ),
        (
            calls.inline_calls,
            f"func g(_ y: Double) -> Double {{ let a = y * y; return sin(a) }}\n"
            f"{ENTRY} {{ let a = x; return g(a) + a }}",
            "let a = x let b = a * a return sin(b) + a",
        ),
        (
            generics.make_functions_concrete,
            f"{RING}extension Double: R {{}}\nfunc g<T: R>(_ y: T) -> T {{ y * y }}\n{ENTRY} {{ g(x) }}",
            "func g(_ x: Double) -> Double { return x * x }",
        ),
        (
            generics.make_structs_concrete,
            f"struct B<T: Differentiable>: Differentiable {{ var t: T }}\n{ENTRY} {{ B(t: x).t }}",
            "struct S: Differentiable { var u: Double }",
        ),
        (
            variables.inline_variables,
            f"{ENTRY} {{ var a = sin(x); a *= x; return a }}",
            "let a = sin(x) * x return a",
        ),
        (variables.split_tuples, f"{ENTRY} {{ let (a, b) = (x, sin(x)); return b }}", "let a = sin(x) return a"),
        (
            types.drop_fields,
            "struct B: Differentiable { var p: Double; var q: Double }\n// at: B(p: 4, q: 5)\n"
            "@differentiable(reverse) func f(_ b: B) -> Double { b.q }",
            "// at: S(u: 5.0)",
        ),
        (
            types.collapse_types,
            "// at: [4, 5]\n@differentiable(reverse) func f(_ v: [Double]) -> Double { sin(v[1]) }",
            "func f(_ x: Double) -> Double { return sin(x) }",
        ),
        (
            signatures.drop_parameters,
            "// at: 4, 5\n@differentiable(reverse) func f(_ p: Double, _ q: Double) -> Double { p * q }",
            "// at: 5.0 import",
        ),
        (
            signatures.lift_into_parameters,
            f"{ENTRY} {{ [x, x][1] }}",
            "func f(_ x: [Double]) -> Double { return x[1] }",
        ),
        (
            control.flatten,
            f"{ENTRY} {{ let a: Double? = x; if let b = a {{ return sin(b) }}; return x }}",
            "let b = a! return sin(b)",
        ),
        (
            types.collapse_types,
            f"{ENTRY} {{ let a: Double? = sin(x); return a ?? x }}",
            "let a = sin(x) return a }",
        ),
        (
            control.flatten,
            f"{ENTRY} {{ var a = x; defer {{ a *= x }}; return a }}",
            "var a = x a *= x return a",
        ),
        (
            calls.inline_calls,
            f"{ENTRY} {{ func g(_ y: Double) -> Double {{ y * x }}; return g(x) }}",
            "return x * x",
        ),
        (variables.simplify_statements, f"{ENTRY} {{ var a = x; a = a * x; return a }}", "a *= x return a"),
        (constants.shrink_large_integers, f"{ENTRY} {{ for _ in 0..<1000000 {{}}; return x }}", "0..<2 {}"),
    ],
)
def test_a_pass_proposes(propose, source, wanted):
    texts = simpler(propose, source)
    assert any(wanted in text for text in texts), texts


def test_a_captured_constant_never_becomes_an_input():
    source = f"""{ENTRY} {{
      let c = 2.0
      let g: @differentiable(reverse) (Double) -> Double = {{ t in sin(t) > 0 ? t * c : t }}
      return g(x)
    }}"""
    texts = [
        text for propose in (cuts.isolate_statements, cuts.drop_statements) for text in simpler(propose, source)
    ]
    closures = [text.partition(" in ")[2].partition("}")[0] for text in texts if " in " in text]
    assert closures
    assert not [each for each in closures if "x" in each.split()]


def test_canonical_names_keep_the_meaning_and_are_a_fixed_point():
    for index in range(12):
        subject, _ = make_program(2, index, Profile())
        tidy = tidied(draft_of(subject.case))
        assert tidied(tidy) == tidy
        read = parse_case(format_case(case_of(tidy)))
        assert (evaluate(read).expectation.points[0].jacobian == subject.expectation.points[0].jacobian).all()


def test_any_chain_of_passes_gives_cases_that_read_back():
    random, passes, made = Random(0), [each for tier in TIERS for each in tier], 0
    for index in range(6):
        draft = draft_of(make_program(3, index, Profile())[0].case)
        for pass_ in random.sample(passes, len(passes)):
            for proposal in list(islice(pass_.propose(draft), random.randint(1, 5)))[-1:]:
                case = make_candidate(proposal, draft, sweep=pass_.sweep, tidy=random.random() < 0.8)
                if case and (subject := gate(case, 5000)) and random.random() < 0.3:
                    assert format_case(parse_case(text := format_case(subject.case))) == text
                    draft, made = draft_of(subject.case), made + 1
    assert made > 25


def test_an_invalid_proposal_is_dropped_before_it_is_renamed():
    source = f"""{RING}struct S: R {{ var u: Double
        @differentiable(reverse) static func * (a: S, b: S) -> S {{ S(u: a.u * b.u) }} }}
        func g<T: R>(_ t: T) -> T {{ t * t }}
        {ENTRY} {{ g(S(u: x)).u }}"""
    assert all("func *" in text for text in simpler(signatures.simplify_functions, source))
