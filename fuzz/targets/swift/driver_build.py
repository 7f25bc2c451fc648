"""Builds the driver, once for each toolchain and each version of its sources, in the user's cache folder."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from fuzz.targets.base import TargetUnavailableError
from fuzz.targets.swift import platforms
from fuzz.targets.swift.toolchain import HOW_TO_GET, Toolchain
from fuzz.targets.swift.workspace import Workspace

MODULE = "GradsmithDriver"
EXECUTABLE = "driver"

_SOURCES = Path(__file__).with_name("driver")


def driver_folder(toolchain: Toolchain, sanitized: bool) -> Path:
    """It holds the executable, and the module that a program's glue imports."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "gradsmith"
    folder = cache / f"swift-driver-{_fingerprint(toolchain, sanitized)}"
    if (folder / EXECUTABLE).exists():
        return folder
    try:
        cache.mkdir(parents=True, exist_ok=True, mode=0o700)
    except OSError as error:
        advice = "set XDG_CACHE_HOME to a folder that you can write to"
        raise TargetUnavailableError(f"{cache}: {error.strerror}; {advice}") from error

    # It appears whole or not at all, and of several processes that build it at once, the first to finish wins.
    with Workspace(cache) as workspace:
        built = workspace.folder / "built"
        built.mkdir()
        for command in _commands(toolchain, sanitized, built):
            if (failed := workspace.run(command, inside=True)).status:
                reason = next((line for line in failed.output.splitlines() if "error" in line), failed.output)
                what = f"cannot build the driver with this toolchain ({' '.join(reason.split())})"
                raise TargetUnavailableError(f"{toolchain.swiftc}: {what}; {HOW_TO_GET}")
        try:
            built.rename(folder)
        except OSError as error:
            if not (folder / EXECUTABLE).exists():
                raise TargetUnavailableError(f"{folder}: this cache entry is damaged; delete it") from error
    return folder


def _commands(toolchain: Toolchain, sanitized: bool, built: Path) -> Iterator[list[str]]:
    c_files = ["host.c", "ledger.c", *platforms.heap_sources(sanitized)]
    # Without these, clang folds the driver's own malloc and memset into a call of its own calloc.
    no_folding = ["-fno-builtin-malloc", "-fno-builtin-calloc", "-fno-builtin-free"]
    clang = toolchain.tool("clang") or "clang"
    yield [clang, "-O2", "-fPIC", *no_folding, "-c", *(str(_SOURCES / name) for name in c_files)]
    yield [
        toolchain.swiftc,
        # The ports must stay opaque to the optimizer of a program.
        *("-O", "-wmo", "-disable-cmo", "-parse-as-library", "-module-name", MODULE),
        *("-emit-module-path", str(built / f"{MODULE}.swiftmodule")),
        *("-emit-executable", "-o", str(built / EXECUTABLE)),
        *map(str, sorted(_SOURCES.glob("*.swift"))),
        *(name.removesuffix(".c") + ".o" for name in c_files),
        *platforms.DRIVER_LINK_FLAGS,
        "-lswiftSwiftOnoneSupport",
        *(("-sanitize=address", *platforms.SANITIZER_LINK_FLAGS) if sanitized else ()),
    ]


def _fingerprint(toolchain: Toolchain, sanitized: bool) -> str:
    commands = list(_commands(toolchain, sanitized, Path()))
    digest = hashlib.sha256(repr((toolchain.build, commands)).encode())
    for source in sorted(_SOURCES.iterdir()):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]
