"""What the benchmarks of the built-in compiler share."""

import secrets
from collections.abc import Iterator, Sequence
from itertools import count

import click

from fuzz.campaign.programs import make_program
from fuzz.checking import Subject
from fuzz.generate.profile import Profile
from fuzz.targets.native.target import NativeTarget
from oracles.judge import Judgement, judge
from oracles.observation import Observation

seed_option = click.option("--seed", type=int, default=lambda: secrets.randbelow(2**32), help="[default: random]")


def subjects(seed: int) -> Iterator[Subject]:
    """The programs of a campaign on this seed."""
    profile = Profile(features=NativeTarget.features)
    return (make_program(seed, index, profile)[0] for index in count())


def judged(observation: Observation, subject: Subject) -> Judgement:
    return judge(observation, subject.expectation, NativeTarget.memory_model, len(subject.case.points))


def print_row(cells: Sequence[object]) -> None:
    print(f"| {' | '.join(f'{cell:,}' if isinstance(cell, int) else str(cell) for cell in cells)} |", flush=True)


def print_heading(*titles: str) -> None:
    print_row(titles)
    print_row(["---"] * len(titles))
