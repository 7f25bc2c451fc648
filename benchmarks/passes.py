"""What each optional pass does to the cost of one gradient, beside Onone, on programs that it changes.

Usage: python benchmarks/passes.py [--programs 300] [--seed S]
"""

from collections import Counter
from contextlib import ExitStack

import click
import numpy as np
from native_programs import judged, print_heading, print_row, seed_option, subjects

from fuzz.checking import Subject
from fuzz.compiler.pipeline import CONFIGURATIONS, Compilation
from fuzz.targets.base import TargetOptions
from fuzz.targets.native.marshal import DRIVER_SITE
from fuzz.targets.native.target import NativeTarget
from oracles.memory import Ledger
from oracles.observation import Category, EventKind
from oracles.scenarios import Action, plan

COSTS = ("allocations", "refcount_ops", "closure_allocations", "closure_refcount_ops", "freed_during_call")


def measure(target: NativeTarget, subject: Subject) -> Counter[str]:
    (observation,) = target.observe([subject.case])
    judgement = judged(observation, subject)
    if judgement.verdict.is_finding:
        return Counter(findings=1)
    step = next(i for i, each in enumerate(plan(len(subject.case.points))) if each.action is Action.CONSUME)
    ledger = Ledger(observation.trace)
    events = ledger.events[ledger.start_of(step) : ledger.checkpoints[step]]
    freed = (events["kind"] == EventKind.FREE) & (events["category"] == Category.CLOSURE)
    early = int(np.count_nonzero(freed & (events["site"] != DRIVER_SITE)))
    return Counter({cost: getattr(judgement, cost) for cost in COSTS[:-1]}, freed_during_call=early)


def applies(configuration: str, subject: Subject) -> bool:
    compilation = Compilation(subject.case.program, configuration)
    return configuration == "O" or (configuration in compilation.steps() and bool(compilation.fired))


@click.command()
@click.option("--programs", default=300)
@seed_option
def main(programs: int, seed: int) -> None:
    print(f"seed {seed}; each cost is the total on Onone, then with the pass")
    print_heading("configuration", "programs tried", "findings", *COSTS)
    with ExitStack() as stack:
        targets = {name: stack.enter_context(NativeTarget(name, TargetOptions())) for name in CONFIGURATIONS}
        plain, baselines = targets.pop("Onone"), {}
        for name, target in targets.items():
            before, after = Counter(), Counter()
            for index, subject in enumerate(subjects(seed)):
                if applies(name, subject):
                    if index not in baselines:
                        baselines[index] = measure(plain, subject)
                    before += baselines[index]
                    after += measure(target, subject) + Counter(programs=1)
                    if after["programs"] == programs:
                        break
            costs = [f"{before[cost]:,} to {after[cost]:,}" for cost in COSTS]
            print_row([name, index + 1, before["findings"] + after["findings"], *costs])


if __name__ == "__main__":
    main()
