"""Builds a target's native driver, once for each toolchain and each version of its sources, in the user's cache."""

import hashlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from fuzz.targets.base import TargetUnavailableError
from fuzz.targets.watching.workspace import Workspace

WATCHING_SOURCES = Path(__file__).with_name("c")
# Without these, a compiler folds our own malloc and memset into a call of our own calloc.
C_FLAGS = (
    "-O2",
    "-fPIC",
    "-fno-builtin-malloc",
    "-fno-builtin-calloc",
    "-fno-builtin-free",
    f"-I{WATCHING_SOURCES}",
)


class BuildError(Exception):
    """A command failed. The message is its first error, on one line."""


def cached_build(name: str, toolchain: str, sources: Path, commands: Callable[[Path], Iterable[list[str]]]) -> Path:
    """The file called `name`, which the commands make in the folder that they are given. Raises BuildError."""
    digest = hashlib.sha256(repr((toolchain, list(commands(Path())))).encode())
    for source in sorted((*WATCHING_SOURCES.iterdir(), *sources.iterdir())):
        digest.update(source.read_bytes())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "gradsmith"
    product = cache / f"{sources.parent.name}-driver-{digest.hexdigest()[:16]}" / name
    if product.exists():
        return product
    try:
        cache.mkdir(parents=True, exist_ok=True, mode=0o700)
    except OSError as error:
        advice = "set XDG_CACHE_HOME to a folder that you can write to"
        raise TargetUnavailableError(f"{cache}: {error.strerror}; {advice}") from error

    # It appears whole or not at all, and of several processes that build it at once, the first to finish wins.
    with Workspace(cache) as workspace:
        built = workspace.folder / "built"
        built.mkdir()
        for command in commands(built):
            if (failed := workspace.run(command, inside=True)).status:
                reason = next((line for line in failed.output.splitlines() if "error" in line), failed.output)
                raise BuildError(" ".join(reason.split()))
        try:
            built.rename(product.parent)
        except OSError as error:
            if not product.exists():
                raise TargetUnavailableError(f"{product.parent}: this cache entry is damaged; delete it") from error
    return product
