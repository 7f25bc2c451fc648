"""`gradsmith merge`."""

from pathlib import Path

import click

from fuzz.cli.campaigns import conclude
from fuzz.cli.options import json_option
from fuzz.cli.output import ExitStatus


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="DIR...")
@click.option("--out", required=True, metavar="DIR", help="A new folder, or a campaign's to add them to.")
@json_option
def merge(sources: tuple[str, ...], out: str, as_json: bool) -> ExitStatus:
    """Join campaigns' folders into one, with one finding per cause."""
    from fuzz.campaign.merging import merge_folders

    return conclude(merge_folders(list(map(Path, sources)), Path(out)), as_json)
