"""The `native` target: the built-in compiler, then LLVM."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import ClassVar, overload

from fuzz import compiler
from fuzz.compiler.codegen.module import Compiled, write_module
from fuzz.compiler.codegen.writer import Site
from fuzz.compiler.errors import DiagnosticError, UnsupportedError
from fuzz.compiler.faults import FAULTS
from fuzz.compiler.ir.verifier import problems
from fuzz.compiler.pipeline import CONFIGURATIONS, Compilation, Sabotage
from fuzz.digests import digest
from fuzz.targets.base import Target, TargetOptions
from fuzz.targets.crashes import crash_from
from fuzz.targets.native.execution import own_executor
from fuzz.targets.native.protocol import Job
from oracles.language.case import Case, Point
from oracles.language.features import FEATURES
from oracles.observation import Ending, MemoryModel, Observation


class NativeTarget(Target):
    family = "native"
    configurations: ClassVar = {name: each.description for name, each in CONFIGURATIONS.items()}
    usual_configurations = ("Onone", "O")

    features = frozenset((*FEATURES, "nested-array")) - {
        "nested-function",
        "class",
        "array-function",
        "simd",
        "existential",
        "throwing-value",
    }
    # The dearest operation is a call through a function value: its pullback, that pullback's loop context and last
    # entry, and three thunks round it.
    memory_model = MemoryModel(
        logs_refcounts=True, knows_closures=True, objects_per_pullback=8, objects_per_operation=6
    )

    def __init__(self, configuration: str, options: TargetOptions, sabotage: Sequence[Sabotage] = ()) -> None:
        """`sabotage` breaks the compiler in ways of the caller's own, besides the faults in the options."""
        super().__init__(configuration, options)
        self.sabotage = [*sabotage, *(FAULTS[name].sabotage for name in options.faults)]

    @cached_property
    def version(self) -> str:
        return f"gradsmith {version('gradsmith')}, llvmlite {version('llvmlite')}"

    @property
    def build(self) -> str:
        sources = sorted(
            path for kind in ("py", "ll") for path in Path(compiler.__file__).parent.rglob(f"*.{kind}")
        )
        return digest(self.version, [path.read_text(encoding="utf-8") for path in sources])

    def observe(self, cases: Sequence[Case]) -> list[Observation]:
        # Code that is broken on purpose may damage the process in ways that only the next program would notice.
        return [self._observe(case, fresh=bool(self.sabotage)) for case in cases]

    def observe_alone(self, case: Case) -> Observation:
        return self._observe(case, fresh=True)

    def blame(self, case: Case, still_fails: Callable[[Observation], bool]) -> str | None:
        """Passes are turned on one by one, in the order in which they run."""
        passes = [stage.name for stage in Compilation(case.program, self.configuration).stages() if stage.optional]
        for count in range(len(passes)):
            if still_fails(self._observe(case, fresh=True, without=passes[count:])):
                return passes[count - 1] if count else None
        return passes[-1] if passes else None

    def complaints(self, case: Case, *, of_leaks: bool) -> frozenset[str]:
        """Without sabotage the verifier has already run, and a complaint was a crash of the compiler."""
        found = problems(Compilation(case.program, self.configuration, self.sabotage).finish())
        # All leaks are of two sorts, so the kind of function has to tell them apart.
        return frozenset(
            error.problem + f" in a {each.role}" * of_leaks for each, error in found if error.leaks == of_leaks
        )

    def _observe(self, case: Case, fresh: bool, without: Sequence[str] = ()) -> Observation:
        own_executor().start()
        compilation = Compilation(case.program, self.configuration, self.sabotage, without)
        try:
            with closing(compilation.module):
                compiled = write_module(compilation.finish())
        except DiagnosticError as error:
            return Observation(Ending.REJECTED, message=str(error), signature=error.reason)
        except UnsupportedError as error:
            return Observation(Ending.UNSUPPORTED, message=str(error))
        except Exception as error:  # whatever goes wrong in the compiler under test is a verdict
            return crash_from(error)
        return replace(self.execute(compiled, case.points, fresh), fired=compilation.fired)

    def execute(self, compiled: Compiled, points: tuple[Point, ...], fresh: bool) -> Observation:
        job = Job(compiled.llvm, CONFIGURATIONS[self.configuration].llvm_level, compiled.exports, points)
        return own_executor().run(job, _SiteNames(compiled.sites), fresh)

    def close(self) -> None:
        own_executor().stop()


class _SiteNames(Sequence[str]):
    """Spelled only when asked for, which on a clean run is never."""

    def __init__(self, sites: Sequence[Site]) -> None:
        self._sites = sites

    def __len__(self) -> int:
        return len(self._sites)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[str]: ...
    def __getitem__(self, index: int | slice) -> str | Sequence[str]:
        if isinstance(index, slice):
            return _SiteNames(self._sites[index])
        function, operation, line = self._sites[index]
        return f"{operation} in {function}{f', line {line}' if line else ''}"
