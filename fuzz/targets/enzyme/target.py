"""The `enzyme` target: programs as C++, compiled and run by the clang, LLVM and Enzyme in the makers' package."""

import math
import signal
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from typing import ClassVar

from fuzz.targets.base import Target, TargetOptions
from fuzz.targets.enzyme import reports
from fuzz.targets.enzyme.cpp.boundary import LARGEST_EXACT, FlatPoint, flatten
from fuzz.targets.enzyme.cpp.declarations import print_cpp
from fuzz.targets.enzyme.cpp.support import DEFAULT_STORAGE
from fuzz.targets.enzyme.installation import PACKAGE, PINNED, find_installation
from fuzz.targets.enzyme.modes import MODES
from fuzz.targets.enzyme.reproducer import reproducer_files, scenario_lines
from fuzz.targets.enzyme.running import Job, Outcome, run_jobs
from oracles.expectation import Expectation
from oracles.language.case import Case, ForeignCase
from oracles.language.features import EXTRAS, FEATURES, features_of
from oracles.language.walk import count_statements
from oracles.observation import Ending, MemoryModel, Observation
from oracles.scenarios import Contract, plan
from oracles.verdicts import Verdict

CONTRACT = Contract(reusable=False, translated=True)
# Of CPU time. A program of 35 statements usually takes a fifth of a second, and at worst several seconds.
COMPILE_SECONDS, COMPILE_SECONDS_PER_STATEMENT = 10, 1

_OFFER = """\
extern "C" void gradsmith_offer(void *, void *, void *);
void offer() {{ gradsmith_offer((void *)flat, {}); }}
"""
_OUTGROWN = "an array outgrew its room on the stack; add the line `// storage: array-in-place`"
# Flags that Enzyme's makers tell users to pass, and when.
_FLAGS: dict[str, Callable[[Outcome], bool]] = {
    "enzyme_runtime_activity": lambda outcome: reports.asks_for_runtime_activity(outcome.log),
    "enzyme_strong_zero": lambda outcome: any(map(math.isnan, chain(*outcome.observation.outputs))),
}


class EnzymeTarget(Target):
    """It holds no process or file between calls."""

    family = "enzyme"
    configurations: ClassVar = {name: mode.description for name, mode in MODES.items()}
    usual_configurations = tuple(MODES)

    features = frozenset(FEATURES | EXTRAS) - {
        *("function-value", "closure", "nested-function"),
        *("optional", "throws", "defer", "custom-derivative"),
        *("switch", "accessor", "class", "array-function", "simd", "throwing-value", "nested-array"),
        "existential",
    }
    # A tape has a block for each value that it keeps of each loop. One operation may copy an array of boxes,
    # and each copy has a shadow.
    memory_model = MemoryModel(
        logs_refcounts=False, knows_closures=False, objects_per_pullback=2000, objects_per_operation=256
    )

    def __init__(self, configuration: str, options: TargetOptions) -> None:
        super().__init__(configuration, options)
        self._installation = find_installation()
        self._mode = MODES[configuration]
        # By the hash of a program that needs some. Its reproducer needs them too.
        self._flags: dict[int, tuple[str, ...]] = {}

    @property
    def version(self) -> str:
        return f"{PACKAGE} {PINNED}"

    @property
    def batch_size(self) -> int:
        """Each case has a process to itself, so a batch shares only the runner's start."""
        return 4

    def observe(self, cases: Sequence[Case]) -> list[Observation]:
        codes = [print_cpp(case.program) for case in cases]
        outcomes = run_jobs([self._job(*each) for each in zip(cases, codes, strict=True)], self._installation)
        return [
            replace(self._settled(*each), contract=CONTRACT) for each in zip(cases, codes, outcomes, strict=True)
        ]

    def observe_alone(self, case: Case) -> Observation:
        return self.observe([case])[0]

    def reproducer(
        self, case: Case | ForeignCase, verdict: Verdict, step: int | None, expectation: Expectation | None
    ) -> dict[str, str]:
        assert isinstance(case, Case)
        if step is not None and (expectation is None or step < len(case.points)):
            return {}
        scenario = None
        if step is not None and expectation:
            scenario = scenario_lines(plan(len(case.points), CONTRACT), step, _points(case), expectation)
        return reproducer_files(self._source(print_cpp(case.program)), verdict, self.version, scenario)

    def component(self, case: Case) -> str | None:
        """LLVM optimizes before Enzyme starts. What it leaves in memory decides a failure, and not the source."""
        features = features_of(case.program)
        if "tracked" in features or case.program.storage not in (None, DEFAULT_STORAGE):
            return "the heap"
        return "arrays on the stack" if "array" in features else None

    def _source(self, code: str) -> str:
        return f"{code}\n{self._mode.text(self._flags.get(hash(code), ()))}"

    def _job(self, case: Case, code: str) -> Job:
        seconds = COMPILE_SECONDS + COMPILE_SECONDS_PER_STATEMENT * count_statements(case.program)
        source = self._source(code) + _OFFER.format("(void *)make, (void *)pull")
        return Job(source, _points(case), plan(len(case.points), CONTRACT), seconds)

    def _settled(self, case: Case, code: str, outcome: Outcome) -> Observation:
        for flag, is_needed in _FLAGS.items():
            if flag not in (flags := self._flags.get(hash(code), ())) and is_needed(outcome):
                self._flags[hash(code)] = (*flags, flag)
                [outcome] = run_jobs([self._job(case, code)], self._installation)
        seen = original = outcome.observation
        if seen.ending.is_compiler_failure:
            job = self._job(case, code)
            control = job._replace(source=code + _OFFER.format("0, 0"), steps=job.steps[: len(case.points)])
            [(original, _)] = run_jobs([control], self._installation)
            seen = replace(seen, outputs=original.outputs, trace=original.trace)
        if len(original.outputs) < len(case.points) and original.signature == signal.SIGILL.name:
            return Observation(Ending.UNSUPPORTED, message=_OUTGROWN)
        if any(abs(each) > LARGEST_EXACT for point in _points(case) for each in point.fixed if type(each) is int):
            return Observation(Ending.UNSUPPORTED, message=f"an Int in a point may be {LARGEST_EXACT:,} at most")
        return seen


def _points(case: Case) -> list[FlatPoint]:
    return [flatten(point, case.program) for point in case.points]
