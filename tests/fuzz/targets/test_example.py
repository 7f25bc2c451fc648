"""The example target, where it is installed: `tox -e targets` installs it."""

import pytest

pytest.importorskip("gradsmith_autograd")


def test_it_conforms_and_passes_a_campaign(gradsmith):
    assert gradsmith("conform autograd").status == 0
    answer = gradsmith("run --target autograd --programs 20 --seed 1 --jobs 1 --json")
    assert answer.status == 0 and answer.json["verdicts"]["pass"] >= 18


def test_its_planted_rule_is_found_and_reduced(gradsmith):
    [finding] = gradsmith("run --target autograd:planted --programs 50 --seed 1 --jobs 1 -x --json").json[
        "findings"
    ]
    assert (finding["verdict"], finding["statements"]) == ("wrong-gradient", 1)
    assert "`tanh`" in finding["title"]
