"""The `swift` target beside a plain fuzzer, which makes one swiftc call and one process for each program."""

import os
import time
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from fuzz.bench.measuring import Comparison, Side, command, run_script
from fuzz.campaign.aiming import profile_for
from fuzz.campaign.programs import make_program
from fuzz.checking import Subject, judge_observation
from fuzz.generate.profile import Profile
from fuzz.selection import select_features, select_targets
from fuzz.targets.base import Target
from fuzz.targets.registry import open_targets
from fuzz.triage.known import read_known
from oracles.language.casefile import format_case
from oracles.scenarios import Action, plan
from oracles.verdicts import Verdict

_PLAIN = "one swiftc call and one process per program and configuration"


def compare_programs(seed: int, seconds: float, folder: Path) -> Comparison:
    """Both sides get the same programs, steered round the shipped faults. Theirs are made at no charge."""
    names, options = select_targets(["swift"])
    known, deadline, checked, spent = read_known(["shipped"], names, options), time.monotonic() + seconds, 0, 0.0
    words = (
        "run",
        "--target=swift",
        "--known=shipped",
        "--no-reduce",
        f"--seed={seed}",
        f"--time={seconds}",
        "--jobs=1",
    )
    with open_targets(names, options) as targets, command(*words, folder=folder) as ours:
        profile = profile_for(select_features(targets, (), ()), known)
        while not checked or time.monotonic() < deadline:
            for target in targets:
                causes = [each for each in known.causes if each.bears_on(target.name)]
                spent += _one_gradient(make_program(seed, checked, profile, causes)[0], target, folder)
            checked += 1
    checking = {name: each for name, each in ours["cpu_seconds_by_activity"].items() if name.startswith("checking")}
    own_share = sum(each for name, each in checking.items() if "Python" in name) / sum(checking.values())
    return Comparison(
        "programs",
        _PLAIN,
        Side(ours["programs"], sum(checking.values()), {"share_in_python": own_share}),
        Side(checked, spent),
    )


def _one_gradient(subject: Subject, target: Target, folder: Path) -> float:
    step = next(at for at, each in enumerate(plan(len(subject.case.points))) if each.action is Action.CONSUME)
    for name, text in target.reproducer(subject.case, Verdict.WRONG_GRADIENT, step, subject.expectation).items():
        (folder / name).write_text(text, encoding="utf-8")
    return run_script("sh reproduce.sh", folder)[1]


def compare_faults(seed: int, seconds: float, folder: Path) -> Comparison:
    """From nothing known. Their failures are grouped afterwards at no charge, with the help of our findings."""
    names, options = select_targets(["swift"])
    (failures := folder / "failures").mkdir()
    words = "run", "--target=swift", f"--seed={seed}", f"--time={seconds}", "--jobs=1", "--out=ours"
    with open_targets(names, options) as targets, command(*words, folder=folder) as ours:
        start, programs = sum(os.times()[:4]), 0
        for programs, subject in enumerate(_unsteered(seed, targets), start=1):
            if any(_fails(subject, target) for target in targets):
                (failures / f"{programs}.swift").write_text(format_case(subject.case), encoding="utf-8")
            if (spent := sum(os.times()[:4]) - start) >= seconds:
                break
    found = 0
    if any(failures.iterdir()):
        with command(
            "triage", failures, "--target=swift", "--known=ours", "--out=theirs", folder=folder
        ) as grouped:
            pass
        found = _faults(grouped)
    return Comparison(
        "distinct faults",
        f"{_PLAIN}, with no steering",
        Side(_faults(ours), ours["cpu_seconds"], {"programs": ours["programs"]}),
        Side(found, spent, {"programs": programs}),
    )


def _unsteered(seed: int, targets: Sequence[Target]) -> Iterator[Subject]:
    profile = Profile(select_features(targets, (), ()))
    return (make_program(seed, index, profile)[0] for index in count())


def _fails(subject: Subject, target: Target) -> bool:
    return judge_observation(
        target.observe_alone(subject.case), subject.expectation, len(subject.case.points), target
    ).is_finding


def _faults(summary: dict[str, Any]) -> int:
    return sum(each["reduced"] != "no" for each in summary["findings"])
