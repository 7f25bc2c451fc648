"""What `run`, `triage` and `merge` share: the progress display, the summary and the exit status."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from fuzz.cli.output import ExitStatus, print_error, print_json

if TYPE_CHECKING:
    from fuzz.campaign.settings import Settings
    from fuzz.records.summary import Summary


def conduct(settings: Settings, as_json: bool) -> ExitStatus:
    from fuzz.campaign.coordinator import run_campaign
    from fuzz.report.progress import progress_display

    share = len(settings.shard.indices(settings.programs)) if settings.programs else None
    with progress_display(share, settings.seconds) as show_progress:
        summary = run_campaign(settings, show_progress, lambda news: print_error(f"gradsmith: {news}"))
    return conclude(summary, as_json)


def conclude(summary: Summary, as_json: bool) -> ExitStatus:
    from fuzz.report.terminal import summary_text

    if as_json:
        print_json(summary.document())
    else:
        click.echo(summary_text(summary))
    for message in summary.refused:
        print_error(message)
    for error in summary.errors:
        click.echo(error.traceback or "", err=True, nl=False)
        repeat = f"; to repeat it: {error.command}" if error.command else ""
        print_error(f"gradsmith: the harness failed: {error.message}{repeat}")
    if summary.errors:
        return ExitStatus.HARNESS_FAILED
    if summary.refused:
        return ExitStatus.BAD_INPUT
    if summary.has_news:
        return ExitStatus.FINDINGS
    if summary.figures.checked_nothing:
        print_error("gradsmith: nothing was checked")
        return ExitStatus.HARNESS_FAILED
    return ExitStatus.NOTHING_NEW
