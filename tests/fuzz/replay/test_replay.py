from pathlib import Path

import pytest

from fuzz.case_files import find_cases, shipped_corpus

FOREIGN = "class C { let n = (#line) } // (\n@differentiable(reverse)\nfunc f(_ x: Double) -> Double { return x }\n"


def statuses(answer):
    return {(each["target"], each["fault"]): each["status"] for each in answer.json["results"]}


@pytest.mark.parametrize(
    ("target", "expected", "status", "exit_status"),
    [
        ("right", None, "as-expected", 0),
        ("crash", "compiler-crash", "as-expected", 0),
        ("rejected", "rejected", "as-expected", 0),
        ("crash", None, "newly-failing", 1),
        ("crash", "pass", "newly-failing", 1),
        ("rejected", None, "newly-failing", 1),
        ("crash", "leak", "changed-verdict", 1),
        ("rejected", "leak", "changed-verdict", 1),
        ("right", "leak", "now-fixed", 1),
        ("flaky", None, "inconclusive", 3),
    ],
)
def test_what_is_seen_is_held_to_what_is_stated(gradsmith, case, target, expected, status, exit_status):
    case("a", *([f"expect: fake:{target} {expected}"] if expected else []))
    answer = gradsmith(f"replay cases --target fake:{target} --json")
    assert (statuses(answer), answer.status) == ({(f"fake:{target}", None): status}, exit_status)


def test_both_versions_are_named(gradsmith, case):
    case("a", "expect: fake:right leak (seen on fake 0.9 (beta))")
    assert gradsmith("replay cases --target fake:right").out == (
        "cases/a.swift: fake:right: now fixed: expected leak (seen on fake 0.9 (beta)), saw pass\n"
        "    compiler: fake 1.0 -fake\n"
        "Replayed 1 case: 1 now fixed.\n"
    )


def test_a_case_adds_configurations_of_the_chosen_families_only(gradsmith, case):
    case("a", "expect: fake:crash compiler-crash", "expect: native:O pass", "fault: imprecise-rule")
    chosen = statuses(gradsmith("replay cases --target fake:right --json"))
    assert list(chosen) == [("fake:right", None), ("fake:crash", None)]
    everything = gradsmith("replay cases --json")
    assert statuses(everything) == dict.fromkeys(
        [("native:Onone", None), ("native:O", None), ("fake:crash", None), ("native:Onone", "imprecise-rule")],
        "as-expected",
    )


def test_a_line_for_a_configuration_overrides_one_for_its_family(gradsmith, case):
    case("a", "expect: fake:right pass", "expect: fake leak")
    answer = gradsmith("replay cases --target fake --json")
    assert statuses(answer) == {("fake:right", None): "as-expected", ("fake:narrow", None): "now-fixed"}


def test_a_planted_fault_that_does_not_show_is_missed(gradsmith, case):
    case("a", "fault: imprecise-rule", code="@differentiable(reverse)\nfunc f(_ x: Double) -> Double { return x }")
    answer = gradsmith("replay cases --target native:Onone --update --json")
    assert statuses(answer)["native:Onone", "imprecise-rule"] == "fault-missed"
    assert answer.status == 1


def test_a_missing_target_is_an_error_only_if_it_was_asked_for(gradsmith, case):
    case("a", "expect: fake:missing leak", "expect: absent:x leak")
    answer = gradsmith("replay cases")
    assert answer.status == 0
    assert "fake:missing: not run: install the fake compiler" in answer.out
    assert "2 as expected, 2 not run" in answer.out
    for request in ("fake:missing", "fake:right"):
        answer = gradsmith(f"replay cases --target {request}")
        assert answer.status == 2
        assert "install the fake compiler" in answer.err


def test_a_case_outside_the_subset_is_unsupported_unless_it_says_that_it_passed(gradsmith, case):
    case("foreign", code=FOREIGN)
    alone = gradsmith("replay cases --target fake:right")
    assert "unsupported: outside our subset at line 1, column 20" in alone.out
    assert (alone.status, alone.err) == (3, "cases: nothing was checked\n")
    case("plain")
    assert gradsmith("replay cases --target fake:right --jobs 1").status == 0
    case("foreign", "expect: fake:right pass", code=FOREIGN)
    assert gradsmith("replay cases --target fake:right --jobs 1").status == 1


@pytest.mark.parametrize("jobs", [1, 2])
def test_malformed_cases_cost_the_others_nothing(gradsmith, case, jobs):
    case("a-target", "prose", "expect: fkae:right leak")
    case("b-configuration", "expect: fake:rihgt leak")
    case("c-fault", "fault: no-such")
    case("d-twice", "expect: fake:right leak", "expect: fake:right timeout")
    case("e-cut-off", code=FOREIGN[:-3])
    case("f-gradient", "at: 0.0", "gradient: 7")
    case("g-verdict", "expect: fake:right leek")
    case("z-good")
    answer = gradsmith(f"replay cases gone.swift --target fake:right --json --jobs {jobs}")
    assert answer.status == 2
    assert [each["file"] for each in answer.json["results"]] == ["cases/z-good.swift"]
    assert [line.split(": ")[0] for line in answer.err.splitlines()] == [
        "cases/a-target.swift:2:12",
        "cases/b-configuration.swift:1:12",
        "cases/c-fault.swift:1:11",
        "cases/d-twice.swift:2:12",
        "cases/e-cut-off.swift",
        "cases/f-gradient.swift:2:1",
        "cases/g-verdict.swift:1:12",
        "gone.swift",
    ]


def test_a_target_that_raises_is_our_failure_and_loses_no_other_result(gradsmith, case, monkeypatch):
    monkeypatch.setattr("tests.fuzz.fakes.is_unlucky", lambda case: True)
    case("a")
    answer = gradsmith("replay cases --target fake:raises --target fake:right --json")
    assert (answer.status, statuses(answer)) == (3, {("fake:right", None): "as-expected"})
    assert "ZeroDivisionError" in answer.err


def test_an_empty_folder_checks_nothing(gradsmith):
    assert gradsmith("replay .").status == 3


def test_only_cases_are_found_and_each_once(case):
    wanted = [case("b"), case("deep/a"), case("out/findings/x/case")]
    for other in ("._b", ".build/c", "out/findings/x/reproducer/main", "out/unrepeatable/y/case"):
        case(other)
    Path("cases/out/gradsmith.json").touch()
    Path("cases/out/findings/x/finding.json").touch()
    assert find_cases([Path("cases"), Path("cases/deep/../b.swift")]) == wanted
    assert find_cases([Path("cases/out/findings")]) == wanted[2:]


def test_the_default_is_the_shipped_corpus(gradsmith, monkeypatch, case):
    assert (shipped_corpus() / "tour").is_dir()
    monkeypatch.setattr("fuzz.case_files.shipped_corpus", lambda: case("a").parent)
    assert gradsmith("replay --target fake:right --json").json["cases"] == 1
