"""Kills a campaign at random moments, resumes it each time, and compares the end with an unbroken run.

Usage: python benchmarks/kills.py [--kills 50] [--programs 120] [--seed S]

A kill is SIGKILL, SIGTERM or SIGINT for the coordinator, which every other time follows SIGKILL for one of its
descendants. It comes when the campaign has used a random amount of CPU time, so a busy machine changes nothing.
"""

import os
import random
import signal
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import click
import psutil
from campaigns import saved_ids, start, summary_of, totals
from native_programs import seed_option

from fuzz.records.totals import read_totals

SIGNALS = (signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT)


def wait_for_cpu_time(process: psutil.Process, seconds: float) -> None:
    with suppress(psutil.Error):
        while process.status() != psutil.STATUS_ZOMBIE:
            if sum(sum(each.cpu_times()[:4]) for each in (process, *process.children(recursive=True))) > seconds:
                return
            time.sleep(0.1)


def marked_processes(mark: str) -> list[psutil.Process]:
    others = (each for each in psutil.process_iter(["environ"]) if each.pid != os.getpid())
    return [each for each in others if (each.info["environ"] or {}).get("KILLS") == mark]


@click.command()
@click.option("--kills", default=50)
@click.option("--programs", default=120)
@click.option("--cpu-seconds", default=5.0, help="The most that a campaign gets before it is killed.")
@seed_option
def main(kills: int, programs: int, cpu_seconds: float, seed: int) -> None:
    picker = random.Random(seed)
    words = "run", "--fault=imprecise-rule", f"--seed={seed}", f"--programs={programs}", "--no-reduce", "--jobs=1"
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["KILLS"] = scratch
        unbroken = totals(summary_of(start(*words, "--out", Path(scratch, "unbroken"))))
        out, campaigns, lost, orphans, differing = Path(scratch, "0"), 0, 0, 0, 0
        while kills:
            campaign = start(*words, "--out", out)
            coordinator, moment = psutil.Process(campaign.pid), picker.uniform(0, cpu_seconds)
            wait_for_cpu_time(coordinator, moment * 0.8)
            if picker.random() < 0.5 and (descendants := coordinator.children(recursive=True)):
                with suppress(psutil.Error):
                    picker.choice(descendants).kill()
            wait_for_cpu_time(coordinator, moment)
            before, has_ended = saved_ids(out), campaign.poll() is not None
            campaign.send_signal(picker.choice(SIGNALS))
            campaign.wait()
            kills -= not has_ended
            orphans += len(psutil.wait_procs(marked_processes(scratch), timeout=10)[1])
            lost += len(before - saved_ids(out))
            if (out / "gradsmith.json").exists():
                read_totals(out)  # it raises if the folder does not open
            if has_ended or not kills:
                differing += totals(summary_of(start(*words, "--out", out))) != unbroken
                campaigns += 1
                out = Path(scratch, str(campaigns))
    print(f"seed {seed}: {unbroken[1]} and {len(unbroken[2])} findings when unbroken")
    print(f"{campaigns} campaigns, {differing} with other totals; findings lost: {lost}; orphans: {orphans}")


if __name__ == "__main__":
    main()
