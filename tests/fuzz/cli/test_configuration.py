import os
from pathlib import Path

import pytest

from fuzz.cli.run import run


def settings(table, line=""):
    Path("pyproject.toml").write_text(f"\ufeff[tool.gradsmith]\r\n{table}", encoding="utf-8")
    Path("below").mkdir()
    os.chdir("below")
    return run.make_context("run", line.split()).params


@pytest.mark.usefixtures("fakes")
def test_keys_are_options_and_paths_are_relative_to_the_file():
    given = settings('target = "swift"\ntime = "2m"\nknown = ["shipped", "cases"]\njobs = 3\nno-reduce = true')
    assert (given["requests"], given["seconds"], given["jobs"], given["no_reduce"]) == (("swift",), 120, 3, True)
    assert given["known"] == ("shipped", "../cases")


@pytest.mark.usefixtures("fakes")
def test_the_command_line_sets_aside_what_would_clash_with_it():
    given = settings('target = "swift"\nswift-flag = "-g"\ntime = 60\nseed = 4', "--programs 5 --fault a")
    assert (given["requests"], given["swift_flags"], given["seconds"]) == ((), (), None)
    assert (given["programs"], given["seed"]) == (5, 4)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("targets = 1", "did you mean 'target'"),
        ("jobs = 0", "jobs: 0 is not in the range"),
        ('time = "soon"', "time: 'soon' is not a length of time"),
        ("out = [1]", "out: it takes one value"),
        ("time = 1\nprograms = 1", "not both"),
        ("time = 1h", "line 2"),
    ],
)
def test_a_bad_setting_names_the_file(gradsmith, table, words):
    Path("pyproject.toml").write_text(f"[tool.gradsmith]\n{table}")
    answer = gradsmith("run")
    assert (answer.status, answer.err.partition(":")[0]) == (2, str(Path("pyproject.toml").absolute()))
    assert words in answer.err
