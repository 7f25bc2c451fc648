"""How the driver is built."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from fuzz.targets.base import TargetUnavailableError
from fuzz.targets.swift import platforms
from fuzz.targets.swift.toolchain import HOW_TO_GET, Toolchain
from fuzz.targets.watching.builds import C_FLAGS, WATCHING_SOURCES, BuildError, cached_build

MODULE = "GradsmithDriver"
EXECUTABLE = "driver"

_SOURCES = Path(__file__).with_name("driver")


def driver_folder(toolchain: Toolchain, sanitized: bool) -> Path:
    """It holds the executable, and the module that a program's glue imports."""
    try:
        return cached_build(EXECUTABLE, toolchain.build, _SOURCES, partial(_commands, toolchain, sanitized)).parent
    except BuildError as error:
        what = f"cannot build the driver with this toolchain ({error})"
        raise TargetUnavailableError(f"{toolchain.swiftc}: {what}; {HOW_TO_GET}") from None


def _commands(toolchain: Toolchain, sanitized: bool, built: Path) -> Iterator[list[str]]:
    c_files = [
        *(_SOURCES / name for name in ("host.c", *platforms.REFCOUNT_SOURCES)),
        *(WATCHING_SOURCES / name for name in ("supervisor.c", "ledger.c", platforms.heap_source(sanitized))),
    ]
    yield [toolchain.tool("clang") or "clang", *C_FLAGS, "-c", *map(str, c_files)]
    yield [
        toolchain.swiftc,
        # The ports must stay opaque to the optimizer of a program.
        *("-O", "-wmo", "-disable-cmo", "-parse-as-library", "-module-name", MODULE),
        *("-emit-module-path", str(built / f"{MODULE}.swiftmodule")),
        *("-emit-executable", "-o", str(built / EXECUTABLE)),
        *map(str, sorted(_SOURCES.glob("*.swift"))),
        *(f"{each.stem}.o" for each in c_files),
        *platforms.DRIVER_LINK_FLAGS,
        "-lswiftSwiftOnoneSupport",
        *(("-sanitize=address", *platforms.SANITIZER_LINK_FLAGS) if sanitized else ()),
    ]
