"""From what a user asks for by name, on the command line, in pytest or in Python, to targets and features.

The command line imports this before it knows that it has work to do, so all that is slow to import waits.
"""

from __future__ import annotations

import difflib
import os
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from oracles.language.errors import InputError

if TYPE_CHECKING:
    from fuzz.targets.base import Target, TargetOptions


Places = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


def listed(words: Places) -> list[str]:
    """A Python caller may give one where several are taken."""
    return [os.fspath(each) for each in ([words] if isinstance(words, str | os.PathLike) else words)]


def select_targets(
    requests: Sequence[str],
    faults: Sequence[str] = (),
    swiftc: str | None = None,
    swift_flags: Sequence[str] = (),
    *,
    for_corpus: bool = False,
) -> tuple[tuple[str, ...], TargetOptions]:
    """The targets' full names, and the options to open them with. A corpus adds the targets that its cases name."""
    from fuzz.targets import registry
    from fuzz.targets.base import TargetOptions

    if faults:
        from fuzz.compiler.faults import FAULTS

        refuse_unknown("--fault", faults, FAULTS)
        requests = requests or [f"native:{FAULTS[fault].configuration}" for fault in faults]
    names = registry.resolve(requests or [registry.DEFAULT_FAMILY])
    families = {registry.family_of(name) for name in names}
    if faults and (others := sorted(families - {"native"})):
        raise InputError(
            f"--fault plants a fault in `native` only; leave it out, or leave out --target {others[0]}"
        )
    for fault in faults:
        needed = FAULTS[fault].configuration
        if not any(FAULTS[fault].can_fire_in(name.partition(":")[2]) for name in names):
            raise InputError(f"--fault {fault} breaks a pass that is not chosen; add --target native:{needed}")
    if (swiftc or swift_flags) and families <= {"native", "enzyme"} and not (for_corpus and not requests):
        raise InputError(f"--swiftc and --swift-flag mean nothing to `{max(families)}`; add --target swift")
    return names, TargetOptions(tuple(dict.fromkeys(faults)), swiftc, tuple(swift_flags))


def select_features(targets: Sequence[Target], only: Sequence[str], without: Sequence[str]) -> frozenset[str]:
    """What the generator may use: by default, the constructs that all the targets have, and their storages."""
    from oracles.language.features import EXTRAS, FEATURES, STORAGES

    wanted, unwanted = _split(only), _split(without)
    refuse_unknown("--features", wanted, FEATURES | EXTRAS)
    refuse_unknown("--without", unwanted, FEATURES | EXTRAS)
    chosen = frozenset(wanted if only else FEATURES | EXTRAS).difference(unwanted)
    storages = {each for target in targets for each in target.features if each in STORAGES}
    for target in targets:
        if only and (lacking := chosen - target.features - storages):
            raise InputError(f"--features: {target.name} does not support {', '.join(sorted(lacking))}")
        chosen &= target.features | storages
    if storages and storages.isdisjoint(chosen):
        chosen |= storages.difference(unwanted)
        if storages.isdisjoint(chosen):
            raise InputError("--without: that leaves no way to store arrays; keep one, or use --without array")
    return chosen


def select_jobs(jobs: int | None) -> int:
    usable_cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return jobs or usable_cores or 1


def select_seed(seed: int | None) -> int:
    import secrets

    return secrets.randbits(32) if seed is None else seed


def _split(lists: Iterable[str]) -> list[str]:
    return [name for each in lists for name in each.replace(",", " ").split()]


def refuse_unknown(option: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"choose from: {', '.join(known)}"
            raise InputError(f"{option}: there is no {name!r}; {hint}")
