"""Options that several commands share, and what they select."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from oracles.language.errors import InputError

if TYPE_CHECKING:
    from fuzz.targets.base import Target, TargetOptions

Command = TypeVar("Command", bound=Callable[..., Any])

_SECONDS_PER_UNIT = {"d": 86400, "h": 3600, "m": 60, "s": 1, "": 1}
_NUMBER = r"(\d+(?:\.\d+)?|\.\d+)"


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


jobs_option = click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Worker processes.  [default: one per core]"
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
target_option = click.option(
    "--target",
    "requests",
    multiple=True,
    metavar="T",
    help="NAME:CONFIG, or NAME for its usual configurations. May be repeated.  [default: native]",
)
fault_option = click.option(
    "--fault", "faults", multiple=True, metavar="NAME", help="Plant a fault in `native`. May be repeated."
)
swift_options = _together(
    click.option("--swiftc", metavar="PATH", help="The Swift compiler.  [default: the one on PATH]"),
    click.option(
        "--swift-flag", "swift_flags", multiple=True, metavar="FLAG", help="A flag for swiftc. May be repeated."
    ),
)
target_options = _together(target_option, fault_option, swift_options)
program_options = _together(
    click.option("--seed", type=click.IntRange(min=0), metavar="S", help="Picks the programs.  [default: random]"),
    click.option("--features", multiple=True, metavar="LIST", help="Use only these features, comma-separated."),
    click.option("--without", multiple=True, metavar="LIST", help="Leave out these features, comma-separated."),
)


def parse_time(context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    compact = text.lower().replace(" ", "")
    if re.fullmatch(rf"{_NUMBER}|({_NUMBER}[dhms])+", compact):
        parts = re.findall(rf"{_NUMBER}([dhms]?)", compact)
        if seconds := sum(float(number) * _SECONDS_PER_UNIT[unit] for number, unit in parts):
            return seconds
    raise click.BadParameter(f"{text!r} is not a length of time; write one such as 90s, 10m or 1h30m")


def select_targets(
    requests: Sequence[str], faults: Sequence[str] = (), swiftc: str | None = None, swift_flags: Sequence[str] = ()
) -> tuple[tuple[str, ...], TargetOptions]:
    """The targets' full names, and the options to open them with."""
    from fuzz.targets import registry
    from fuzz.targets.base import TargetOptions

    if faults:
        from fuzz.compiler.faults import FAULTS

        _refuse_unknown("--fault", faults, FAULTS)
        requests = requests or [f"native:{FAULTS[fault].configuration}" for fault in faults]
    names = registry.resolve(requests or [registry.DEFAULT_FAMILY])
    families = {registry.family_of(name) for name in names}
    if faults and (others := sorted(families - {"native"})):
        raise InputError(
            f"--fault plants a fault in `native` only; leave it out, or leave out --target {others[0]}"
        )
    if (swiftc or swift_flags) and families == {"native"}:
        raise InputError("--swiftc and --swift-flag mean nothing to `native`; add --target swift")
    return names, TargetOptions(tuple(dict.fromkeys(faults)), swiftc, tuple(swift_flags))


def select_features(targets: Sequence[Target], only: Sequence[str], without: Sequence[str]) -> frozenset[str]:
    """What the generator may use: by default, all that every one of the targets supports."""
    from oracles.language.features import FEATURES

    wanted, unwanted = _split(only), _split(without)
    _refuse_unknown("--features", wanted, FEATURES)
    _refuse_unknown("--without", unwanted, FEATURES)
    chosen = frozenset(wanted if only else FEATURES).difference(unwanted)
    for target in targets:
        if only and (lacking := chosen - target.features):
            raise InputError(f"--features: {target.name} does not support {', '.join(sorted(lacking))}")
        chosen &= target.features
    return chosen


def select_jobs(jobs: int | None) -> int:
    usable_cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return jobs or usable_cores or 1


def select_seed(seed: int | None) -> int:
    import secrets

    return secrets.randbits(32) if seed is None else seed


def _split(lists: Iterable[str]) -> list[str]:
    return [name for each in lists for name in each.replace(",", " ").split()]


def _refuse_unknown(option: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"choose from: {', '.join(known)}"
            raise InputError(f"{option}: there is no {name!r}; {hint}")
