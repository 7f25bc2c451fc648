"""Reduces the first findings of a seed, and prints their sizes and what each cost.

Usage: python benchmarks/reduction.py {native|swift} --seed S [-n 40] [--out DIR]
"""

import resource
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

import click
import numpy as np

from fuzz.campaign.programs import make_program
from fuzz.checking import Result, check_batch
from fuzz.checking_files import check_case
from fuzz.compiler.autodiff.number_rules import Partial, over, times
from fuzz.compiler.ir import ops
from fuzz.compiler.ir.core import Module, Role
from fuzz.compiler.pipeline import Sabotage
from fuzz.generate.profile import Profile
from fuzz.reduce import Failure, Reduction, reduce_case
from fuzz.targets.base import Target, TargetOptions
from fuzz.targets.native.target import NativeTarget
from fuzz.targets.swift import SwiftTarget
from oracles.language.case import Case
from oracles.language.casefile import format_case, parse_case
from oracles.language.walk import count_statements


def _forget_releases_before_jumps(module: Module) -> None:
    for function in module.bodies(Role.PULLBACK):
        for block in function.blocks:
            if [each.op for each in block.instructions[-2:]] == [ops.DESTROY, ops.JUMP]:
                del block.instructions[-2]


def _forget_retains_after_branches(module: Module) -> None:
    for function in module.bodies(Role.VJP):
        for instruction in (each for block in function.blocks[1:] for each in block.instructions):
            if instruction.op is ops.COPY:
                instruction.op = ops.CAST


# None of them is a planted fault.
BREAKAGES = {
    "a quotient's sign": Sabotage(rules={ops.DIV: (lambda r, x, y: over(y), lambda r, x, y: times(r / y))}),
    "negation's rule": Sabotage(rules={ops.NEG: (lambda r, x: Partial(),)}),
    "lost releases": Sabotage("ownership", _forget_releases_before_jumps),
    "lost retains": Sabotage("ownership", _forget_retains_after_branches),
}
TARGETS: dict[str, dict[str, Callable[[], Target]]] = {
    "native": {
        name: lambda sabotage=sabotage: NativeTarget("Onone", TargetOptions(), [sabotage])
        for name, sabotage in BREAKAGES.items()
    },
    "swift": {name: lambda name=name: SwiftTarget(name, TargetOptions()) for name in ("Onone", "O")},
}


@dataclass(frozen=True)
class Sample:
    name: str
    case: Case
    failure: Result
    open_target: Callable[[], Target]


def samples(family: str, seed: int) -> Iterator[Sample]:
    """The family's targets take turns, each going on to the next program that fails on it. None is passed over."""
    indices = count()
    while True:
        for label, open_target in TARGETS[family].items():
            with open_target() as target:
                for index in indices:
                    subject, _ = make_program(seed, index, Profile(target.features))
                    [[result]] = check_batch([subject], [target])
                    if result.is_finding:
                        break
            yield Sample(f"{index} ({label})", subject.case, result, open_target)


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def reduce_timed(sample: Sample) -> tuple[Reduction | None, float]:
    """With a fresh target, which is closed before the clock is read so that its processes count."""
    started = cpu_seconds()
    with sample.open_target() as target:
        reduction = reduce_case(sample.case, sample.failure, target)
    return reduction, cpu_seconds() - started


def _check(text: str, sample: Sample) -> Result:
    """As `gradsmith check` would see the file."""
    with sample.open_target() as target:
        [result] = check_case(parse_case(text), [target])
    return result


@click.command()
@click.argument("family", type=click.Choice(list(TARGETS)))
@click.option("--seed", type=int, required=True)
@click.option("-n", "wanted", default=40, help="How many findings.")
@click.option("--out", type=click.Path(path_type=Path), help="A folder for the reduced cases.")
def main(family: str, seed: int, wanted: int, out: Path | None) -> None:
    figures: dict[str, list[float]] = {
        "statements before": [],
        "statements": [],
        "CPU-seconds": [],
        "candidates": [],
    }
    texts, kept, alike = set(), 0, 0
    for number, sample in enumerate(islice(samples(family, seed), wanted)):
        reduction, seconds = reduce_timed(sample)
        case = reduction.case if reduction else sample.case
        text = format_case(case)
        texts.add(format_case(Case(case.program, ())))
        result = _check(text, sample)
        kept += (is_kept := result.verdict is sample.failure.verdict)
        alike += Failure.of(result) == Failure.of(sample.failure)
        sizes = count_statements(sample.case.program), count_statements(case.program)
        row = (*sizes, round(seconds, 1), reduction.candidates if reduction else 0)
        for column, value in zip(figures.values(), row, strict=True):
            column.append(value)
        click.echo(f"program {sample.name}: {sample.failure.verdict}{'' if is_kept else ' LOST'} {row}")
        if out:
            out.mkdir(parents=True, exist_ok=True)
            (out / f"{number:02}-{sample.failure.verdict}.swift").write_text(text)
    for name, column in figures.items():
        ninetieth = np.percentile(column, 90, method="inverted_cdf")
        click.echo(f"{name}: median {statistics.median(column):g}, 90% at most {ninetieth:g}, most {max(column):g}")
    click.echo(
        f"{kept} of {wanted} keep their verdict, {alike} their signature too; {len(texts)} distinct programs"
    )


if __name__ == "__main__":
    main()
