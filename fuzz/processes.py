"""What a process and its descendants have used."""

import resource
import sys
from contextlib import suppress

import psutil


def cpu_seconds_of_tree(root: psutil.Process) -> float:
    """Descendants count whether or not they have ended."""
    seconds = 0.0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def peak_bytes(usage: resource.struct_rusage) -> int:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
