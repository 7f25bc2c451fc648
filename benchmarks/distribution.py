"""Runs one seed with one job, two jobs, three merged shards and a Dask cluster that loses a worker.

Usage: python benchmarks/distribution.py [--programs 100] [--seed S] [--fault NAME]
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, chdir
from pathlib import Path

import click
from campaigns import saved_ids, start, summary_of, totals
from native_programs import print_heading, print_row, seed_option


def on_a_cluster(words: list[str]) -> dict:
    with ExitStack() as stack:

        def dask(line: str) -> subprocess.Popen:
            command = [sys.executable, "-m", "dask", *line.split(), "--host=127.0.0.1", "--no-dashboard"]
            stack.callback((process := subprocess.Popen(command, stderr=subprocess.DEVNULL)).kill)
            return process

        dask("scheduler --port 0 --dashboard-address 127.0.0.1:0 --scheduler-file scheduler.json")
        doomed, _ = (dask("worker --scheduler-file scheduler.json --nthreads 1 --no-nanny") for _ in range(2))
        while not (Path("scheduler.json").exists() and Path("scheduler.json").read_text().endswith("}")):
            time.sleep(0.1)
        address = json.loads(Path("scheduler.json").read_text())["address"]
        campaign = start(*words, "--scheduler", address, "--out", "cluster")
        while len(saved_ids(Path("cluster"))) < 3 and campaign.poll() is None:
            time.sleep(0.1)
        doomed.kill()
        return summary_of(campaign)


@click.command()
@click.option("--programs", default=100)
@click.option("--fault", default="imprecise-rule")
@seed_option
def main(programs: int, fault: str, seed: int) -> None:
    words = ["run", f"--fault={fault}", f"--seed={seed}", f"--programs={programs}", "--no-reduce"]
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        ways = {f"{jobs} job(s)": summary_of(start(*words, f"--jobs={jobs}", f"--out=j{jobs}")) for jobs in (1, 2)}
        for shard in (1, 2, 3):
            summary_of(start(*words, "--jobs=1", f"--shard={shard}/3", f"--out={shard}"))
        ways["3 merged shards"] = summary_of(start("merge", 1, 2, 3, "--out=merged"))
        ways["Dask"] = on_a_cluster(words)
    print(f"seed {seed}")
    print_heading("Way", "Verdicts", "Findings", "The same as one job")
    for way, summary in ways.items():
        print_row(
            [way, summary["verdicts"], len(summary["findings"]), str(totals(summary) == totals(ways["1 job(s)"]))]
        )


if __name__ == "__main__":
    main()
