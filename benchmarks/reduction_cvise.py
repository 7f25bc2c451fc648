"""Reduces the first findings of a seed with gradsmith and with C-Vise, under one test, and compares the results.

C-Vise's test runs in this process with the target kept open, as ours does, so neither pays for starting Python.
It is stopped at 20 times our CPU time, or at 10 times if its result is then still the larger.

Usage: python benchmarks/reduction_cvise.py {native|swift} --seed S [-n 5]
"""

import time
from contextlib import suppress
from itertools import islice

import click
import psutil
from reduction import TARGETS, Sample, cpu_seconds, reduce_timed, samples

from fuzz.reduce import Budget
from fuzz.reduce.text import TextSearch
from oracles.language.casefile import format_case, parse_case
from oracles.language.reading.lexer import tokenize

ENOUGH, AT_MOST = 10, 20  # times our CPU time
# Reading the process table costs CPU time that would be charged to C-Vise.
SECONDS_BETWEEN_READINGS = 1.0


def tokens(text: str) -> int:
    """Comments do not count. The imports and the definition of Tracked do, on both sides."""
    return sum(token.type != "COMMENT" for token in tokenize(text))


def cpu_seconds_so_far() -> float:
    """With that of the processes which are still running."""
    total = cpu_seconds()
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(child.cpu_times()[:4])
    return total


def run_cvise(sample: Sample, our_tokens: int, our_seconds: float) -> tuple[int, float, int, bool]:
    """Its tokens, CPU-seconds and candidates, and whether it was stopped."""
    started, next_reading, spent, stopped = cpu_seconds(), 0.0, 0.0, False

    def is_done() -> bool:
        nonlocal next_reading, spent, stopped
        if time.monotonic() >= next_reading:
            next_reading = time.monotonic() + SECONDS_BETWEEN_READINGS
            spent = cpu_seconds_so_far() - started
            is_larger = tokens(search.best.source or "") > our_tokens
            stopped = spent > our_seconds * (ENOUGH if is_larger else AT_MOST)
        return stopped

    with sample.open_target() as target:
        case = parse_case(format_case(sample.case))
        search = TextSearch(case, sample.failure, target, lambda *_: None, lambda *_: None)
        search.run(Budget(candidates=10**9, seconds=float("inf")), is_done)
    return tokens(search.best.source or ""), spent, search.count, stopped


@click.command()
@click.argument("family", type=click.Choice(list(TARGETS)))
@click.option("--seed", type=int, required=True)
@click.option("-n", "wanted", default=5, help="How many findings.")
def main(family: str, seed: int, wanted: int) -> None:
    for sample in islice(samples(family, seed), wanted):
        reduction, seconds = reduce_timed(sample)
        ours = tokens(format_case(reduction.case if reduction else sample.case))
        theirs, their_seconds, candidates, stopped = run_cvise(sample, ours, seconds)
        click.echo(
            f"program {sample.name}: {sample.failure.verdict}, {tokens(format_case(sample.case))} tokens; "
            f"gradsmith {ours} tokens in {seconds:.1f} s; C-Vise {theirs} tokens in {their_seconds:.1f} s "
            f"({their_seconds / seconds:.1f} times, {candidates} tests, {'stopped' if stopped else 'finished'})"
        )


if __name__ == "__main__":
    main()
