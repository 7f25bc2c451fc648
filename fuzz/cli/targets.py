"""`gradsmith targets`."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import TYPE_CHECKING

import click

from fuzz.cli.options import json_option, swift_options
from fuzz.cli.output import print_json
from oracles.language.errors import InputError

if TYPE_CHECKING:
    from fuzz.targets.base import TargetOptions


@dataclass(slots=True)
class _Listing:
    name: str
    description: str = ""
    usual: bool = False
    available: bool = False
    reason: str | None = None  # why it is not available
    version: str | None = None
    features: tuple[str, ...] = ()


@click.command()
@swift_options
@json_option
def targets(swiftc: str | None, swift_flags: tuple[str, ...], as_json: bool) -> None:
    """List the targets, and say which work on this machine."""
    from fuzz.targets.base import TargetOptions
    from fuzz.targets.registry import family_names, family_of

    options = TargetOptions(swiftc=swiftc, swift_flags=swift_flags)
    listings = [listing for family in family_names() for listing in _listings(family, options)]
    if as_json:
        print_json({"targets": [asdict(listing) for listing in listings]})
        return
    width = max((len(listing.name) for listing in listings), default=0)
    for _, group in groupby(
        listings, lambda each: (family_of(each.name), each.reason, each.version, each.features)
    ):
        for listing in group:
            click.echo(f"{listing.name:{width}} {'*' if listing.usual else ' '} {listing.description}")
        if listing.available:
            features = textwrap.fill(
                f"features: {', '.join(listing.features)}", 100, subsequent_indent="      ", break_on_hyphens=False
            )
            click.echo(f"    version: {listing.version}\n    {features}\n")
        else:
            click.echo(f"    not available: {listing.reason}\n")
    click.echo("* A bare name stands for these configurations.")


def _listings(name: str, options: TargetOptions) -> Iterator[_Listing]:
    from fuzz.targets.registry import load_family

    try:
        family = load_family(name)
    except InputError as error:
        yield _Listing(name, reason=str(error))
        return
    for configuration, description in family.configurations.items():
        listing = _Listing(f"{name}:{configuration}", description, configuration in family.usual_configurations)
        try:
            with family(configuration, options) as target:
                listing.version, listing.features = target.version, tuple(sorted(target.features))
            listing.available = True
        except InputError as error:
            listing.reason = str(error)
        yield listing
