"""Hands sources to the runner, and reads back what became of each."""

import signal
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fuzz.errors import HarnessError
from fuzz.targets.enzyme import reports, runner
from fuzz.targets.enzyme.cpp.boundary import FlatPoint
from fuzz.targets.enzyme.installation import Installation
from fuzz.targets.watching.records import Record
from fuzz.targets.watching.workspace import Workspace
from oracles.observation import Ending, Observation
from oracles.scenarios import Step

# For one step. An everyday one takes microseconds, and a slow original earns its derivative more.
STEP_CPU_SECONDS = 1
MEMORY_BYTES = 4 << 30
_INCLUDE = Path(__file__).with_name("include")


class Job(NamedTuple):
    source: str  # it defines `offer`
    points: Sequence[FlatPoint]
    steps: Sequence[Step]
    compile_seconds: float


class Outcome(NamedTuple):
    observation: Observation
    log: str


def run_jobs(jobs: Sequence[Job], installation: Installation) -> list[Outcome]:
    if not jobs:
        return []
    driver = installation.driver
    with Workspace() as workspace:
        folder = workspace.folder
        # The loader splits its list of libraries at spaces and colons, which the cache's path may hold.
        (folder / driver.name).symlink_to(driver)
        command = ["env", f"LD_PRELOAD=./{driver.name}", sys.executable, "-I", "-S", runner.__file__]
        command += map(str, (installation.extension, _INCLUDE, STEP_CPU_SECONDS, MEMORY_BYTES))
        for number, job in enumerate(jobs):
            (folder / f"{number}.cpp").write_text(job.source, encoding="utf-8")
            np.array(list(_words(job)), np.float64).tofile(folder / f"{number}.job")
            command += [str(number), str(job.compile_seconds)]
        if (ended := workspace.run(command, inside=True)).status:
            raise HarnessError(
                f"Enzyme's runner failed with status {ended.status}: {' '.join(ended.output.split())}"
            )
        return [_outcome(folder / str(number)) for number in range(len(jobs))]


def _words(job: Job) -> Iterator[float]:
    """As steps.c reads them."""
    yield len(job.points)
    for numbers in (each for point in job.points for each in point):
        yield from (len(numbers), *numbers)
    yield len(job.steps)
    for step in job.steps:
        yield from (step.action, step.point, step.slot, len(step.seed), *step.seed)


def _outcome(stem: Path) -> Outcome:
    record = Record(stem.with_suffix(".record").read_bytes())
    log = stem.with_suffix(".log").read_text(encoding="utf-8", errors="replace")
    if refusal := reports.refusal(log):
        seen = refusal
    elif record.summary.started:
        seen = record.observation(lambda number: reports.runtime_failure(number, log))
    elif record.status == -signal.SIGPROF:
        seen = Observation(Ending.COMPILER_TIMED_OUT, signature="Enzyme does not finish")
    elif record.status == runner.NOT_CPP:
        seen = reports.not_compiled(log)
    else:
        seen = reports.compiler_crash(record.status, log)
    return Outcome(replace(seen, notes=reports.warnings(log)), log)
