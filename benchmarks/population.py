"""What generated programs are like, with every feature on.

Usage: python benchmarks/population.py [--programs 3000] [--seed S]
"""

import time

import click
import numpy as np
from native_programs import print_heading, print_row, seed_option

from fuzz.generate import generate_case
from fuzz.generate.choices import seeded_choices
from fuzz.generate.profile import Profile
from fuzz.tuning import collect_seldom
from oracles.language.walk import count_statements
from oracles.numeric import evaluate


def spread(values: list) -> str:
    return ", ".join(f"{each:.3g}" for each in np.quantile(values, (0.5, 0.99, 1)))


@click.command(help=__doc__)
@click.option("--programs", default=3000)
@seed_option
def main(programs: int, seed: int) -> None:
    collect_seldom()
    start = time.process_time()
    cases = [generate_case(seeded_choices(seed, index), Profile()) for index in range(programs)]
    seconds = time.process_time() - start
    sound = [each for case in cases if (each := evaluate(case, profile=True)).defect is None]
    points, runs = [point for each in sound for point in each.expectation.points], [each.profile for each in sound]
    conclusive = sum(any(point.doubt is None for point in each.expectation.points) for each in sound)
    floating = sum(each.floating_statements for each in runs)
    branching = [each for each in runs if "branch" in each.features]
    executing = (np.mean([name in each.features for each in runs]) for name in ("loop", "branch", "generic call"))
    print(f"seed {seed}")
    print_heading("Measure", "Value")
    for row in {
        "No defect, and a conclusive point": f"{conclusive / programs:.1%}",
        "Statements: median, 99th percentile, most": spread([count_statements(each.program) for each in cases]),
        "Operations at a point: the same": spread([each.operations for each in points if each.operations]),
        "Largest output at a point: the same": spread([np.abs(each.values).max() for each in points]),
        "Programs that execute a loop, a branch, a generic call": ", ".join(f"{each:.0%}" for each in executing),
        "Executed floating-point statements on a differentiable path to the result": (
            f"{sum(each.affecting_statements for each in runs) / floating:.0%}"
        ),
        "The same, on a path from an input": f"{sum(each.active_statements for each in runs) / floating:.0%}",
        "Programs that branch and whose points take different paths": (
            f"{np.mean([len(set(each.paths)) > 1 for each in branching]):.0%}"
        ),
        "CPU time to generate a program": f"{1000 * seconds / programs:.1f} ms",
    }.items():
        print_row(row)


if __name__ == "__main__":
    main()
