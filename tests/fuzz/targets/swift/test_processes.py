import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from fuzz.errors import HarnessError
from fuzz.targets.base import TargetOptions, TargetUnavailableError
from fuzz.targets.swift import SwiftTarget, compiler, reports
from fuzz.targets.swift.reports import compiler_failure
from fuzz.targets.watching.workspace import Exit, Limits, Workspace
from oracles.observation import Ending
from tests.fuzz.targets.swift.support import case_of

SLEEPER = """
from fuzz.targets.watching.workspace import Workspace
with Workspace() as workspace:
    workspace.run(["sh", "-c", "sleep 600 & > started; wait"], inside=True)
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_is_left_behind(tmp_path, stop):
    script = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n{SLEEPER}"
    process = subprocess.Popen(
        [sys.executable, "-c", script], env=os.environ | {"TMPDIR": str(tmp_path)}, stderr=subprocess.PIPE
    )
    while not list(tmp_path.glob("*/started")):
        assert process.poll() is None
        time.sleep(0.01)
    children = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(stop)
    process.communicate()
    _, alive = psutil.wait_procs(children, timeout=0.5)
    assert len(children) == 3
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    assert list(tmp_path.iterdir()) == []


def test_the_limit_is_on_cpu_time_and_not_on_wall_time():
    with Workspace() as workspace:
        assert workspace.run(["sleep", "1.2"], Limits(1, 1 << 30)).status == 0
        spinning = workspace.run(["sh", "-c", "while :; do :; done"], Limits(1, 1 << 30))
    assert reports.compiler_failure(spinning).ending is Ending.COMPILER_TIMED_OUT


def test_a_kill_from_outside_is_no_finding():
    with Workspace() as workspace, pytest.raises(HarnessError, match="SIGKILL"):
        workspace.run(["sh", "-c", "kill -KILL $$"])


def test_a_compiler_past_its_time_is_a_timeout(swift, monkeypatch):
    monkeypatch.setattr(compiler, "BASE_CPU_SECONDS", 1)
    monkeypatch.setattr(compiler, "LINES_PER_CPU_SECOND", 10**9)
    body = "if y > 0.5 { y = y * x } else { y = y + x }\n" * 120
    case = case_of(f"@differentiable(reverse) func f(_ x: Double) -> Double {{ var y = x\n{body}return y }}", "1.0")
    assert swift("O").observe_alone(case).ending is Ending.COMPILER_TIMED_OUT


@pytest.mark.parametrize("swiftc", [None, "/no/such/swiftc", sys.executable])
def test_without_a_toolchain_it_says_how_to_get_one(monkeypatch, tmp_path, swiftc):
    if swiftc is None:
        monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(TargetUnavailableError, match=r"swift\.org/install.*--swiftc"):
        SwiftTarget("O", TargetOptions(swiftc=swiftc))


def test_a_crash_has_a_signature_without_names_or_numbers():
    def crash(name, number):
        report = f"""main.swift:3:7: warning: never used!
  var {name} = 1
      ^
SIL verification failed: operand %{number} of '{name}' at 0x{number}f in $s4main1{name}yF
Stack dump:
1.\tWhile running pass #{number} SILFunctionTransform "SILCombine" on SILFunction "@$s4main1{name}yF".
 for '{name}()' (at main.swift:{number}:1)
"""
        return reports.compiler_failure(Exit(-signal.SIGABRT, report)).signature

    assert crash("f", 12) == crash("g", 345) == "SILCombine: operand %N of '_' at N in _"


@pytest.mark.parametrize(
    ("stage", "ending"),
    [("type-checking expression at", Ending.REJECTED), ("running pass #1", Ending.COMPILER_TIMED_OUT)],
)
def test_only_slow_type_inference_is_no_finding(stage, ending):
    assert compiler_failure(Exit(-signal.SIGXCPU, f"Stack dump:\n1.\tWhile {stage} x\n")).ending is ending


@pytest.mark.parametrize(("held", "ending"), [(0, Ending.COMPILER_CRASHED), (1100, Ending.COMPILER_TIMED_OUT)])
def test_a_refusal_of_memory_is_a_crash_unless_much_is_held(held, ending):
    script = f"import os; held = b'x' * ({held} << 20); os.write(1, b'LLVM ERROR: out of memory'); os.abort()"
    with Workspace() as workspace:
        assert compiler_failure(workspace.run([sys.executable, "-c", script])).ending is ending
