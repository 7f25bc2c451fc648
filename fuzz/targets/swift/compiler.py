"""Calls the compiler and the linker for one configuration."""

import math
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from fuzz.targets.swift import modules, platforms
from fuzz.targets.swift.driver_build import driver_folder
from fuzz.targets.swift.toolchain import Toolchain
from fuzz.targets.watching.workspace import Exit, Limits, Workspace
from oracles.language.errors import InputError
from oracles.scenarios import Contract

SOURCE_NAME = "main.swift"
FORWARD_MODE = "-enable-experimental-forward-mode-differentiation"

# An everyday batch takes two seconds and 300 MB. A long text earns more time, since some passes are quadratic:
# a function of 200 lines of loops and branches takes 50 to 90 seconds.
BASE_CPU_SECONDS = 15
LINES_PER_CPU_SECOND = 2
MEMORY_BYTES = 8 << 30

# From Swift, from Clang and from LLVM. A diagnostic of the program starts with its place.
_BAD_FLAG = re.compile(
    r"^(<unknown>:0: )?error: (unknown argument|unsupported option)|\(LLVM option parsing\): ", re.MULTILINE
)
_SOURCE, _OBJECT = "\0source", "\0object"  # places in the frontend's command that no argument can look like


class Compiler:
    def __init__(
        self, toolchain: Toolchain, flags: Sequence[str], user_flags: Sequence[str], *, splits: bool = False
    ) -> None:
        self.toolchain = toolchain
        self.splits = splits  # whether a program is printed as two modules
        self.contract = Contract(forward=FORWARD_MODE in flags)
        self.user_flags = tuple(user_flags)
        self.sanitized = "-sanitize=address" in (*flags, *user_flags)
        self.flags = (*flags, *user_flags)
        # The rare program texts whose reproducer needs a call of the entry to make the compiler fail.
        self.failing_only_when_called: set[str] = set()

    def with_flags(self, more: Sequence[str]) -> "Compiler":
        own = self.flags[: len(self.flags) - len(self.user_flags)]
        return Compiler(self.toolchain, (*own, *more), self.user_flags, splits=self.splits)

    @cached_property
    def driver(self) -> Path:
        return driver_folder(self.toolchain, self.sanitized)

    @property
    def executable_flags(self) -> tuple[str, ...]:
        """With these, swiftc in any folder links a program that finds the user's own libraries when it runs."""
        flags = list(_with_absolute_folders(self.flags))
        for folder in [flag[2:] for flag in flags if flag.startswith("-L/")]:
            flags += ["-Xlinker", "-rpath", "-Xlinker", folder]
        sanitizer = platforms.SANITIZER_LINK_FLAGS if self.sanitized else ()
        return (*flags, *sanitizer)

    def compile(
        self,
        workspace: Workspace,
        text: str,
        *,
        as_library: bool = False,
        runs_main: bool = False,
        most_seconds: float = math.inf,
    ) -> Exit:
        """Leaves an object file for `link`. Unless it is a library, the text may have top-level code."""
        flags = ["-parse-as-library"] * as_library
        flags += ["-entry-point-function-name", "gradsmith_top_level"] * (runs_main or not as_library)
        library, rest = modules.split(text) if self.splits else ("", text)
        if library:
            if (ended := self._compile_library(workspace, library)).status:
                return ended
            # Each line keeps its number.
            text, flags = "\n" * library.count("\n") + rest, [*flags, "-I", str(workspace.folder)]
        return self._run_frontend(workspace, text, [*self._frontend_command, *flags], most_seconds)

    def _compile_library(self, workspace: Workspace, text: str) -> Exit:
        renamed = {"main": modules.LIBRARY, _OBJECT: str(workspace.folder / modules.LIBRARY_OBJECT)}
        *flags, interface = modules.LIBRARY_FLAGS
        command = [renamed.get(word, word) for word in self._frontend_command]
        return self._run_frontend(workspace, text, [*command, *flags, str(workspace.folder / interface)])

    def typed_tree(self, workspace: Workspace, text: str, *, as_library: bool) -> str:
        """The compiler's dump of the text after type checking."""
        command = ["-dump-ast" if word == "-c" else word for word in self._frontend_command]
        command[command.index(_OBJECT)] = "-"
        return self._run_frontend(workspace, text, command + ["-parse-as-library"] * as_library).output

    def _run_frontend(
        self, workspace: Workspace, text: str, words: Sequence[str], most_seconds: float = math.inf
    ) -> Exit:
        source = workspace.folder / SOURCE_NAME
        source.write_text(text, encoding="utf-8")
        places = {_SOURCE: str(source), _OBJECT: str(_object_file(workspace))}
        command = [places.get(word, word) for word in words]
        seconds = math.ceil(min(most_seconds, BASE_CPU_SECONDS + text.count("\n") // LINES_PER_CPU_SECOND))
        ended = workspace.run(command, Limits(seconds, MEMORY_BYTES))
        if ended.status and _BAD_FLAG.search(ended.output):
            raise self._bad_flags(ended)
        return replace(ended, output=workspace.without_folder(ended.output))

    def link(self, workspace: Workspace, library: Path) -> Exit:
        object_file = _object_file(workspace)
        quick = None if self.user_flags else platforms.quick_link_command(self.toolchain, object_file, library)
        swiftc: list[str | Path] = [
            self.toolchain.swiftc,
            "-emit-library",
            *self.executable_flags,
            *platforms.LIBRARY_LINK_FLAGS,
        ]
        others = workspace.folder.glob(modules.LIBRARY_OBJECT)
        return workspace.run([*(quick or [*swiftc, object_file, "-o", library]), *others])

    @cached_property
    def _frontend_command(self) -> list[str]:
        """What swiftc would run for a single file. Running that ourselves saves the cost of swiftc each time."""
        # Warnings are slow to render in Swift's own style, and a digest of the module only serves a later build.
        economies = ["-diagnostic-style", "llvm", "-Xfrontend", "-disable-incremental-llvm-codegen"]
        with Workspace() as workspace:
            source = workspace.folder / SOURCE_NAME
            source.touch()
            files = [str(source), "-o", str(_object_file(workspace))]
            plan = [self.toolchain.swiftc, "-###", "-c", *files, "-module-name", "main"]
            listed = workspace.run([*plan, "-I", self.driver, *economies, *self.flags])
            places = {str(source): _SOURCE, str(_object_file(workspace)): _OBJECT}
        if not listed.status:
            for line in listed.output.splitlines():
                if " -frontend " in line and _OBJECT in (command := [places.get(w, w) for w in shlex.split(line)]):
                    return command
        raise self._bad_flags(listed)

    def _bad_flags(self, ended: Exit) -> InputError:
        said = next(
            (line for line in ended.output.splitlines() if "error:" in line or _BAD_FLAG.search(line)),
            "they make no single object file",
        )
        reason = said.split("error:")[-1].strip()
        return InputError(
            f"swiftc cannot work with the flags `{shlex.join(self.flags)}`: {reason}; check --swift-flag"
        )


def _object_file(workspace: Workspace) -> Path:
    return workspace.folder / "main.o"


def _with_absolute_folders(flags: Sequence[str]) -> Iterator[str]:
    """A search path comes out as one word. A flag that is handed on to another tool stays as it is."""
    remaining = iter(flags)
    for flag in remaining:
        if flag.startswith("-X"):
            yield from (flag, *islice(remaining, 1))
        elif flag.startswith(("-I", "-L", "-F")) and flag not in ("-Isystem", "-Fsystem"):
            yield flag[:2] + str(Path(flag[2:] or next(remaining, "")).absolute())
        else:
            yield flag
