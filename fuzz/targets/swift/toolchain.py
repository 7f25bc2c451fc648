"""Finds the Swift toolchain."""

import json
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from fuzz.targets.base import TargetUnavailableError
from fuzz.targets.watching.workspace import Workspace

HOW_TO_GET = "install a toolchain from https://www.swift.org/install and put swiftc on PATH, or pass --swiftc PATH"


@dataclass(frozen=True, slots=True)
class Toolchain:
    swiftc: str
    version: str
    resources: Path  # usr/lib/swift
    libraries: Path  # usr/lib/swift/PLATFORM
    architecture: str

    @property
    def is_on_path(self) -> bool:
        return shutil.which("swiftc") == self.swiftc

    @property
    def build(self) -> str:
        """A compiler that is rebuilt in place keeps its version, so its file's date counts too."""
        frontend = Path(self.tool("swift-frontend") or self.swiftc).stat()
        return repr((self, frontend.st_mtime_ns, frontend.st_size))

    def tool(self, name: str) -> str | None:
        """The toolchain's own if it has one: `swiftc` may be a version manager's shim, far from the rest."""
        return shutil.which(name, path=self.resources.parent.parent / "bin") or shutil.which(name)


def find_toolchain(swiftc: str | None) -> Toolchain:
    found = shutil.which(swiftc or "swiftc")
    if found is None:
        what = f"{swiftc}: no such program" if swiftc else "the swift target needs swiftc, which is not on PATH"
        raise TargetUnavailableError(f"{what}; {HOW_TO_GET}")
    # Links stay as they are: the Swift driver tells what to do by the name that it is called.
    return _describe(str(Path(found).absolute()))


@cache
def _describe(swiftc: str) -> Toolchain:
    with Workspace() as workspace:
        output = workspace.run([swiftc, "-print-target-info"]).output
    try:
        about, _ = json.JSONDecoder().raw_decode(output, output.index("{"))
        return Toolchain(
            swiftc,
            about["compilerVersion"].splitlines()[0],
            Path(about["paths"]["runtimeResourcePath"]),
            Path(about["paths"]["runtimeLibraryPaths"][0]),
            about["target"]["unversionedTriple"].split("-")[0],
        )
    except (ValueError, LookupError) as error:
        said = f" (it said: {output.splitlines()[0]})" if output.strip() else ""
        raise TargetUnavailableError(
            f"{swiftc}: this is not a working Swift compiler{said}; {HOW_TO_GET}"
        ) from error
