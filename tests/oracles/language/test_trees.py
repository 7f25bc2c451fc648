"""The printer, the walkers, the features and the validator, on typed trees."""

from dataclasses import fields, replace
from typing import get_args

import pytest

from fuzz.generate import generate_case
from fuzz.generate.choices import seeded_choices
from fuzz.generate.profile import Profile
from oracles.language import syntax as s
from oracles.language import walk
from oracles.language.casefile import format_case, parse_case
from oracles.language.features import FEATURES, features_of
from oracles.language.printer import print_program
from oracles.language.types import DOUBLE, FLOAT, INT
from oracles.language.validate import InvalidProgramError, is_valid, validate


def program_of(body, before=""):
    return parse_case(f"{before}\n@differentiable(reverse) func f(_ x: Double) -> Double {{ {body} }}").program


def without_keys(program):
    """Its functions in one order, with each callee's key left out."""

    def forget(node):
        keyed = {field.name: "" for field in fields(node) if field.name in ("function", "requirement")}
        return replace(node, **keyed) if keyed else node

    functions = [replace(walk.rewrite(each, forget), key="") for each in program.functions]
    return sorted(functions, key=lambda each: (each.name, str(each.owner), len(each.parameters)))


@pytest.mark.parametrize("index", range(60))
def test_generated_programs_are_valid_and_survive_printing(index):
    case = generate_case(seeded_choices(7, index), Profile(features=frozenset(FEATURES)))
    validate(case.program)
    again = parse_case(format_case(case))
    assert format_case(again) == format_case(case)
    assert (again.points, again.program.structs) == (case.points, case.program.structs)
    assert without_keys(again.program) == without_keys(case.program)


@pytest.mark.parametrize(
    "line",
    [
        "let a = x - (x - x) * -x / (x * x)",
        "let a = -(-x) + -(1.5) + -1.5",
        "let a = (x > 0.0 ? true : false) ? x : x < 1.0 ? 1.0 : 2.0",
        "let a = !(x < 1.0 || x > 2.0) && (x < 0.0) == true",
        "let a: Float = 1.5 * sin(2.0)",
        "let a = 1.5 * Float(x) + Float(1.5 as Double)",
        "let a = Float(1.5) < 2.0",
        "let a: [Double] = []",
        "let a = [Float]().count",
        "let a = Tracked<Float>(1.5)",
        "let (a, _) = (Float(1.5), 2)",
        "for i in -1..<(1 + 2) {}",
    ],
)
def test_the_printer_adds_only_what_swift_needs(line):
    assert f"\n  {line}\n" in print_program(program_of(f"{line}; return x"))


def test_imports_and_tracked_appear_only_when_used():
    plain = print_program(program_of("abs(x)"))
    assert "Glibc" not in plain
    assert "Tracked" not in plain
    assert "import Glibc" in print_program(program_of("sin(x)"))
    assert "struct Tracked" in print_program(program_of("Tracked(x).value"))


def test_self_is_printed_only_where_a_variable_hides_the_field():
    struct = "struct S { var a, b: Double; func g(a: Double) -> Double { self.a * self.b * a } }"
    assert "return self.a * b * a" in print_program(program_of("x", struct))


def test_every_kind_of_node_can_be_walked():
    assert set(get_args(walk.Node)) <= walk._PARTS.keys()


def test_statements_are_counted_inside_blocks_and_closures():
    body = "let g = { (t: Double) in t }; if x > 0 { return x } else { for _ in 0..<1 { break } }; return g(x)"
    assert walk.count_statements(program_of(body)) == 7


def test_rewrite_reaches_closures_and_keeps_what_it_does_not_change():
    function = program_of("let g = { (t: Double) in t * 2 }; return g(x)").entry_function
    assert walk.rewrite(function) is function
    changed = walk.rewrite(function, lambda node: replace(node, value=3.0) if isinstance(node, s.Literal) else node)
    assert [node.value for node in walk.descendants(changed) if isinstance(node, s.Literal)] == [3.0]
    assert changed.body[1] is function.body[1]


@pytest.mark.parametrize(
    ("body", "before", "expected"),
    [
        ("x * x", "", ""),
        ("Double(sin(Float(x)))", "", "float maths"),
        ("if x > 0 { return x }; return f(-x)", "", "if early-return call recursion"),
        ("var a = [x]; a += a; a.append(x); return a[0]", "", "array array-concatenate array-append"),
        ("let g = { (t: Double) in t }; return g(x)", "", "closure function-value"),
        (
            "x",
            "struct S: Differentiable { var a: Double; let n: Int; mutating func g() { a *= 2 } }",
            "struct no-derivative-field method mutating compound-assignment",
        ),
    ],
)
def test_features(body, before, expected):
    assert features_of(program_of(body, before)) == set(expected.split())


X = s.Variable("x", DOUBLE)
TRUE = s.Operation("lt", (X, X), s.BOOL)


@pytest.mark.parametrize(
    ("statements", "words"),
    [
        ([s.Declare("x", DOUBLE, False, X)], "declared twice"),
        ([s.Declare("a", FLOAT, False, X)], "expected Float"),
        ([s.Evaluate(s.Variable("x", INT))], "expected Int"),
        ([s.If(TRUE, (s.Declare("a", DOUBLE, False, X),)), s.Evaluate(s.Variable("a", DOUBLE))], "not in scope"),
        ([s.Evaluate(s.Operation("rem", (X, X), DOUBLE))], "does not apply"),
        ([s.Evaluate(s.Call("gone", (), (), DOUBLE))], "unknown function"),
        ([s.Evaluate(s.Call("f", (), (), DOUBLE))], "number of arguments"),
        ([s.Evaluate(s.Member(X, "a", DOUBLE))], "no such part"),
        ([s.Evaluate(s.Literal(1.5, INT))], "does not fit"),
        ([s.Return()], "expected Double"),
    ],
)
def test_the_validator_refuses_a_broken_tree(statements, words):
    program = program_of("x")
    broken = replace(program.entry_function, body=(*statements, s.Return(X)))
    with pytest.raises(InvalidProgramError, match=words):
        validate(replace(program, functions=(broken,)))


@pytest.mark.parametrize(
    ("name", "count", "is_allowed"),
    [("*", 0, False), ("*", 1, False), ("*", 2, True), ("-", 1, True), ("!", 2, False)],
)
def test_an_operator_has_as_many_operands_as_swift_lets_it(name, count, is_allowed):
    program = program_of("x", before="struct S {}\nfunc * (a: S, b: S) -> Double { 1 }")
    operator = replace(program.functions[0], name=name, parameters=program.functions[0].parameters[:count])
    assert is_valid(replace(program, functions=(operator, program.entry_function))) is is_allowed
