"""The `swift` target: its configurations, and which part of this package does what."""

from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

from fuzz.targets.base import ForeignRun, Target, TargetOptions
from fuzz.targets.swift.alone import observe_alone, program_text
from fuzz.targets.swift.batches import Batcher, can_be_batched
from fuzz.targets.swift.blame import blame
from fuzz.targets.swift.compiler import FORWARD_MODE, Compiler
from fuzz.targets.swift.entry import Entry
from fuzz.targets.swift.foreign.checking import check_foreign
from fuzz.targets.swift.foreign.reading import ForeignEntry
from fuzz.targets.swift.plain_steps import PlainScenario
from fuzz.targets.swift.reproducer import Finding, compile_reproducer, run_reproducer, whole_reproducer
from fuzz.targets.swift.toolchain import find_toolchain
from fuzz.targets.watching.workspace import Workspace
from oracles.expectation import Expectation
from oracles.language.case import Case, ForeignCase
from oracles.language.features import FEATURES
from oracles.language.printer import print_value
from oracles.observation import MemoryModel, Observation
from oracles.verdicts import Verdict


class _Configuration(NamedTuple):
    description: str
    flags: tuple[str, ...]
    lacks: tuple[str, ...] = ()  # features
    splits: bool = False


_VERIFY = ("-Xfrontend", "-sil-verify-all")
# Forward mode takes no branch, and needs a differential beside each pullback that someone has written.
_NOT_FORWARD = (
    *(
        "if",
        "ternary",
        "guard",
        "switch",
        "for",
        "while",
        "repeat",
        "break",
        "continue",
        "early-return",
        "recursion",
    ),
    *("optional", "throws", "throwing-value", "tracked", "custom-derivative", "accessor", "existential"),
)
_CONFIGURATIONS = {
    "Onone": _Configuration("swiftc without optimization", ("-Onone",)),
    "O": _Configuration("swiftc with optimization", ("-O",)),
    "Onone-verify": _Configuration("as Onone, with SIL verified after every pass", ("-Onone", *_VERIFY)),
    "O-verify": _Configuration("as O, with SIL verified after every pass", ("-O", *_VERIFY)),
    "O-g": _Configuration("as O, with debug information", ("-O", "-g")),
    "asan": _Configuration("as Onone, under AddressSanitizer", ("-Onone", "-sanitize=address")),
    "two-modules": _Configuration(
        "as O, with all but the entry in another module", ("-O",), ("tuple", "accessor"), splits=True
    ),
    "forward": _Configuration(
        "as Onone, with forward mode too", ("-Onone", "-Xfrontend", FORWARD_MODE), _NOT_FORWARD
    ),
}


class SwiftTarget(Target):
    """It holds no process or file between calls."""

    family = "swift"
    configurations: ClassVar = {name: each.description for name, each in _CONFIGURATIONS.items()}
    usual_configurations = ("Onone", "O")
    reads_swift = True

    features = frozenset((*FEATURES, "nested-array"))
    # An operation in generic code holds its own pullback and a few thunks around it. A pullback also holds
    # the glue's contexts, two or three for each input, and may keep the inputs' own boxes alive.
    memory_model = MemoryModel(
        logs_refcounts=True, knows_closures=False, objects_per_pullback=2000, objects_per_operation=32
    )

    def __init__(self, configuration: str, options: TargetOptions) -> None:
        super().__init__(configuration, options)
        _, flags, lacks, splits = _CONFIGURATIONS[configuration]
        self.features = self.features.difference(lacks)
        self._compiler = Compiler(find_toolchain(options.swiftc), flags, options.swift_flags, splits=splits)
        self._batcher = Batcher(self._compiler)
        self._last_uncompiled: list[Case] = []  # each is about to be confirmed
        # Only a run shows which entry of a foreign file is at fault, and its reproducer needs to know.
        self._last_foreign: dict[str, ForeignEntry | None] = {}

    @property
    def version(self) -> str:
        return self._compiler.toolchain.version

    @property
    def build(self) -> str:
        return self._compiler.toolchain.build

    @property
    def flags(self) -> tuple[str, ...]:
        return self._compiler.flags

    @property
    def batch_size(self) -> int:
        return 1 if self._compiler.splits else self._batcher.size

    def observe(self, cases: Sequence[Case]) -> list[Observation]:
        """A case that has its own text is compiled alone, since a batch must rename what it declares."""
        with Workspace() as workspace:
            printed = {
                number: case
                for number, case in enumerate(cases)
                if case.source is None and not self._compiler.splits and can_be_batched(case.program)
            }
            seen = self._batcher.observe(printed, workspace)
            for number, case in enumerate(cases):
                seen[number] = seen.get(number) or observe_alone(case, self._compiler, workspace)
        self._last_uncompiled = [case for at, case in enumerate(cases) if seen[at].ending.is_compiler_failure]
        return [seen[number] for number in range(len(cases))]

    def observe_alone(self, case: Case) -> Observation:
        with Workspace() as workspace:
            return observe_alone(case, self._compiler, workspace, suspect=case in self._last_uncompiled)

    def observe_foreign(self, case: ForeignCase) -> ForeignRun:
        with Workspace() as workspace:
            checked = check_foreign(case, self._compiler, workspace, self.memory_model)
        self._last_foreign = {case.source: checked.entry}
        return checked.run

    def blame(self, case: Case, still_fails: Callable[[Observation], bool]) -> str | None:
        with Workspace() as workspace:
            return blame(case, still_fails, self._compiler, workspace)

    def reproducer(
        self, case: Case | ForeignCase, verdict: Verdict, step: int | None, expectation: Expectation | None
    ) -> dict[str, str]:
        finding = Finding(
            program_text(case, self._compiler) if isinstance(case, Case) else case.source, verdict, self._compiler
        )
        if step is None:
            call = self._call(case) if finding.text in self._compiler.failing_only_when_called else None
            return compile_reproducer(finding, call[0] if call else None)
        if not (call := self._call(case)):
            return whole_reproducer(finding)
        entry, points = call
        scenario = PlainScenario(
            entry, points[: len(expectation.points)] if expectation else points, step, self._compiler.contract
        )
        return run_reproducer(finding, scenario, expectation, self.memory_model)

    def _call(self, case: Case | ForeignCase) -> tuple[Entry, list[list[str]]] | None:
        """The entry, and its points as Swift expressions."""
        if isinstance(case, ForeignCase):
            if case.source not in self._last_foreign:
                self.observe_foreign(case)
            found = self._last_foreign[case.source]
            return (found.entry, found.points) if found else None
        entry = Entry(case.program)
        return entry, [
            [
                print_value(value, each.type, case.program)
                for value, each in zip(point, entry.parameters, strict=True)
            ]
            for point in case.points
        ]
