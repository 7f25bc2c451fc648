"""What is not in the language is refused at its place, in words."""

import random
from contextlib import suppress
from pathlib import Path

import pytest

from oracles.language.case import ForeignCase
from oracles.language.casefile import parse_case, read_any_case
from oracles.language.errors import InputError, OutsideSubsetError, SourceError
from oracles.language.limits import MAX_BRACKETS, MAX_DEPTH, MAX_FILE_CHARACTERS
from oracles.language.reading.lexer import tokenize
from oracles.language.walk import count_statements

HEAD = "@differentiable(reverse)\nfunc f(_ x: Double) -> Double {\n"

# `^` marks the place that the error must name.
IN_A_BODY = [
    ("if let ^a = x {}", "expected Double?"),
    ("let a: Double? = x; if ^let b = a, b > 0 {}", "among other conditions"),
    ("^let a: Double?? = x", "Optionals of Optionals"),
    ("let a: [Double]? = [x]; _ = a?.^count", "optional chains"),
    ("let a: Double? = x; _ = a ^+ 1", "'+' on Double?"),
    ("do {} catch ^let error {}", "with patterns"),
    ("func h() -> Double { exp(x) }; func ^exp(_ v: Double) -> Double { v }", "in or above themselves"),
    ("func ^sin(_ v: Double) -> Double { sin(v) }", "in or above themselves"),
    ("let error = x; do {} catch ^{ return error }", "errors as values"),
    ("var a = [x]; func g() -> Int { a = [1]; return 0 }; ^_ = a[g()]", "may change its array"),
    ("switch x ^{ default: break }", "switches with one case"),
    ("switch 1 { case 0^...2: break; default: break }", "cases other than"),
    ("switch 1 { case 0: ^if x > 0 { break }; default: break }", "leave a switch early"),
    ("if ^case 1 = 1 {}", "case patterns"),
    ("defer { ^return x }", "return from a `defer`"),
    ("for _ in 0..<1 { defer { ^break } }", "no loop"),
    ('print(^"x")', "strings"),
    ("func g() {}; ^let h = g", "nested functions as values"),
    ("let a = x ^+* x", "the operator '+*'"),
    ("let a = x^+ x", "a space on both sides"),
    ("let a = x ^x", "expected the end of the statement, found 'x'"),
    ("let a = (x + ^)", "expected an expression"),
    ("let a = [x^)", "expected ']'"),
    ("let a = 1 < 2 ^< 3", "parentheses"),
    ("let a = ^y", "'y' is unknown"),
    ("let a = x ^+ Float(1)", "expected Double, found Float"),
    ("let a: Int = ^1.5", "expected Int"),
    ("let a = ^99999999999999999999", "expected Int"),
    ("let a = x ^% 2", "'%' on Double"),
    ("let a = [x].^map { $0 }", "'map' of [Double]"),
    ("let a = ^Array(0, 2)", "initializer"),
    ("let a = ^[]", "cannot infer"),
    ("let a = f(y: ^x)", "without a label"),
    ("let a = 1; let ^a = 2", "declared twice"),
    ("let a: (p: Int, q: Int) = ^(q: 1, p: 2)", "expected (p: Int, q: Int)"),
    ("for t in stride^(from: 0, to: x, by: 0.5) {}", "strides over anything but Int"),
    ("^x = 1", "'x' is a constant"),
    ("var a = x; ^a = a", "assigned to itself"),
    ("var a: Double; if x > 0 { a = 1 }; ^a += 1", "before it has a value"),
    ("let a: Double; a = 1; ^a = 2", "'a' is a constant"),
    ("let a: Double; while x > 0 { ^a = 1 }", "'a' is a constant"),
    ("^guard x > 0 else {}", "fall through"),
    ("^break", "no loop"),
    ("for _ in 0..<1 { ^continue outer }", "no loop labelled outer"),
    ("var k = x; let g = { (t: Double) in ^t * k }", "capture variables"),
]
AT_THE_TOP = [
    ("struct S { static let ^none = 1 }", "cases of Optional"),
    ("struct S { static func ^some() {} }", "cases of Optional"),
    ("func ^?? (a: Double?, b: Double) -> Double { b }", "operators on Optionals"),
    ("func ^== (a: Double?, b: Double?) -> Bool { true }", "operators on Optionals"),
    ("func ^+ (a: Tracked<Double>, b: Tracked<Double>) -> Tracked<Double> { a }", "operators on Tracked"),
    ("^enum E {}", "enums"),
    (
        "final class C { var v = 1.0; init(v: Double) { self.v = v } }; let ^k = C(v: 1); func g() -> C { k }",
        "instance",
    ),
    ("^class C {}", "not final"),
    (
        "final class C { var a: Int; init(a: Int) { self.a = a } }\nfunc g(_ c: C) { ^c.a = 1 }",
        "may be shared",
    ),
    ("^print(1)", "statements outside functions"),
    ("var ^count = 0", "global and static variables"),
    ("let ^a = b\nlet b = a", "depends on itself"),
    ("^#if DEBUG\nlet a = 1\n#endif", "#if"),
    ("struct S { var a: Int; var b: Int { ^didSet { a = 1 } } }", "observers that do anything"),
    ("struct S { var a: Int; ^init() { a = 1 } }", "initializers"),
    ("struct ^S { var all: [S] }", "contain themselves"),
    ("struct ^Tracked {}", "Tracked"),
    ("struct S { var a = 1.0; func g() { ^a = 2 } }", "'self' is a constant"),
    ("protocol P { func g() }\nstruct ^S: P {}", "nothing implements 'g'"),
    ("func ^g(_ a: Double) -> Double { if a > 0 { return a } }", "without returning"),
    ("func g(_ a: inout Int, _ b: inout Int) { ^g(&a, &a) }", "overlap"),
    ("func g(_ a: inout Int, _ b: inout Int) { var c = [1, 2]; ^g(&c[0], &c[1]) }", "overlap"),
    ("func g(_ a: inout Int) { g(^a) }", "`&`"),
    ("func g(_ a: Float) {}\nfunc g(_ a: Double) {}\nfunc h() { ^g(1) }", "ambiguous"),
    ("func exp<T>(_ a: T) -> T { a }\nlet e = ^exp(1.0)", "the library's 'exp'"),
    ("func ^g<T>(_ a: T) -> T { a }\nfunc h() { _ = (g(1), g(1.0)) }", "bound it by Differentiable"),
    ("struct E: Error {}\nfunc g() { ^throw E() }", "nothing here handles an error"),
    ("struct E: Error {}\nfunc g() throws {}\nfunc h() throws(E) { try ^g() }", "typed throws cannot"),
    ("^/* never closed", "never closed"),
]


@pytest.mark.parametrize(
    ("marked", "words"),
    [(f"{HEAD}{code}\nreturn x\n}}", words) for code, words in IN_A_BODY]
    + [(f"{code}\n{HEAD}x }}", words) for code, words in AT_THE_TOP],
    ids=[words for _, words in IN_A_BODY + AT_THE_TOP],
)
def test_the_error_names_place_and_construct(marked, words):
    before = marked.partition("^")[0].split("\n")
    with pytest.raises(OutsideSubsetError) as raised:
        parse_case(marked.replace("^", ""), "a.swift")
    assert words in raised.value.message
    assert str(raised.value).startswith(f"a.swift:{len(before)}:{len(before[-1]) + 1}: ")


def test_a_file_outside_the_language_keeps_its_header(tmp_path):
    path = tmp_path / "foreign.swift"
    path.write_text('let s = """\n// at: 9\n{\n"""\n// at: 1.5, nil\n// expect: swift:O leak\n')
    case = read_any_case(path)
    assert isinstance(case, ForeignCase)
    assert (case.points, case.header.expect[0].verdict, case.reason.line) == (("1.5, nil",), "leak", 1)


@pytest.mark.parametrize(
    "content", [None, b"\xff\xfe", b" " * (MAX_FILE_CHARACTERS + 1)], ids=["missing", "binary", "huge"]
)
def test_an_unreadable_file_is_named(content, tmp_path):
    path = tmp_path / "bad.swift"
    if content:
        path.write_bytes(content)
    with pytest.raises(InputError, match=r"bad\.swift: "):
        read_any_case(path)


@pytest.mark.parametrize(
    "body",
    [
        "(" * (MAX_BRACKETS + 1) + "x" + ")" * (MAX_BRACKETS + 1),
        "x" + " + x" * MAX_DEPTH,
        "if x > 0 { return x } else " * MAX_DEPTH + "{ return x }",
        "if " + "x > 0, " * MAX_DEPTH + "true { return x }; return x",
    ],
    ids=["brackets", "operators", "else-if", "conditions"],
)
def test_nesting_past_the_limit_is_bad_input(body):
    with pytest.raises(SourceError, match="deep") as raised:
        parse_case(f"{HEAD}{body}\n}}")
    assert not isinstance(raised.value, OutsideSubsetError)


def test_large_cases_within_the_limits_are_read():
    chain = "var a = 1" + " + 2 * x" * (MAX_DEPTH - 20)
    case = parse_case(HEAD + chain + "\na += x" * 3000 + "\nreturn a\n}")
    assert count_statements(case.program) == 3002
    assert case.program.entry_function.body[-1].line == 3004


def test_damaged_files_never_give_a_traceback():
    rng, refused = random.Random(0), 0
    for path in sorted((Path(__file__).parent / "everyday").glob("*.swift")):
        text = path.read_text(encoding="utf-8")
        tokens = list(tokenize(text))
        for _ in range(40):
            victim, replacement = rng.choice(tokens), rng.choice([*tokens, ""])
            refused += 1
            with suppress(SourceError):
                parse_case(text[: victim.start_pos] + replacement + text[victim.end_pos :])
                refused -= 1
    assert refused > 100
