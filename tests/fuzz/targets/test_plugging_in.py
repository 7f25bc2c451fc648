"""Targets from other packages: the base for gradients only, and the check of conformance."""

import os
import signal
import time
from dataclasses import replace
from types import SimpleNamespace
from typing import ClassVar

import pytest

from fuzz.checking_files import check_case
from fuzz.conformance import problems_of
from fuzz.targets import registry
from fuzz.targets.base import TargetOptions, TargetUnavailableError
from fuzz.targets.gradients import GradientTarget
from oracles.observation import Ending, Observation
from oracles.verdicts import Verdict
from tests.fuzz.compiler.programs import case_of
from tests.fuzz.fakes import FakeTarget, right


class Squaring(GradientTarget):
    """It takes every program for `x * x`."""

    family = "squaring"
    configurations: ClassVar = {}
    features = frozenset()
    version = "1"
    step_seconds = 0.3

    def evaluate(self, program, point):
        return [point[0] ** 2 + (self.configuration == "mistranslates")]

    def differentiate(self, program, point):
        if self.configuration == "raises":
            raise KeyError("no rule")
        if self.configuration == "segfaults":
            os.kill(os.getpid(), signal.SIGSEGV)
        while self.configuration == "hangs":
            pass
        if self.configuration == "blocks":
            time.sleep(1000)
        if self.configuration == "gives-lone-numbers":
            return point[0] ** 2, lambda seeds: 2 * point[0] * seeds[0]
        ignores = self.configuration == "ignores-seeds"
        return [point[0] ** 2], lambda seeds: [2 * point[0] * (1 if ignores else seeds[0])]


@pytest.mark.parametrize(
    ("configuration", "verdict"),
    [
        ("right", Verdict.PASS),
        ("ignores-seeds", Verdict.WRONG_GRADIENT),
        ("raises", Verdict.COMPILER_CRASH),
        ("segfaults", Verdict.RUNTIME_CRASH),
        ("hangs", Verdict.TIMEOUT),
        ("blocks", Verdict.TIMEOUT),
        ("gives-lone-numbers", Verdict.PASS),
        ("mistranslates", Verdict.INCONCLUSIVE),
    ],
)
def test_whatever_a_library_does_is_a_verdict(configuration, verdict):
    case = case_of("// at: 1.5\nENTRY(_ x: Double) -> Double { x * x }")
    with Squaring(configuration, TargetOptions()) as target:
        assert check_case(case, [target], confirm=False)[0].verdict is verdict


def problems(**changes):
    def start(self, configuration, options):
        FakeTarget.__init__(self, configuration, options)
        self.features = changes.get("features", frozenset({"if", "for"}))

    family = type("Changed", (FakeTarget,), {"__init__": start, **changes})
    return [f"{each.check}: {each.message}" for each in problems_of(family, "right", TargetOptions())]


def without_for(self, case):
    return Observation(Ending.UNSUPPORTED, message="no loops") if "For(" in repr(case.program) else right(case)


def test_a_sound_target_has_no_problems(gradsmith):
    assert problems() == []
    assert gradsmith("conform fake:right").status == 0
    answer = gradsmith("conform fake:crash --json")
    assert answer.status == 1 and answer.json["problems"][0]["check"] == "observe_alone"


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"features": frozenset({"loops"})}, "declarations: `features` has loops"),
        ({"version": "one\ntwo"}, "declarations: `version`"),
        ({"usual_configurations": ("absent",)}, "declarations: `usual_configurations`"),
        (
            {"observe": lambda self, cases: [right(each) for each in cases[::-1]]},
            "observe: a case that passes alone",
        ),
        ({"observe": lambda self, cases: []}, "observe: it gave 0 observations for 4"),
        ({"_right": lambda self, case: replace(right(case), outputs=[[1.0]])}, "observe_alone: it gave 1 outputs"),
        ({"_right": lambda self, case: {}["key"]}, "observe_alone: it raised KeyError at test_plugging_in.py"),
        ({"_right": without_for}, "feature for: it declares this, but calls a program unsupported"),
    ],
)
def test_each_mistake_is_named_once(changes, said):
    [problem] = problems(**changes)
    assert problem.startswith(said)


@pytest.mark.parametrize(
    ("load", "said"),
    [
        (lambda: 1 / 0, "cannot be loaded"),
        (lambda: GradientTarget, "must set `family`"),
        (lambda: type("Listed", (FakeTarget,), {"configurations": ["right"]}), "a dict"),
        (lambda: type("Bare", (FakeTarget,), {"usual_configurations": "right"}), "a tuple"),
    ],
)
def test_a_broken_package_is_an_unavailable_target(monkeypatch, load, said):
    monkeypatch.setattr(registry, "family_names", lambda: ["fake"])
    monkeypatch.setattr(registry, "_entry_points", lambda: {"fake": SimpleNamespace(load=load, value="a:B")})
    with pytest.raises(TargetUnavailableError, match=said):
        registry.load_family("fake")
