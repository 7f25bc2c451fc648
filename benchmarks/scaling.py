"""What a second worker adds, and what the coordinator spends on each program. It needs two idle cores.

Usage: python benchmarks/scaling.py [--seconds 40] [--target native:Onone] [--scheduler ADDRESS] [--seed S]

Rates are read from the saved summary over the latter part of a run, so start-up does not count.
"""

import json
import tempfile
import time
from pathlib import Path

import click
import psutil
from campaigns import start
from native_programs import print_heading, print_row, seed_option

SECONDS_TO_START = 8


def reading(out: Path, coordinator: psutil.Process) -> tuple[float, int, float]:
    [path] = out.glob("runs/*/summary.json")
    summary = json.loads(path.read_text())
    return summary["seconds"], summary["programs"], sum(coordinator.cpu_times()[:2])


def measure(words: list[str], seconds: float) -> tuple[float, float]:
    """Programs a second, and the coordinator's CPU-seconds for each."""
    with tempfile.TemporaryDirectory() as scratch:
        campaign = start("run", *words, f"--time={seconds + SECONDS_TO_START + 60}", "--out", scratch)
        time.sleep(SECONDS_TO_START)
        first = reading(Path(scratch), psutil.Process(campaign.pid))
        time.sleep(seconds)
        last = reading(Path(scratch), psutil.Process(campaign.pid))
        campaign.terminate()
        campaign.communicate()
    elapsed, programs, spent = (after - before for before, after in zip(first, last, strict=True))
    return programs / elapsed, spent / programs


@click.command()
@click.option("--seconds", default=40.0)
@click.option("--target", default="native:Onone")
@click.option("--scheduler", help="Measure on this cluster instead.")
@seed_option
def main(seconds: float, target: str, scheduler: str | None, seed: int) -> None:
    print_heading("Workers", "Programs a second", "Coordinator's CPU ms for each")
    for workers in [f"--scheduler={scheduler}"] if scheduler else ["--jobs=1", "--jobs=2"]:
        rate, cost = measure([f"--target={target}", f"--seed={seed}", workers], seconds)
        print_row([workers, f"{rate:.2f}", f"{1000 * cost:.2f}"])


if __name__ == "__main__":
    main()
