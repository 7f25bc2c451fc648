"""How soon a campaign finds each planted fault, and how small it makes it.

Usage: python benchmarks/planted_faults.py [--seeds 5] [--seed S] [--out DIR] [FAULT]...
"""

from dataclasses import replace
from itertools import islice
from pathlib import Path

import click
from native_programs import print_heading, print_row, seed_option, subjects

from fuzz.checking import check_batch
from fuzz.compiler.faults import FAULTS
from fuzz.reduce import reduce_case
from fuzz.targets.base import TargetOptions
from fuzz.targets.native.target import NativeTarget
from oracles.language.case import Header
from oracles.language.casefile import format_case
from oracles.language.walk import count_statements

MOST_PROGRAMS = 300


def find_and_reduce(target: NativeTarget, seed: int, out: Path | None) -> tuple[object, object, str]:
    for number, subject in enumerate(islice(subjects(seed), MOST_PROGRAMS), 1):
        [[result]] = check_batch([subject], [target])
        if result.is_finding:
            case = (reduce_case(subject.case, result, target) or subject).case
            if out:
                text = format_case(replace(case, header=Header(faults=target.options.faults)))
                (out / f"{target.options.faults[0]}-{seed}.swift").write_text(text)
            return number, count_statements(case.program), result.verdict
    return "none", "none", "not found"


@click.command()
@click.option("--seeds", default=5)
@seed_option
@click.option("--out", type=click.Path(exists=True, path_type=Path), help="A folder for the reduced cases.")
@click.argument("names", nargs=-1, type=click.Choice(sorted(FAULTS)))
def main(seeds: int, seed: int, out: Path | None, names: tuple[str, ...]) -> None:
    print(f"seeds {seed} to {seed + seeds - 1}")
    print_heading("Fault", "Verdicts", "Programs until found", "Statements once reduced")
    for name in names or sorted(FAULTS):
        with NativeTarget(FAULTS[name].configuration, TargetOptions(faults=(name,))) as target:
            found = [find_and_reduce(target, seed + n, out) for n in range(seeds)]
        numbers, sizes, verdicts = zip(*found, strict=True)
        print_row([f"`{name}`", *(", ".join(map(str, cells)) for cells in (sorted(set(verdicts)), numbers, sizes))])


if __name__ == "__main__":
    main()
