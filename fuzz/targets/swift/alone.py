"""One program by itself, in its own words, with the glue ruled out as the cause of a failure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fuzz.targets.swift import glue, reports
from fuzz.targets.swift.compiler import SOURCE_NAME, Compiler
from fuzz.targets.swift.entry import Entry
from fuzz.targets.swift.library import Library, LinkError
from fuzz.targets.swift.modules import print_in_two
from fuzz.targets.swift.plain_calls import compiled_call
from fuzz.targets.swift.source_text import main_attribute
from fuzz.targets.watching.workspace import Exit, Workspace
from oracles.language.case import Case
from oracles.language.printer import print_program
from oracles.observation import Ending, Observation


class GlueError(Exception):
    """The program compiles, but not with our call of its entry."""

    def __init__(self, failure: Observation) -> None:
        super().__init__(failure.message)
        self.failure = failure


@dataclass(frozen=True)
class SingleFile:
    text: str
    path: str | None
    compiler: Compiler
    workspace: Workspace

    def failure_by_itself(self) -> Observation | None:
        ended = self._compile("")
        return self._failure(ended) if ended.status else None

    def build(self, entry: Entry, points: Sequence[Sequence[str]] | None = None) -> Library | Observation:
        """The observation is of a compiler that failed. Raises GlueError and LinkError."""
        awaits = "await" in self.text and not main_attribute(self.text)
        ended = self._compile(glue.IMPORTS + glue.glue(entry, 0, points) + glue.END_OF_TOP_LEVEL * awaits)
        if not ended.status:
            return Library(self.compiler, self.workspace)
        if failure := self.failure_by_itself():
            return failure
        # Some derivatives are only made, or only inlined, when they are called. A user's plain call is fair.
        called = self._compile(compiled_call(entry))
        in_program = any(line <= self.text.count("\n") + 1 for line in reports.error_lines(called.output))
        if called.status < 0 or in_program:
            self.compiler.failing_only_when_called.add(self.text)
            return self._failure(called)
        raise GlueError(reports.compiler_failure(ended))

    def build_whole(self) -> Library | Observation:
        """A library that calls no entry, and runs `@main` as if it were top-level code. Raises LinkError."""
        ended = self._compile(glue.no_entry(), runs_main=True)
        return self._failure(ended) if ended.status else Library(self.compiler, self.workspace)

    def _compile(self, addition: str, *, runs_main: bool = False) -> Exit:
        text, as_library = f"{self.text}\n{addition}", main_attribute(self.text) is not None
        return self.compiler.compile(self.workspace, text, as_library=as_library, runs_main=runs_main)

    def _failure(self, ended: Exit) -> Observation:
        return self.with_own_path(reports.compiler_failure(ended))

    def with_own_path(self, observation: Observation) -> Observation:
        message = observation.message.replace(f"main/{SOURCE_NAME}:", f"{SOURCE_NAME}:")
        return replace(observation, message=message.replace(f"{SOURCE_NAME}:", f"{self.path or SOURCE_NAME}:"))


def program_text(case: Case, compiler: Compiler) -> str:
    if compiler.splits and not case.as_written:
        return print_in_two(case.program)
    return case.source if case.source is not None else print_program(case.program)


def observe_alone(case: Case, compiler: Compiler, workspace: Workspace, *, suspect: bool = False) -> Observation:
    """A `suspect` is likely to fail by itself, so that is tried first."""
    file = SingleFile(program_text(case, compiler), None if compiler.splits else case.path, compiler, workspace)
    try:
        built = (file.failure_by_itself() if suspect else None) or file.build(Entry(case.program))
        return file.with_own_path(built.run_cases({0: case})[0]) if isinstance(built, Library) else built
    except LinkError as error:
        return reports.link_failure(str(error))
    except GlueError as error:
        return glue_failure(error)


def glue_failure(error: GlueError) -> Observation:
    message = f"swiftc compiles the program, but not gradsmith's call of its entry:\n{error}"
    return Observation(Ending.UNSUPPORTED, message=message, signature=error.failure.signature)
