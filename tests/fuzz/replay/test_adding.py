from pathlib import Path

from oracles.language.casefile import read_case
from oracles.language.walk import count_statements


def long_code(name, factor):
    return (
        f"@differentiable(reverse)\nfunc {name}(_ x: Double, _ y: Double) -> Double {{\n"
        f"  var a = x * {factor}\n  for _ in 0..<2 {{ a += y }}\n  let b = sin(a)\n  return b + y\n}}\n"
    )


def test_a_finding_is_added_reduced_and_once_and_then_replays(gradsmith, case):
    case("a", "fault: imprecise-rule", "at: 0.5, 1", code=long_code("f", 2))
    case("b", "fault: imprecise-rule", "at: 0.7, 2", code=long_code("g", 3))
    answer = gradsmith("add cases --corpus new/corpus --json")
    [added] = Path("new/corpus").iterdir()
    assert [(each["file"], each["added"]) for each in answer.json["cases"]] == [
        (str(added), True),
        (str(added), False),
    ]
    assert count_statements(read_case(added).program) == 1
    assert read_case(added).header.triggers[0].startswith("a use of `sin`")
    assert gradsmith("replay new --json").json["statuses"] == {"as-expected": 3}


def test_a_crash_with_a_known_signature_is_a_duplicate_unless_forced(gradsmith, case):
    case("old", "expect: fake:crash compiler-crash")
    case("../new", "expect: fake:crash compiler-crash", code=long_code("f", 2))
    assert "already there as cases/old.swift" in gradsmith("add new.swift --corpus cases").out
    line = "add new.swift --corpus cases --force --no-reduce --name kept --issue https://example.org/1"
    assert gradsmith(line).status == 0
    text = Path("cases/kept.swift").read_text()
    assert text.endswith(long_code("f", 2))
    assert "// expect: fake:crash compiler-crash (seen on fake 1.0)\n// issue: https://example.org/1\n" in text
    again = gradsmith(line)
    assert (again.status, Path("cases/kept.swift").read_text()) == (2, text)
    assert "exists already" in again.err


def test_what_the_default_target_makes_of_it_is_stated_too(gradsmith, case):
    captures = (
        "@differentiable(reverse)\nfunc f(_ x: Double) -> Double {\n"
        "  let g: @differentiable(reverse) (Double) -> Double = { t in t * x }\n  return g(x)\n}\n"
    )
    case("a", code=captures)
    assert gradsmith("add cases --corpus new --target fake:crash --no-reduce --name a").status == 0
    assert "// expect: native:Onone rejected" in Path("new/a.swift").read_text()
    assert gradsmith("replay new").status == 0


def test_a_case_that_does_not_fail_is_refused_and_the_rest_are_added(gradsmith, case):
    case("a-passes")
    case("b-fails", "expect: fake:crash compiler-crash")
    answer = gradsmith("add cases --corpus new --no-reduce")
    assert answer.status == 2
    assert answer.err.startswith("cases/a-passes.swift: it does not fail")
    assert len(list(Path("new").iterdir())) == 1


def test_a_duplicate_s_report_is_noted_and_a_name_stays_in_the_corpus(gradsmith, case):
    case("old", "expect: fake:crash compiler-crash")
    case("../new", "expect: fake:crash compiler-crash", code=long_code("f", 2))
    assert gradsmith("add new.swift --corpus cases --issue https://example.org/2").status == 0
    assert read_case("cases/old.swift").header.issue == "https://example.org/2"
    assert gradsmith("add new.swift --corpus cases --force --name ../escaped").status == 2
