"""Starts a Python module of ours in a process of its own, with a connection to it."""

import os
import subprocess
import sys
from multiprocessing import Pipe
from multiprocessing.connection import Connection


def start_child(module: str, *descriptors: int) -> tuple[subprocess.Popen[bytes], Connection]:
    """Its arguments are the descriptor of its end of the connection, and then the others."""
    connection, far_end = Pipe()
    with far_end:
        passed = far_end.fileno(), *descriptors
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, *map(str, passed)],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=passed,
            process_group=0,
        )
    return process, connection
