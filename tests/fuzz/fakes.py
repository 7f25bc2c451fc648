"""Targets that compile nothing: they repeat the oracle's numbers, or spoil them in some set way."""

import os
import re
import signal
import subprocess
import tempfile
import time
import zlib
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from fuzz.targets.base import Target, TargetOptions, TargetUnavailableError
from oracles.language.casefile import format_case
from oracles.language.errors import InputError
from oracles.language.features import FEATURES
from oracles.language.printer import print_declarations
from oracles.numeric import LARGE_BUDGET, evaluate
from oracles.observation import EVENT, Ending, EventKind, MemoryModel, Observation, Trace
from tests.oracles.runs import right_outputs

PLUGIN = Path(__file__).parent / "plugin"  # on sys.path, it registers the family `fake`


def right(case):
    outputs = right_outputs(evaluate(case, LARGE_BUDGET).expectation.points)
    checkpoints = [(EventKind.CHECKPOINT, 0, 0, 0, step, 0) for step in range(len(outputs))]
    return Observation(Ending.FINISHED, outputs, Trace(np.array(checkpoints, EVENT)), fired=("inline",))


def wrong(case):
    observation = right(case)
    first_gradient = len(case.points) + 1
    observation.outputs[first_gradient][0] = float("nan")
    return observation


def unwatched(case):
    return replace(right(case), trace=None)


def crash(case):
    return Observation(Ending.COMPILER_CRASHED, message="[bold]assertion[/x] failed", signature="in [red]lowering")


def rejected(case):
    return Observation(Ending.REJECTED, message="error: no", signature="cannot differentiate")


def is_unlucky(case):
    """A third of the programs whose first point can be judged."""
    return zlib.crc32(format_case(case).encode()) % 3 == 0 and not evaluate(case).expectation.points[0].doubt


class FakeTarget(Target):
    """Each configuration is a method. Those that leave traces put them in the folder that FAKE_STATE names."""

    family = "fake"
    configurations: ClassVar = {
        name: f"behaves as {name}"
        for name in (
            *("right", "narrow", "wrong", "also-wrong", "crash", "rejected", "unwatched", "flaky", "missing"),
            *("dies-once", "dies", "raises", "bad-flag", "hangs", "grows", "picky"),
        )
    }
    usual_configurations = ("right", "narrow")
    memory_model = MemoryModel(False, False, 1, 1)
    version = os.environ.get("FAKE_VERSION", "fake 1.0")
    flags = ("-fake",)

    def __init__(self, configuration, options=None):
        super().__init__(configuration, options or TargetOptions())
        if configuration == "missing":
            raise TargetUnavailableError("install the fake compiler")
        self.features = frozenset(FEATURES) - ({"for"} if configuration == "narrow" else set())
        self.calls = 0
        self.hoard = []

    def observe(self, cases):
        return [self.observe_alone(case) for case in cases]

    def observe_alone(self, case):
        self.calls += 1
        return getattr(self, "_" + self.configuration.replace("-", "_"))(case)

    def reproducer(self, case, verdict, step, expectation):
        return {"show.sh": f"echo {verdict}\n"}

    _right = _narrow = staticmethod(right)
    _crash = staticmethod(crash)
    _rejected = staticmethod(rejected)
    _unwatched = staticmethod(unwatched)

    def _wrong(self, case):
        return wrong(case) if is_unlucky(case) else right(case)

    _also_wrong = _wrong

    def _picky(self, case):
        """Two faults, each with a plain trigger."""
        text = print_declarations(case.program)
        if "repeat {" in text and not (state() / "crash-is-fixed").exists():
            return crash(case)
        return wrong(case) if re.search(r"\btanh\(", text) else right(case)

    def _flaky(self, case):
        return crash(case) if self.calls == 1 else right(case)

    def _dies_once(self, case):
        if self.calls == 3 and not (state() / "child").exists():
            start_child()
            os.kill(os.getpid(), signal.SIGKILL)
        return self._wrong(case)

    def _dies(self, case):
        return os._exit(9) if is_unlucky(case) else right(case)

    def _raises(self, case):
        return 1 / 0 if is_unlucky(case) else right(case)

    def _bad_flag(self, case):
        raise InputError("the compiler knows no such flag")

    def _hangs(self, case):
        """The first program crashes twice. The second crashes, then hangs while that is being confirmed."""
        if self.calls <= 3:
            return crash(case)
        child = start_child()
        try:
            time.sleep(600)
        finally:
            child.kill()
            child.wait()

    def _grows(self, case):
        with (state() / "pids").open("a") as pids:
            print(os.getpid(), file=pids)
        if self.calls == 2:
            self.hoard.append(b"x" * 150 * 2**20)
            time.sleep(1.1)  # until the next reading is due
        return right(case)


def state():
    return Path(os.environ["FAKE_STATE"])


def start_child():
    """Leaves a file that holds the worker's id, its child's, and the name of a temporary folder."""
    child = subprocess.Popen(["sleep", "600"], process_group=0)
    (state() / "draft").write_text(f"{os.getpid()} {child.pid} {tempfile.mkdtemp()}")
    (state() / "draft").rename(state() / "child")
    return child


class ScriptedTarget(FakeTarget):
    """Behaves as the given functions say, and remembers what it was asked."""

    batch_size = 3

    def __init__(self, in_batch=right, alone=None):
        super().__init__("right")
        self.in_batch, self.alone = in_batch, alone or in_batch
        self.batches, self.runs_alone = [], 0

    def observe(self, cases):
        self.batches.append(len(cases))
        return [self.in_batch(case) for case in cases]

    def observe_alone(self, case):
        self.runs_alone += 1
        return self.alone(case)


def in_turn(*behaviours):
    """Each call takes the next behaviour, and the last one stays."""
    waiting = list(behaviours)
    return lambda case: (waiting.pop(0) if len(waiting) > 1 else waiting[0])(case)
