"""The `swift` target: its configurations, and which part of this package does what."""

from collections.abc import Sequence
from typing import ClassVar

from fuzz.targets.base import Target, TargetOptions
from fuzz.targets.swift.alone import observe_alone
from fuzz.targets.swift.batches import Batcher
from fuzz.targets.swift.compiler import Compiler
from fuzz.targets.swift.toolchain import find_toolchain
from fuzz.targets.swift.workspace import Workspace
from oracles.language.case import Case
from oracles.language.features import FEATURES
from oracles.observation import MemoryModel, Observation

_VERIFY = ("-Xfrontend", "-sil-verify-all")
_CONFIGURATIONS = {
    "Onone": ("swiftc without optimization", ("-Onone",)),
    "O": ("swiftc with optimization", ("-O",)),
    "Onone-verify": ("as Onone, with SIL verified after every pass", ("-Onone", *_VERIFY)),
    "O-verify": ("as O, with SIL verified after every pass", ("-O", *_VERIFY)),
    "O-g": ("as O, with debug information", ("-O", "-g")),
    "asan": ("as Onone, under AddressSanitizer", ("-Onone", "-sanitize=address")),
}


class SwiftTarget(Target):
    """It holds no process or file between calls."""

    family = "swift"
    configurations: ClassVar = {name: description for name, (description, _) in _CONFIGURATIONS.items()}
    usual_configurations = ("Onone", "O")

    features = frozenset(FEATURES)
    # An operation in generic code holds its own pullback and a few thunks around it. A pullback also holds
    # the glue's contexts, two or three for each input, and may keep the inputs' own boxes alive.
    memory_model = MemoryModel(
        logs_refcounts=True, knows_closures=False, objects_per_pullback=2000, objects_per_operation=32
    )

    def __init__(self, configuration: str, options: TargetOptions) -> None:
        super().__init__(configuration, options)
        _, flags = _CONFIGURATIONS[configuration]
        self._compiler = Compiler(find_toolchain(options.swiftc), flags, options.swift_flags)
        self._batcher = Batcher(self._compiler)

    @property
    def version(self) -> str:
        return self._compiler.toolchain.version

    @property
    def flags(self) -> tuple[str, ...]:
        return self._compiler.flags

    @property
    def batch_size(self) -> int:
        return self._batcher.size

    def observe(self, cases: Sequence[Case]) -> list[Observation]:
        """A case that has its own text is compiled alone, since a batch must rename what it declares."""
        with Workspace() as workspace:
            printed = {number: case for number, case in enumerate(cases) if case.source is None}
            seen = self._batcher.observe(printed, workspace)
            return [
                seen[number] if number in seen else observe_alone(case, self._compiler, workspace)
                for number, case in enumerate(cases)
            ]

    def observe_alone(self, case: Case) -> Observation:
        with Workspace() as workspace:
            return observe_alone(case, self._compiler, workspace)
