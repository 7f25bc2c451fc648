"""The `swift` target beside a plain fuzzer, which makes one swiftc call and one process for each program."""

import math
import os
import time
from collections.abc import Sequence
from pathlib import Path

from fuzz.bench.measuring import Comparison, Side, command, run_script
from fuzz.campaign.aiming import profile_for
from fuzz.campaign.programs import make_program
from fuzz.checking import Result, Subject, judge_observation
from fuzz.generate.profile import Profile
from fuzz.reduce import Budget, Listener
from fuzz.selection import select_features, select_targets
from fuzz.targets.base import Target
from fuzz.targets.registry import open_targets
from fuzz.triage.causes import Cause
from fuzz.triage.investigation import Investigation, Learned
from fuzz.triage.known import read_known
from oracles.language.case import Case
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
    words = "run", "--target=swift", f"--seed={seed}", f"--time={seconds}", "--jobs=1", "--out=ours"
    with open_targets(names, options) as targets:
        profile, failures = Profile(select_features(targets, (), ())), []
        with command(*words, folder=folder) as ours:
            start, deadline, programs = sum(os.times()[:4]), time.monotonic() + seconds, 0
            while not programs or time.monotonic() < deadline:
                subject, _ = make_program(seed, programs, profile)
                results = [_checked_alone(subject, target) for target in targets]
                failures += [(subject.case, each) for each in results if each.is_finding][:1]
                programs += 1
            spent = sum(os.times()[:4]) - start
        causes = read_known(["ours"], names, options, folder).causes
        theirs = faults_behind(failures, [each for each in causes if each.triggers], targets)
    return Comparison(
        "distinct faults",
        f"{_PLAIN}, with no steering",
        Side(
            sum(each["reduced"] != "no" for each in ours["findings"]),
            ours["cpu_seconds"],
            {"programs": ours["programs"]},
        ),
        Side(len(theirs), spent, {"programs": programs, "failing": len(failures)}),
    )


def _checked_alone(subject: Subject, target: Target) -> Result:
    observation = target.observe_alone(subject.case)
    return judge_observation(observation, subject.expectation, len(subject.case.points), target)


def faults_behind(
    failures: Sequence[tuple[Case, Result]], causes: Sequence[Cause], targets: Sequence[Target]
) -> set[str]:
    """They are credited with every cause in a failing program, also those that another hid."""
    investigation = Investigation(targets, causes, Budget(seconds=math.inf), Listener())
    found = set()
    for case, failure in failures:
        for step in investigation.run(case, [failure]):
            found.add(step.twin_id or step.discovery.cause.id if isinstance(step, Learned) else step.cause_id)
    return found
