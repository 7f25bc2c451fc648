"""`gradsmith report`."""

from pathlib import Path

import click

from fuzz.case_files import MARKER, locate
from fuzz.cli.options import json_option
from fuzz.cli.output import print_json

_FOR_A_CORPUS = "gradsmith-report"


@click.command()
@click.argument("folder", metavar="DIR")
@click.option(
    "--out", metavar="DIR", help=f"Where the files go.  [default: the campaign's folder, or {_FOR_A_CORPUS}]"
)
@json_option
def report(folder: str, out: str | None, as_json: bool) -> None:
    """Write a campaign's page, JUnit XML, summary and bug reports, or a corpus's table and bug reports."""
    source = locate(folder)
    if source.exists() and not (source / MARKER).exists():
        from fuzz.replay.reports import write_corpus_reports

        files, unseen = write_corpus_reports(source, Path(out or _FOR_A_CORPUS))
        for name in unseen:
            click.echo(f"{name}: no bug report, as it does not fail here or its target is missing", err=True)
    else:
        from fuzz.report.morning import write_reports

        files = write_reports(source, Path(out or source))
    if as_json:
        print_json({kind: str(path) for kind, path in files.items()})
    else:
        click.echo("\n".join(map(str, files.values())))
