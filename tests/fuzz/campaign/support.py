import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

LOOP = "var a = x; repeat { a *= 2 } while a < 9; return a + x"
MATHS = "let a = cos(x); return tanh(a) * x"


def write_case(name, body):
    Path(name).write_text(f"// at: 0.5\n@differentiable(reverse)\nfunc f(_ x: Double) -> Double {{ {body} }}")


def ids(summary):
    return sorted(finding["id"] for finding in summary["findings"])


def totals(summary):
    counts = {finding["id"]: finding["count"] for finding in summary["findings"]}
    return summary["programs"], summary["verdicts"], summary["features"], counts, summary["unconfirmed"]


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


def start(line, module="fuzz", **variables):
    """In a process group of its own, and able to import the fakes."""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), **variables}
    command = [sys.executable, "-m", module, *line.split()]
    return subprocess.Popen(command, stdout=subprocess.PIPE, env=environment, process_group=0)
