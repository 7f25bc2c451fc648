from pathlib import Path

import pytest

CODE = "import _Differentiation\n@differentiable(reverse)\nfunc f(_ x: Double) -> Double { return x * x }"
LICENCE = "/*\n  Copyright é\n// expect: fake:right timeout\n*/\n\n"
CRASH = "compiler-crash (seen on fake 1.0)"
PASS = "pass (seen on fake 1.0)"

CHANGES = {
    "added after the points": (
        "crash",
        "// at: 1\n// prose\n@",
        f"// at: 1\n// expect: fake:crash {CRASH}\n// prose\n@",
    ),
    "added before the code": ("crash", "// prose\n  @", f"// prose\n// expect: fake:crash {CRASH}\n  @"),
    "added after a block comment": ("crash", "/*\n*/ @", f"/*\n*/ // expect: fake:crash {CRASH}\n@"),
    "added at an end with no newline": ("crash", "@\n// at: 1", f"@\n// at: 1\n// expect: fake:crash {CRASH}\n"),
    "changed": (
        "crash",
        "\t//Expect :  fake:crash  leak (seen on 0.9)  // why \n@",
        f"\t//Expect :  fake:crash {CRASH}  // why \n@",
    ),
    "dated": ("crash", "// expect: fake:crash compiler-crash\n@", f"// expect: fake:crash {CRASH}\n@"),
    "removed": ("right", "// expect: fake:right leak\n// expect: native leak\n@", "// expect: native leak\n@"),
    "kept for its remark": (
        "right",
        "// expect: fake:right leak // why\n@",
        f"// expect: fake:right {PASS} // why\n@",
    ),
    "kept for its configuration": (
        "unwatched",
        "// expect: fake:unwatched leak\n@",
        f"// expect: fake:unwatched {PASS}\n@",
    ),
    "a family's line removed": ("right", "// expect: fake leak\n@", "@"),
    "a family's line kept whole": ("right", "// expect: fake pass\n@", f"// expect: fake {PASS}\n@"),
    "a rejection recorded": ("rejected", "@", "// expect: fake:rejected rejected (seen on fake 1.0)\n@"),
    "nothing to say": ("right", "// prose\n@", "// prose\n@"),
}


@pytest.mark.parametrize(("opening", "newline"), [("", "\n"), ("\ufeff", "\r\n"), (LICENCE, "\r")])
@pytest.mark.parametrize("change", CHANGES)
def test_only_expectations_change(gradsmith, change, opening, newline):
    target, *texts = CHANGES[change]
    before, after = ((opening + text.replace("@", CODE)).replace("\n", newline).encode() for text in texts)
    Path("a.swift").write_bytes(before)
    assert gradsmith(f"replay a.swift --target fake:{target} --update").status == 0
    assert Path("a.swift").read_bytes() == after
    again = gradsmith(f"replay a.swift --target fake:{target} --update --json").json
    assert (list(again["statuses"]), again["updated"]) == (["as-expected"], [])


def test_a_line_for_a_family_is_split_when_its_configurations_part(gradsmith, case, monkeypatch):
    monkeypatch.setattr("tests.fuzz.fakes.FakeTarget.usual_configurations", ("crash", "right", "rejected"))
    path = case("a", "expect: fake leak", code=CODE)
    assert gradsmith("replay cases --target fake --update").status == 0
    assert path.read_text() == (
        f"// expect: fake:crash {CRASH}\n// expect: fake:rejected rejected (seen on fake 1.0)\n{CODE}"
    )


def test_what_was_not_run_or_not_judged_stays(gradsmith, case):
    endless_slope = "@differentiable(reverse)\nfunc f(_ x: Double) -> Double { return 1 / x }"
    path = case("a", "at: 0", "expect: fake:missing leak", "expect: fake:right leak", code=endless_slope)
    before = path.read_bytes()
    assert gradsmith("replay cases --update").status == 1
    assert path.read_bytes() == before


def test_links_and_modes_are_kept(gradsmith, case):
    path = case("a")
    path.chmod(0o640)
    Path("link.swift").symlink_to(path)
    gradsmith("replay link.swift --target fake:crash --update")
    assert Path("link.swift").is_symlink()
    assert (CRASH in path.read_text(), path.stat().st_mode & 0o777) == (True, 0o640)
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("argument", ["", "cases/corpus/a.swift", "."])
def test_an_installed_package_is_never_written(gradsmith, case, monkeypatch, argument):
    path = case("corpus/a")
    monkeypatch.setattr("fuzz.case_files._PACKAGE", Path("cases").resolve())
    before = path.read_bytes()
    answer = gradsmith(f"replay {argument} --target fake:crash --update")
    assert (answer.status, path.read_bytes()) == (2, before)
    assert "installed package" in answer.err
