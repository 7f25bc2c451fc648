"""A scratch folder, and the processes that work in it. Neither outlives us, however we end."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from fuzz.errors import HarnessError
from fuzz.processes import peak_bytes

# It leads the process group of everything that we start, and waits for its input to close, which even
# SIGKILL brings about. It makes the folder itself, so there is no moment at which the folder has no keeper.
_KEEPER = """
trap '' TERM INT HUP PIPE
folder=$(mktemp -d "$1/gradsmith-work-XXXXXXXX") || exit
echo "$folder"
read _
kill -TERM 0
rm -rf "$folder" 2>/dev/null || { sleep 1; rm -rf "$folder"; }
kill -KILL 0
"""

# Symbolizing a crash costs more than the compilation did.
_QUICK_CRASHES = {"SWIFT_BACKTRACE": "enable=no", "LLVM_DISABLE_SYMBOLIZATION": "1"}


@dataclass(frozen=True, slots=True)
class Limits:
    cpu_seconds: int
    memory_bytes: int


@dataclass(frozen=True, slots=True)
class Exit:
    status: int  # negative: the signal that ended it
    output: str  # both streams
    peak_bytes: int = 0


class Workspace:
    def __init__(self, parent: Path | None = None) -> None:
        self._parent = str(parent or tempfile.gettempdir())

    def __enter__(self) -> Self:
        self._keeper = subprocess.Popen(
            ["/bin/sh", "-c", _KEEPER, "gradsmith-keeper", self._parent],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            process_group=0,
        )
        assert self._keeper.stdout
        folder = os.fsdecode(self._keeper.stdout.readline()).rstrip("\n")
        if not folder:
            self.__exit__()
            raise HarnessError(f"{self._parent}: cannot make a scratch folder here")
        self.folder = Path(folder).absolute()
        return self

    def __exit__(self, *exception: object) -> None:
        self._keeper.communicate()

    def without_folder(self, output: str) -> str:
        return output.replace(f"{self.folder}/", "")

    def run(self, command: Sequence[str | Path], limits: Limits | None = None, *, inside: bool = False) -> Exit:
        """Unless it is `inside` the folder, it runs where we do, so that relative paths in users' flags hold."""
        settings = ["ulimit -c 0"]
        if limits:
            settings += [f"ulimit -S -t {limits.cpu_seconds}", f"ulimit -S -v {limits.memory_bytes // 1024}"]
        script = "".join(f"{setting} 2>/dev/null; " for setting in settings) + 'exec "$@"'
        with subprocess.Popen(
            ["/bin/sh", "-c", script, "gradsmith", *command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=self.folder if inside else None,
            env=os.environ | _QUICK_CRASHES | {"TMPDIR": str(self.folder)},
            process_group=self._keeper.pid,
        ) as process:
            assert process.stdout
            try:
                output = process.stdout.read()
                _, status, usage = os.wait4(process.pid, 0)
                process.returncode = os.waitstatus_to_exitcode(status)
            except BaseException:
                with suppress(ProcessLookupError):
                    process.kill()
                raise
        check_not_killed(process.returncode, Path(command[0]).name)
        return Exit(process.returncode, output.decode(errors="replace"), peak_bytes(usage))


def check_not_killed(status: int, what: str) -> None:
    """No program earns these signals by itself, so they are no finding."""
    if -status in (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        name = signal.Signals(-status).name
        raise HarnessError(f"{what} was ended from outside by {name}; the machine may be short of memory")
