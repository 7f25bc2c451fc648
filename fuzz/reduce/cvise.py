"""Runs C-Vise on a text, with a test that is a Python function of this process.

C-Vise starts a program for each candidate. Ours only passes the text on over a private socket, so the target stays
open, and the caller sees every candidate.
"""

import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from fuzz.errors import HarnessError

HOW_TO_GET_IT = "install C-Vise (`apt install cvise`, or see https://github.com/marxin/cvise)"

_CASE = "case.swift"
_CLIENT = f"""
import socket, sys
with socket.socket(socket.AF_UNIX) as server, open({_CASE!r}, "rb") as case:
    server.connect(sys.argv[1])
    server.sendall(case.read())
    server.shutdown(socket.SHUT_WR)
    sys.exit(server.recv(1) != b"y")
"""
# C-Vise's own schedule joins lines up to each semicolon, which breaks Swift, so it would never delete a statement.
_BLOCKS = [("balanced", "curly-inside"), ("lines", "None")]
_BRACKETS = [
    ("balanced", kind) for kind in ("curly", "parens-to-zero", "parens", "square", "curly-only", "parens-only")
]
_TOKENS = [("clex", f"rm-toks-{count}") for count in (8, 4, 2, 1, 3, 5, 6)]
_SCHEDULE = {"first": _BLOCKS * 2, "main": [*_BLOCKS, *_BRACKETS, *_BLOCKS, *_TOKENS], "last": []}
# How often C-Vise's end and the caller's wish to stop are looked for while no candidate comes.
_POLL_SECONDS = 0.1
# The target has time limits of its own. C-Vise must wait for those, and not give up on a test first.
_TEST_SECONDS = 3600


def is_installed() -> bool:
    return shutil.which("cvise") is not None


def run_cvise(text: str, is_interesting: Callable[[str], bool], should_stop: Callable[[], bool]) -> None:
    """Until C-Vise can do no more, or the caller has had enough. The test is asked once about each text."""
    test = cache(is_interesting)
    with tempfile.TemporaryDirectory(prefix="gradsmith-") as name, socket.socket(socket.AF_UNIX) as server:
        folder = Path(name)
        server.bind(str(folder / "socket"))
        server.listen()
        server.settimeout(_POLL_SECONDS)
        process = _start(folder, text)
        try:
            while process.poll() is None and not should_stop():
                with suppress(TimeoutError):
                    _answer(server.accept()[0], test)
            if process.returncode:
                last_words = (folder / "log").read_text(errors="replace").strip().splitlines()[-1:]
                raise HarnessError(f"gradsmith: C-Vise failed: {''.join(last_words)}")
        finally:
            _end(process)


def _start(folder: Path, text: str) -> subprocess.Popen[bytes]:
    (folder / _CASE).write_text(text, encoding="utf-8")
    script = folder / "test.sh"
    script.write_text(
        f"#!/bin/sh\nexec {shlex.join([sys.executable, '-IS', '-c', _CLIENT, str(folder / 'socket')])}\n"
    )
    script.chmod(0o700)
    schedule = {when: [{"pass": name, "arg": arg} for name, arg in passes] for when, passes in _SCHEDULE.items()}
    (folder / "passes.json").write_text(json.dumps(schedule))
    options = ["--n", "1", "--tidy", "--shaddap", "--skip-key-off", "--timeout", str(_TEST_SECONDS)]
    with (folder / "log").open("wb") as log:
        return subprocess.Popen(
            ["cvise", *options, "--pass-group-file", "passes.json", str(script), _CASE],
            cwd=folder,
            env={**os.environ, "TMPDIR": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,  # so that Ctrl-C is ours alone, and all its processes can be found
        )


def _answer(connection: socket.socket, test: Callable[[str], bool]) -> None:
    # C-Vise kills a test that it no longer needs.
    with connection, suppress(ConnectionError), connection.makefile(encoding="utf-8", errors="replace") as request:
        connection.sendall(b"y" if test(request.read()) else b"n")


def _end(process: subprocess.Popen[bytes]) -> None:
    """Its processes must be gone before their folder is deleted."""
    with suppress(psutil.NoSuchProcess):
        helpers = psutil.Process(process.pid).children(recursive=True) if process.poll() is None else []
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        for helper in helpers:
            with suppress(psutil.NoSuchProcess):
                helper.kill()
    process.wait()
