"""Plants six faults at once, and counts how many come out as a finding of their own.

Usage: python benchmarks/several_faults.py [--choices 10] [--programs 300] [--seed S] [--out DIR]

A finding may stand for any fault under which, planted alone, its case fails. Each finding stands for one at most.
"""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import click
from native_programs import print_heading, print_row, seed_option

from fuzz.checking_files import check_case
from fuzz.compiler.faults import FAULTS
from fuzz.targets.base import TargetOptions
from fuzz.targets.native.target import NativeTarget
from oracles.language.casefile import read_case

AT_ONCE = 6


def exposes(finding: dict, fault: str) -> bool:
    with NativeTarget(finding["target"].partition(":")[2], TargetOptions(faults=(fault,))) as target:
        return check_case(read_case(finding["file"]), [target], confirm=False)[0].is_finding


def largest_matching(options: list[list[str]]) -> set[str]:
    """The most faults that can each be given a finding of their own."""
    reachable = {frozenset()}
    for faults in options:
        reachable |= {taken | {fault} for taken in reachable for fault in faults}
    return set(max(reachable, key=lambda taken: (len(taken), sorted(taken))))


@click.command()
@click.option("--choices", default=10)
@click.option("--programs", default=300)
@seed_option
@click.option("--out", type=click.Path(path_type=Path), help="Keep the campaigns' folders here.")
def main(choices: int, programs: int, seed: int, out: Path | None) -> None:
    picker, own, total = random.Random(seed), 0, 0
    print_heading("Choice", "Findings", "Faults with their own", "Without", "CPU-seconds")
    for number in range(choices):
        faults = picker.sample(sorted(FAULTS), AT_ONCE)
        with tempfile.TemporaryDirectory() as scratch:
            command = [sys.executable, "-m", "fuzz", "run", *(f"--fault={fault}" for fault in faults), "--json"]
            command += [f"--seed={seed + number}", f"--programs={programs}", "--jobs=1"]
            done = subprocess.run([*command, f"--out={Path(out or scratch) / str(number)}"], capture_output=True)
            if done.returncode != 1:
                click.echo(done.stderr, err=True)
            summary = json.loads(done.stdout)
            options = [[fault for fault in faults if exposes(each, fault)] for each in summary["findings"]]
        found = largest_matching(options)
        own, total = own + len(found), total + len(options)
        missed = ", ".join(sorted(set(faults) - found))
        print_row([number, len(options), len(found), missed, round(summary["cpu_seconds"])])
        for finding, exposed in zip(summary["findings"], options, strict=True):
            click.echo(f"{finding['id']} {finding['target']} {exposed} {finding['triggers']}", err=True)
    planted = choices * AT_ONCE
    print(f"seed {seed}: {own} of {planted} have their own; {total / planted:.2f} findings per fault")


if __name__ == "__main__":
    main()
