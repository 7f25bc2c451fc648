"""The CPU time of the swift target beside one swiftc call and one process per program, on programs that pass.

Usage: python benchmarks/swift_batching.py [--programs 16] [--seed S] [--without FEATURES] [FILE]...

With files, their programs are measured in place of generated ones. The other side builds and runs the program
with one plain gradient call, which is less work than our scenarios.
"""

import os
import secrets
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count, islice
from pathlib import Path

import click

from fuzz.checking import Subject, check_batch
from fuzz.generate import generate_case
from fuzz.generate.choices import seeded_choices
from fuzz.generate.profile import Profile
from fuzz.targets.base import TargetOptions
from fuzz.targets.swift import SwiftTarget
from fuzz.targets.swift.batches import LARGEST_BATCH
from oracles.language.case import Case
from oracles.language.casefile import read_any_case
from oracles.language.features import FEATURES
from oracles.numeric import evaluate
from oracles.scenarios import Action, plan
from oracles.verdicts import Verdict


def cpu_seconds(work: Callable[[], object]) -> tuple[float, float]:
    """Over all processes, and of this one alone."""
    before = os.times()
    work()
    spent = [after - earlier for after, earlier in zip(os.times(), before, strict=True)]
    return sum(spent[:4]), sum(spent[:2])


def passing(cases: Iterator[Case], targets: Sequence[SwiftTarget], wanted: int) -> list[Subject]:
    found: list[Subject] = []
    while len(found) < wanted and (more := list(islice(cases, wanted - len(found)))):
        subjects = [Subject(case, expectation) for case in more if (expectation := evaluate(case).expectation)]
        for subject, results in zip(subjects, check_batch(subjects, targets, confirm=False), strict=True):
            found += [subject] * all(result.verdict is Verdict.PASS for result in results)
    return found


def batched(subjects: Sequence[Subject], target: SwiftTarget) -> None:
    list(check_batch(subjects, [target], confirm=False))


def one_by_one(programs: Sequence[dict[str, str]]) -> None:
    for files in programs:
        with tempfile.TemporaryDirectory() as folder:
            for name, text in files.items():
                Path(folder, name).write_text(text, encoding="utf-8")
            subprocess.run(["sh", "reproduce.sh"], cwd=folder, capture_output=True, check=True)


def plain_program(subject: Subject, target: SwiftTarget) -> dict[str, str]:
    step = next(at for at, each in enumerate(plan(len(subject.case.points))) if each.action is Action.CONSUME)
    return target.reproducer(subject.case, Verdict.WRONG_GRADIENT, step, subject.expectation)


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False))
@click.option("--programs", default=LARGEST_BATCH)
@click.option("--seed", default=secrets.randbelow(2**32), show_default="a fresh one")
@click.option("--without", default="", help="Features to leave out, with commas between.")
def main(files: Sequence[str], programs: int, seed: int, without: str) -> None:
    targets = [SwiftTarget(each, TargetOptions()) for each in SwiftTarget.usual_configurations]
    profile = Profile(features=frozenset(FEATURES) - set(without.split(",")))
    given = (replace(case, source=None) for case in map(read_any_case, files) if isinstance(case, Case))
    generated = (generate_case(seeded_choices(seed, index), profile) for index in count())
    subjects = passing(given if files else generated, targets, programs)
    print(f"{len(subjects)} programs{'' if files else f', seed {seed}'}; CPU milliseconds per program")
    for target in targets:
        ours, python = cpu_seconds(partial(batched, subjects, target))
        theirs, _ = cpu_seconds(partial(one_by_one, [plain_program(subject, target) for subject in subjects]))
        each = 1000 / len(subjects)
        print(
            f"{target.name}: batched {ours * each:.0f} ({python / ours:.1%} in Python), "
            f"one by one {theirs * each:.0f}: {theirs / ours:.2f} times"
        )


if __name__ == "__main__":
    main()
