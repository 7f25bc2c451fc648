"""The `swift` target beside a plain fuzzer, which makes one swiftc call and one process for each program."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

from fuzz.bench.measuring import Comparison, Side, campaign, run_script
from fuzz.campaign.aiming import profile_for
from fuzz.campaign.backlog import SECONDS_EACH
from fuzz.campaign.programs import make_program
from fuzz.campaign.spending import ERRANDS, EXPLAINING, IN_COMPILERS
from fuzz.checking import Result, Subject, check_alone
from fuzz.generate.profile import Profile
from fuzz.reduce import Budget, Listener
from fuzz.selection import select_features, select_targets
from fuzz.targets.base import Target
from fuzz.targets.registry import open_targets
from fuzz.triage.casebook import explaining
from fuzz.triage.causes import Cause
from fuzz.triage.investigation import Investigation, Learned
from fuzz.triage.known import read_known
from oracles.language.case import Case
from oracles.scenarios import Action, plan
from oracles.verdicts import Verdict

SECONDS_A_PROGRAM = 4  # roughly, for the plain fuzzer
_PLAIN = "one swiftc call and one process per program and configuration"


def compare_programs(seed: int, seconds: float, folder: Path) -> Comparison:
    """Both sides get the same programs, steered round the shipped faults. Theirs are made at no charge.

    One program may take as long as twenty others, so both sides must stop at the same one.
    """
    names, options = select_targets(["swift"])
    known, count, spent = read_known(["shipped"], names, options), math.ceil(seconds / SECONDS_A_PROGRAM), 0.0
    words = "--target=swift", "--known=shipped", "--no-reduce", f"--seed={seed}", f"--programs={count}"
    with open_targets(names, options) as targets, campaign(*words, folder=folder) as ours:
        profile = profile_for(select_features(targets, (), ()), known)
        for index in range(count):
            for target in targets:
                causes = [each for each in known.causes if each.bears_on(target.name)]
                spent += _one_gradient(make_program(seed, index, profile, causes)[0], target, folder)
    # Running the known cases again is paid once, however long the night.
    ours_spent = {
        name: each for name, each in ours["cpu_seconds_by_activity"].items() if not name.startswith(ERRANDS)
    }
    total = sum(ours_spent.values())
    triage = sum(each for name, each in ours_spent.items() if name.startswith(EXPLAINING))
    own = sum(each for name, each in ours_spent.items() if not name.endswith(IN_COMPILERS))
    return Comparison(
        "programs",
        _PLAIN,
        Side(ours["programs"], total, {"share_of_own_code": own / total, "share_of_triage": triage / total}),
        Side(count, spent),
    )


def _one_gradient(subject: Subject, target: Target, folder: Path) -> float:
    step = next(at for at, each in enumerate(plan(len(subject.case.points))) if each.action is Action.CONSUME)
    for name, text in target.reproducer(subject.case, Verdict.WRONG_GRADIENT, step, subject.expectation).items():
        (folder / name).write_text(text, encoding="utf-8")
    return run_script("sh reproduce.sh", folder)[1]


def compare_faults(seed: int, seconds: float, folder: Path) -> Comparison:
    """From nothing known. Their failures are grouped afterwards at no charge, with the help of our findings."""
    names, options = select_targets(["swift"])
    words = "--target=swift", f"--seed={seed}", "--out=ours"
    with open_targets(names, options) as targets:
        profile, failures = Profile(select_features(targets, (), ())), []
        with campaign(*words, cpu_seconds=seconds, folder=folder) as ours:
            start, spent, programs = sum(os.times()[:4]), 0.0, 0
            while spent < seconds:
                subject, _ = make_program(seed, programs, profile)
                results = [check_alone(subject, target) for target in targets]
                failures += [(subject.case, each) for each in results if each.is_finding][:1]
                spent, programs = sum(os.times()[:4]) - start, programs + 1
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
        Side(
            len(theirs), spent, {"programs": programs, "failing": len(failures), "not_hidden": sum(theirs.values())}
        ),
    )


def faults_behind(
    failures: Sequence[tuple[Case, Result]], causes: Sequence[Cause], targets: Sequence[Target]
) -> dict[str, bool]:
    """Every cause in a failing program, and whether one of the failures may be its own. Another hid the rest."""
    investigation = Investigation(targets, causes, Budget(seconds=SECONDS_EACH), Listener())
    found = set()
    for case, failure in failures:
        for step in investigation.run(case, [failure]):
            found.add(step.twin_id or step.discovery.cause.id if isinstance(step, Learned) else step.cause_id)

    def may_have_shown(cause: Cause) -> bool:
        return any(explaining([cause], failure) and cause.is_held_by(case) for case, failure in failures)

    return {each: may_have_shown(investigation.causes[each]) for each in found}
