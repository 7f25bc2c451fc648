"""All that differs between Linux and macOS, with the driver's C files that it names."""

import platform
import re
import sys
from pathlib import Path

from fuzz.targets.swift.toolchain import Toolchain

_LINUX = sys.platform == "linux"

# The driver exports its functions, and a program's library leaves them undefined until it is loaded.
DRIVER_LINK_FLAGS = ("-Xlinker", "--export-dynamic" if _LINUX else "-export_dynamic")
LIBRARY_LINK_FLAGS = () if _LINUX else ("-Xlinker", "-undefined", "-Xlinker", "dynamic_lookup")
SANITIZER_LINK_FLAGS = ("-use-ld=lld",) if _LINUX else ()
REFCOUNT_SOURCES = ("refcounts_elf.c",) if _LINUX else ()

# What the driver has loaded anyway.
_DRIVER_LIBRARIES = frozenset(
    b"swiftCore swift_Concurrency swift_Differentiation swift_StringProcessing swift_RegexParser swiftGlibc "
    b"swiftSwiftOnoneSupport m pthread util dl".split()
)


def heap_source(sanitized: bool) -> str:
    """The file that watches the heap."""
    watched = "heap_glibc.c" if platform.libc_ver()[0] == "glibc" else "heap_unwatched.c"
    return "heap_asan.c" if sanitized else watched


def quick_link_command(toolchain: Toolchain, object_file: Path, library: Path) -> list[str | Path] | None:
    """A link at a tenth of the cost of swiftc's, for an object file that asks for no library of its own."""
    linker = toolchain.tool("ld.gold") or toolchain.tool("ld.lld")
    wanted = set(re.findall(rb"-l(\w+)\0", object_file.read_bytes()))
    if not (_LINUX and linker and wanted <= _DRIVER_LIBRARIES):
        return None
    start = toolchain.libraries / toolchain.architecture / "swiftrt.o"
    return [linker, "-shared", "--eh-frame-hdr", start, object_file, "-o", library]
