"""Runs each side of a comparison, and counts the CPU time of all its processes."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Thread
from typing import Any

import psutil

from fuzz.errors import HarnessError
from fuzz.processes import cpu_seconds_of_tree

SECONDS_BETWEEN_READINGS = 1.0
# If we are killed, the campaign ends by the clock, at so many times the CPU time that it was to have.
BACKSTOP_TIMES = 5


@dataclass(frozen=True, slots=True)
class Side:
    count: int  # of programs, or of faults
    cpu_seconds: float
    details: dict[str, float] = field(default_factory=dict)

    @property
    def rate(self) -> float:
        return self.count / self.cpu_seconds


@dataclass(frozen=True, slots=True)
class Comparison:
    counted: str
    alternative: str
    ours: Side
    theirs: Side

    @property
    def ratio(self) -> float | None:
        return self.ours.rate / self.theirs.rate if self.theirs.count else None


def run_script(script: str, folder: Path) -> tuple[bool, float]:
    """Whether it succeeded, and its CPU time with that of all that it started."""
    quiet = {"TMPDIR": str(folder), "SWIFT_BACKTRACE": "enable=no", "LLVM_DISABLE_SYMBOLIZATION": "1"}
    with subprocess.Popen(
        ["sh", "-c", script],
        cwd=folder,
        env=os.environ | quiet,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    return not status, usage.ru_utime + usage.ru_stime


@contextmanager
def campaign(*words: object, folder: Path, cpu_seconds: float | None = None) -> Iterator[dict[str, Any]]:
    """Runs one while the block does, so that both sides meet the same load. Its JSON is filled in after."""
    summary: dict[str, Any] = {}
    with (folder / "summary.json").open("w+") as output, (folder / "errors.txt").open("w+") as errors:
        backstop = [f"--time={BACKSTOP_TIMES * cpu_seconds}"] if cpu_seconds else []
        line = [sys.executable, "-m", "fuzz", "run", *map(str, words), "--jobs=1", *backstop, "--json"]
        with subprocess.Popen(line, cwd=folder, stdout=output, stderr=errors) as process:
            if cpu_seconds:
                Thread(target=_stop_after, args=(cpu_seconds, process), daemon=True).start()
            try:
                yield summary
            except BaseException:
                process.terminate()
                raise
        output.seek(0)
        errors.seek(0)
        if process.returncode not in (0, 1):
            said = " ".join(errors.read().split()[-40:]).removeprefix("gradsmith: ")
            raise HarnessError(f"gradsmith: a campaign of the benchmark failed, so --time may be too short: {said}")
        summary.update(json.load(output))


def _stop_after(cpu_seconds: float, process: subprocess.Popen[bytes]) -> None:
    """Its own `--time` goes by the clock, which on a busy machine says little."""
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(process.pid)
        while root.status() != psutil.STATUS_ZOMBIE and (left := cpu_seconds - cpu_seconds_of_tree(root)) > 0:
            time.sleep(max(SECONDS_BETWEEN_READINGS, left / 4))
        process.terminate()
