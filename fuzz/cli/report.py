"""`gradsmith report`."""

from pathlib import Path

import click

from fuzz.cli.options import json_option
from fuzz.cli.output import print_json


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--out", metavar="DIR", help="Where the three files go.  [default: the campaign's folder]")
@json_option
def report(folder: str, out: str | None, as_json: bool) -> None:
    """Write a campaign's page, with JUnit XML and a Markdown summary."""
    from fuzz.report.morning import write_reports

    files = write_reports(Path(folder), Path(out or folder))
    if as_json:
        print_json({kind: str(path) for kind, path in files.items()})
    else:
        click.echo("\n".join(map(str, files.values())))
