"""Finds Enzyme's package, and builds the driver that watches its code."""

import platform
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path

from fuzz.targets.base import TargetUnavailableError
from fuzz.targets.watching.builds import C_FLAGS, WATCHING_SOURCES, BuildError, cached_build

PACKAGE, PINNED = "enzyme-ad", "0.0.16"  # as in pyproject.toml
_HOW_TO_GET = "run pip install 'gradsmith[enzyme]'"
_SOURCES = Path(__file__).with_name("driver")
_LIBRARY = "driver.so"


@dataclass(frozen=True)
class Installation:
    extension: Path
    c_compiler: str

    @cached_property
    def driver(self) -> Path:
        try:
            return cached_build(_LIBRARY, str(platform.libc_ver()), _SOURCES, self._commands)
        except BuildError as error:
            advice = "install a working C compiler, such as gcc with libc6-dev"
            raise TargetUnavailableError(
                f"{self.c_compiler}: cannot build the driver ({error}); {advice}"
            ) from None

    def _commands(self, built: Path) -> Iterator[list[str]]:
        files = [
            _SOURCES / "steps.c",
            *(WATCHING_SOURCES / f"{each}.c" for each in ("supervisor", "ledger", "heap_glibc")),
        ]
        # Any other model of thread-local storage may call malloc, from inside ours.
        flags = ["-shared", "-pthread", "-ftls-model=initial-exec"]
        yield [self.c_compiler, *C_FLAGS, *flags, *map(str, files), "-ldl", "-o", str(built / _LIBRARY)]


def find_installation() -> Installation:
    try:
        package = metadata.distribution(PACKAGE)
    except metadata.PackageNotFoundError:
        raise TargetUnavailableError(f"the `enzyme` target needs the package {PACKAGE}; {_HOW_TO_GET}") from None
    if package.version != PINNED:
        raise TargetUnavailableError(
            f"the `enzyme` target needs {PACKAGE} {PINNED}, not {package.version}; {_HOW_TO_GET}"
        )
    if platform.libc_ver()[0] != "glibc":
        raise TargetUnavailableError("the `enzyme` target needs Linux with glibc, whose heap it watches")
    if (c_compiler := shutil.which("cc")) is None:
        raise TargetUnavailableError("the `enzyme` target needs a C compiler named `cc` on PATH; install gcc")
    return Installation(Path(str(package.locate_file("enzyme_ad/jax/enzyme_call.so"))), c_compiler)
