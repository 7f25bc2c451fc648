"""Links what the compiler has just built, and runs its programs under the driver."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from fuzz.errors import HarnessError
from fuzz.targets.swift import glue
from fuzz.targets.swift.compiler import Compiler
from fuzz.targets.swift.driver_build import EXECUTABLE
from fuzz.targets.swift.jobs import case_job
from fuzz.targets.swift.records import read_record
from fuzz.targets.watching.workspace import Workspace
from oracles.language.case import Case
from oracles.observation import Observation

# For one step. An everyday one takes microseconds, and a loop of a million trips a second or two.
STEP_CPU_SECONDS = 10
MEMORY_BYTES = 4 << 30
# A trap's message comes last, after whatever the program printed itself.
_ERROR_BYTES = 1 << 14
_LIBRARY_REFUSED = 2  # as in host.c


class LinkError(Exception):
    """The compiled code could not be linked or loaded. The message is the linker's or the loader's."""


class Library:
    def __init__(self, compiler: Compiler, workspace: Workspace) -> None:
        """Raises LinkError, as does `run`."""
        self._driver = compiler.driver / EXECUTABLE
        self._workspace, self._contract = workspace, compiler.contract
        self._path = workspace.folder / "programs.so"
        if (linked := compiler.link(workspace, self._path)).status:
            raise LinkError(workspace.without_folder(linked.output))

    def run(self, jobs: Mapping[int, bytes]) -> dict[int, Observation]:
        """Each job, by the number of its program, has a process to itself."""
        names = {number: glue.symbol(number) for number in jobs}
        for number, job in jobs.items():
            self._file(names[number], "job").write_bytes(job)
        limits = str(STEP_CPU_SECONDS), str(MEMORY_BYTES)
        ended = self._workspace.run([self._driver, self._path, *limits, *names.values()], inside=True)
        if ended.status == _LIBRARY_REFUSED:
            raise LinkError(self._workspace.without_folder(ended.output))
        if ended.status:
            raise HarnessError(
                f"the Swift driver failed with status {ended.status}: {' '.join(ended.output.split())}"
            )
        return {
            number: read_record(
                self._file(name, "record").read_bytes(), _tail(self._file(name, "errors")), self._contract.forward
            )
            for number, name in names.items()
        }

    def run_cases(self, cases: Mapping[int, Case]) -> dict[int, Observation]:
        seen = self.run({number: case_job(case, self._contract) for number, case in cases.items()})
        return {number: replace(each, contract=self._contract) for number, each in seen.items()}

    def run_one(self, job: bytes) -> Observation:
        """For a library of one program."""
        return self.run({0: job})[0]

    def _file(self, name: str, suffix: str) -> Path:
        return self._workspace.folder / f"{name}.{suffix}"


def _tail(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _ERROR_BYTES))
        return file.read().decode(errors="replace")
