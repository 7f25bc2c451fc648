"""Each test runs pytest in a process of its own, as a user would."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from fuzz.campaign.programs import make_program
from fuzz.generate.profile import Profile
from oracles.language.printer import print_program
from tests.fuzz.fakes import PLUGIN, is_unlucky

ROOT = Path(__file__).parents[3]
CODE = "import _Differentiation\n@differentiable(reverse)\nfunc f(_ x: Double) -> Double { return sin(x) }\n"


class Run:
    def __init__(self, line):
        done = subprocess.run(
            [sys.executable, "-m", "pytest", "-p", "no:hypothesispytest", "--junitxml=j.xml", *shlex.split(line)],
            env={name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
            | {"PYTHONPATH": os.pathsep.join((str(PLUGIN), str(ROOT)))},
            capture_output=True,
            text=True,
        )
        self.status, self.text = done.returncode, done.stdout + done.stderr

    @property
    def tests(self):
        return {
            f"{each.get('classname')}::{each.get('name')}": each
            for each in ElementTree.parse("j.xml").iter("testcase")
        }

    @property
    def outcomes(self):
        kinds = {name: [part.get("type", part.tag) for part in each] for name, each in self.tests.items()}
        return {name: kind[0].removeprefix("pytest.") if kind else "pass" for name, kind in kinds.items()}


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


@pytest.fixture(autouse=True)
def _project(fakes):
    write("pytest.ini", "[pytest]\n")


def test_it_imports_and_changes_nothing_until_asked():
    write("fuzz/__init__.py", "")
    write(
        "fuzz/test_own.py",
        "import sys, fuzz\n"
        "def test_own(request):\n"
        "    assert request.config.pluginmanager.has_plugin('gradsmith')\n"
        "    assert not {'oracles', 'numpy', 'llvmlite', 'fuzz.pytest_plugin'} & set(sys.modules)\n",
    )
    write("cases/a.swift", CODE)
    assert Run("").outcomes == {"fuzz.test_own::test_own": "pass"}
    hidden = Run("--gradsmith-corpus cases")
    assert hidden.status == pytest.ExitCode.USAGE_ERROR
    assert "hides gradsmith's" in hidden.text


def test_a_plain_fuzz_folder_does_not_hide_ours():
    write("fuzz/conftest.py", "")
    write("fuzz/test_own.py", "import fuzz.errors\ndef test_own(): pass")
    assert Run("fuzz --import-mode=importlib").outcomes == {"fuzz.test_own::test_own": "pass"}


def test_a_corpus_under_xdist():
    cases = {
        "good": "// fault: imprecise-rule",
        "known": "// expect: fake:crash compiler-crash (seen on fake 0.9)",
        "changed": "// expect: fake:crash leak",
        "fixed": "// expect: fake:right leak\n// <&> \x1b[0m",
        "rejected": "// expect: fake:rejected pass",
        "absent": "// expect: fake:missing leak",
        "malformed": "// expect: nonsense",
        "foreign": "class C {}",
    }
    for name, comments in cases.items():
        write(f"cases/{name}.swift", f"{comments}\n{CODE}")
    run = Run("--gradsmith-corpus cases -n 2 -k 'not native:O or Onone'")
    assert {name: kind for name, kind in run.outcomes.items() if kind != "pass"} == {
        "cases.known.swift::fake:crash": "xfail",
        "cases.changed.swift::fake:crash": "failure",
        "cases.fixed.swift::fake:right": "failure",
        "cases.rejected.swift::fake:rejected": "failure",
        "cases.absent.swift::fake:missing": "skip",
        "cases.malformed.swift::malformed": "failure",
        "cases.foreign.swift::native:Onone": "skip",
    }
    assert run.outcomes["cases.good.swift::native:Onone+imprecise-rule"] == "pass"
    assert "cases.good.swift::native:O" not in run.outcomes
    failure = run.tests["cases.changed.swift::fake:crash"][0].text
    assert "changed verdict: expected leak, saw compiler-crash" in failure
    assert CODE in failure
    assert ".py" not in failure
    assert "seen on fake 0.9" in run.tests["cases.known.swift::fake:crash"][0].get("message")


def test_a_requested_target_that_is_missing_fails_even_a_known_fault():
    write("cases/a.swift", f"// expect: fake:missing leak\n{CODE}")
    run = Run("--gradsmith-corpus cases --gradsmith-programs 1 --gradsmith-target fake:missing")
    assert list(run.outcomes.values()) == ["failure", "failure"]
    assert "install the fake compiler" in run.text
    assert "Error" not in run.text


def test_a_campaign_has_one_seed_and_the_programs_of_gradsmith_run():
    run = Run("--gradsmith-programs 24 --gradsmith-target fake:wrong -n 2 -q")
    seed, command = re.search(r"gradsmith: seed (\d+)\. To repeat: pytest (.*)", run.text).groups()
    for index in range(24):
        case = make_program(int(seed), index, Profile())[0].case
        failure = run.tests[f"gradsmith::seed-{seed}-program-{index}[fake:wrong]"].find("failure")
        assert (failure is not None) == is_unlucky(case)
        assert failure is None or print_program(case.program) in failure.text
    outcomes = run.outcomes
    assert Run(command).outcomes == outcomes


@pytest.mark.parametrize("workers", [0, 2])
def test_programs_go_in_batches_to_a_target_that_stays_open(workers):
    write(
        "conftest.py",
        "from tests.fuzz.fakes import FakeTarget\n"
        "def log(word):\n"
        "    with open('log', 'a') as file: print(word, file=file)\n"
        "observe = FakeTarget.observe\n"
        "FakeTarget.batch_size = 4\n"
        "FakeTarget.observe = lambda self, cases: log(len(cases)) or observe(self, cases)\n"
        "FakeTarget.close = lambda self: log('closed')\n",
    )
    Run(f"--gradsmith-programs 40 --gradsmith-seed 1 --gradsmith-target fake:right -n {workers}")
    log = Path("log").read_text().split()
    sizes = [int(word) for word in log if word != "closed"]
    assert (sum(sizes), max(sizes), log.count("closed"), log[-1]) == (40, 4, workers + 1, "closed")


def test_a_campaign_that_checks_nothing_fails():
    run = Run("--gradsmith-programs 2 --gradsmith-target fake:rejected")
    assert (run.status, set(run.outcomes.values())) == (1, {"skip"})
    assert "checked nothing" in run.text


def test_a_corpus_that_checks_nothing_fails():
    Path("typos").mkdir()
    Path("typos/a.swift").write_text("@differentiable(reverse)\nfunc f(_ x: Double) -> Double { x * z }")
    run = Run("--gradsmith-corpus=typos")
    assert (run.status, "the corpus checked nothing" in run.text) == (1, True)


def test_ini_forms_serve_the_whole_suite_and_not_one_file():
    settings = "testpaths = t\ngradsmith_corpus = cases\ngradsmith_target = fake:right\ngradsmith_programs = 1"
    write("pytest.ini", f"[pytest]\n{settings}\ngradsmith_seed = 0\n")
    write("t/test_own.py", "def test_own(): pass")
    write("cases/a.swift", CODE)
    write("cases/b.swift", CODE)
    own, a, b = "t.test_own::test_own", "cases.a.swift::fake:right", "cases.b.swift::fake:right"
    assert list(Run("").outcomes) == [own, a, b, "gradsmith::seed-0-program-0[fake:right]"]
    assert list(Run("t/test_own.py").outcomes) == [own]
    assert list(Run("cases/b.swift::fake:right").outcomes) == [b]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--gradsmith-corpus gone", "gone: there is no such corpus"),
        ("--gradsmith-programs many", "take a whole number"),
        ("--gradsmith-programs 1 --gradsmith-without fro", "--gradsmith-without: there is no 'fro'"),
    ],
)
def test_bad_options_are_usage_errors(line, message):
    run = Run(line)
    assert run.status == pytest.ExitCode.USAGE_ERROR
    assert message in run.text


def test_known_faults_keep_a_campaign_green_under_xdist_and_a_new_one_fails_reduced():
    loop = "func f(_ x: Double) -> Double { var a = x; repeat { a *= 2 } while a < 9; return a }"
    head = "// at: 0.5\n// expect: fake:picky {}\n// trigger: {}\n@differentiable(reverse)\n"
    write("known/loop.swift", head.format("compiler-crash", "a `repeat` loop") + loop)
    line = "--gradsmith-target=fake:picky --gradsmith-seed=1 --gradsmith-known=known --gradsmith-programs="
    partly = Run(f"{line}20 -x")
    assert partly.status == 1
    assert "// wrong gradient: a use of `tanh`" in partly.text
    maths = "func f(_ x: Double) -> Double { tanh(x) }"
    write("known/maths.swift", head.format("wrong-gradient", "a use of `tanh`") + maths)
    green = Run(f"{line}45 -n 2")
    assert green.status == 0
    assert {"pass", "xfail"} <= set(green.outcomes.values())
