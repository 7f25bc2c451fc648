"""Options that several commands share."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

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
out_option = click.option(
    "--out", default="gradsmith-out", show_default=True, metavar="DIR", help="Where findings go."
)
known_option = click.option(
    "--known",
    multiple=True,
    metavar="PATH",
    help="Known faults: a corpus, an earlier run, or `shipped`. May be repeated.",
)
around_option = click.option("--around", metavar="CASE", help="Make every program by mutating this case.")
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
