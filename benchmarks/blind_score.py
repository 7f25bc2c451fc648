"""Delete or double one executed retain or release in each compiled program, and count what the oracles catch.

Usage: python benchmarks/blind_score.py [--programs 2000] [--seed S]

The programs take turns among the configurations that use LLVM at O0.
"""

import random
import re
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from itertools import cycle

import click
import numpy as np
from native_programs import judged, seed_option, subjects

from fuzz.compiler.codegen.module import write_module
from fuzz.compiler.pipeline import CONFIGURATIONS, Compilation
from fuzz.targets.base import TargetOptions
from fuzz.targets.native.target import NativeTarget
from oracles.observation import EventKind

COUNTING_CALL = re.compile(r"^call void @gs_(retain|release)\w*\(.*, i32 (\d+)\)\n", re.MULTILINE)


@click.command()
@click.option("--programs", default=2000)
@seed_option
def main(programs: int, seed: int) -> None:
    picker, outcomes, mutated, caught = random.Random(seed), Counter(), 0, 0
    with ExitStack() as stack:
        names = [name for name, each in CONFIGURATIONS.items() if not each.llvm_level]
        targets = cycle([stack.enter_context(NativeTarget(name, TargetOptions())) for name in names])
        for index, (subject, target) in enumerate(zip(subjects(seed), targets, strict=False)):
            compiled = write_module(Compilation(subject.case.program, target.configuration).finish())
            clean = target.execute(compiled, subject.case.points, fresh=True)
            if (verdict := judged(clean, subject).verdict).is_finding:
                raise click.ClickException(f"program {index} gives {verdict} on {target.name} as it is")
            events = clean.trace.events
            executed = set(events["site"][np.isin(events["kind"], (EventKind.RETAIN, EventKind.RELEASE))].tolist())
            calls = [call for call in COUNTING_CALL.finditer(compiled.llvm) if int(call[2]) in executed]
            if not calls:
                continue
            call, copies = picker.choice(calls), picker.choice((0, 2))
            llvm = compiled.llvm[: call.start()] + call[0] * copies + compiled.llvm[call.end() :]
            verdict = judged(
                target.execute(replace(compiled, llvm=llvm), subject.case.points, False), subject
            ).verdict
            change = f"{call[1]} {'doubled' if copies else 'deleted'}"
            outcomes[change, str(verdict)] += 1
            mutated, caught = mutated + 1, caught + verdict.is_finding
            if not verdict.is_finding:
                print(f"missed: program {index} on {target.name}, {change} at {compiled.sites[int(call[2])]}")
            if mutated == programs:
                break
    for (change, verdict), count in sorted(outcomes.items()):
        print(f"{change}: {verdict} {count}")
    print(f"seed {seed}: caught {caught} of {mutated}")


if __name__ == "__main__":
    main()
