"""How many of the programs that reveal each planted fault would still reveal it under a simpler check.

Usage: python benchmarks/simpler_checks.py [--programs 150] [--seed S]

Each simpler check takes the place of one part of ours and keeps the rest, so it flatters the real thing:

- Tracked only: the memory oracle sees no events but those of Tracked boxes. A program that our runtime stopped
  counts as caught, although without the runtime it might have run on.
- One call: only the first gradient at each point, made and consumed, and the original function.
- Differences: a gradient is wrong only outside torch.autograd.gradcheck's tolerances. They are applied round the
  exact gradient, as if central differences had no error of their own.
"""

from dataclasses import replace
from itertools import islice

import click
import numpy as np
from native_programs import judged, print_heading, print_row, seed_option, subjects

from fuzz.checking import Subject
from fuzz.compiler.faults import FAULTS
from fuzz.targets.base import TargetOptions
from fuzz.targets.native.target import NativeTarget
from oracles.expectation import Expectation
from oracles.observation import Category, Ending, EventKind, Observation
from oracles.scenarios import CONSUMING_SCENARIO, Action, plan

ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE = 1e-5, 1e-3


def by_tracked_only(observation: Observation, subject: Subject) -> bool:
    if observation.ending is not Ending.FINISHED:
        return True
    events = observation.trace.events
    seen = events[(events["category"] == Category.TRACKED) | (events["kind"] == EventKind.CHECKPOINT)]
    return judged(replace(observation, trace=replace(observation.trace, events=seen)), subject).verdict.is_finding


def by_one_call(target: NativeTarget, subject: Subject) -> bool:
    """Each point in a run of its own, since a failure in a later scenario at one would hide the next."""
    for point, expected in zip(subject.case.points, subject.expectation.points, strict=True):
        single = Subject(replace(subject.case, points=(point,)), Expectation("dual numbers", (expected,)))
        (observation,) = target.observe([single.case])
        last = max(i for i, step in enumerate(plan(1)) if step.scenario == CONSUMING_SCENARIO)
        assert plan(1)[last].action is Action.CONSUME
        if len(observation.outputs) <= last:
            return True
        checkpoints = np.flatnonzero(observation.trace.events["kind"] == EventKind.CHECKPOINT)
        trace = replace(observation.trace, events=observation.trace.events[: checkpoints[last] + 1])
        # Cut short as if it had timed out in the next step, so that any other symptom is from the steps before.
        cut = replace(observation, ending=Ending.TIMED_OUT, outputs=observation.outputs[: last + 1], trace=trace)
        if judged(cut, single).others:
            return True
    return False


def by_differences(observation: Observation, subject: Subject) -> bool:
    points = tuple(
        replace(
            each,
            jacobian_bounds=each.jacobian_bounds + ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * abs(each.jacobian),
        )
        for each in subject.expectation.points
    )
    return judged(observation, Subject(subject.case, Expectation("differences", points))).verdict.is_finding


@click.command()
@click.option("--programs", default=150)
@seed_option
def main(programs: int, seed: int) -> None:
    chosen = list(islice(subjects(seed), programs))
    print(f"seed {seed}, {programs} programs")
    print_heading("Fault", "All our checks", "Tracked only", "One call", "Differences")
    for name, fault in sorted(FAULTS.items()):
        counts = np.zeros(4, int)
        with NativeTarget(fault.configuration, TargetOptions(faults=(name,))) as target:
            for subject in chosen:
                (observation,) = target.observe([subject.case])
                if judged(observation, subject).verdict.is_finding:
                    simpler = by_tracked_only(observation, subject), by_one_call(target, subject)
                    counts += (True, *simpler, by_differences(observation, subject))
        print_row([f"`{name}`", *counts.tolist()])


if __name__ == "__main__":
    main()
