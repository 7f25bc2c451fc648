"""What swarm selection and mutation each add, at equal CPU time on swift:Onone.

Usage: python benchmarks/aiming.py FOLDER [--seconds 300] [--seed S] [--way NAME]...

FOLDER is a campaign's. The first half of its causes are steered round and mutated. Each way then checks programs,
and its failures are attributed at no charge: to the later causes, or to none.
"""

import os
from contextlib import nullcontext
from dataclasses import replace
from itertools import count
from pathlib import Path
from unittest.mock import patch

import click
from native_programs import print_heading, print_row, seed_option

from fuzz.campaign.programs import make_program
from fuzz.checking import check_batch
from fuzz.generate.profile import Profile
from fuzz.generate.weights import FEATURE_PERCENT
from fuzz.records.findings import read_findings
from fuzz.records.layout import Shelf
from fuzz.reduce import Budget, Listener
from fuzz.targets.base import TargetOptions
from fuzz.targets.swift import SwiftTarget
from fuzz.triage.investigation import Investigation

PROFILE = Profile(SwiftTarget.features)
WAYS = {
    "both": PROFILE,
    "no swarm": PROFILE,
    "no mutation": replace(PROFILE, weights=(("holds-a-mutant", 0),)),
}


def failures_within(
    seconds: float, seed: int, profile: Profile, steered: list, target: SwiftTarget
) -> tuple[int, list]:
    start, indices, failures = sum(os.times()[:4]), count(), []
    while sum(os.times()[:4]) - start < seconds:
        subjects = [make_program(seed, next(indices), profile, steered)[0] for _ in range(target.batch_size)]
        results = zip(subjects, check_batch(subjects, [target], confirm=False), strict=True)
        failures += [(subject.case, result) for subject, [result] in results if result.is_finding]
    return next(indices), failures


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--seconds", default=300.0)
@click.option("--way", "ways", multiple=True, type=click.Choice(list(WAYS)), default=list(WAYS))
@seed_option
def main(folder: Path, seconds: float, ways: tuple[str, ...], seed: int) -> None:
    saved = sorted(read_findings(folder, Shelf.FINDINGS), key=lambda each: each.record.first_seen)
    causes = [replace(cause, case=replace(cause.case, path=None)) for each in saved if (cause := each.cause())]
    steered, target = causes[: len(causes) // 2], SwiftTarget("Onone", TargetOptions())
    print(f"seed {seed}")
    print_heading("Way", "Programs", "Failures with a later cause", "Distinct later causes", "Unexplained failures")
    for way in ways:
        with (
            patch.dict(FEATURE_PERCENT, dict.fromkeys(FEATURE_PERCENT, 100)) if way == "no swarm" else nullcontext()
        ):
            programs, failures = failures_within(seconds, seed, WAYS[way], steered, target)
        later, unexplained = [], 0
        for case, result in failures:
            investigation = Investigation([target], causes, Budget(candidates=0), Listener())
            later.append(
                {each.cause_id for each in investigation.run(case, [result])} - {each.id for each in steered}
            )
            unexplained += not investigation.is_complete
        print_row([way, programs, sum(map(bool, later)), len(set().union(*later)), unexplained])


if __name__ == "__main__":
    main()
