"""`gradsmith replay`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

import click

from fuzz.cli.options import jobs_option, json_option, target_options
from fuzz.cli.output import ExitStatus, print_error, print_json
from fuzz.selection import select_jobs, select_targets

if TYPE_CHECKING:
    from fuzz.replay.runner import Replayed


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@target_options
@click.option("--update", is_flag=True, help="Rewrite the `// expect:` lines to what is seen.")
@jobs_option
@click.option("-v", "--verbose", is_flag=True, help="Also list the cases that pass as expected.")
@json_option
def replay(
    paths: tuple[str, ...],
    requests: tuple[str, ...],
    faults: tuple[str, ...],
    swiftc: str | None,
    swift_flags: tuple[str, ...],
    update: bool,
    jobs: int | None,
    verbose: bool,
    as_json: bool,
) -> ExitStatus:
    """Run cases against what they state. The default is the shipped corpus."""
    if update and faults:
        raise click.UsageError("--update would record the planted fault as a known one; leave out --fault")

    from fuzz.case_files import SHIPPED, find_cases, locate, refuse_installed
    from fuzz.replay.plan import Selection
    from fuzz.replay.runner import replay_files
    from fuzz.targets.registry import open_targets

    selection = Selection(
        *select_targets(requests, faults, swiftc, swift_flags, for_corpus=True), chosen=bool(requests or faults)
    )
    with open_targets(selection.targets, selection.options):
        pass  # a requested target that is missing is one error, not one for each case
    places = [locate(path) for path in paths or [SHIPPED]]
    for place in places if update else ():
        refuse_installed(place)

    files: list[Replayed] = []
    with closing(replay_files(find_cases(places), selection, select_jobs(jobs), update=update)) as replayed_files:
        for replayed in replayed_files:
            files.append(replayed)
            if not as_json:
                _print_file(replayed, verbose)
            if replayed.error:
                click.echo(replayed.traceback, err=True, nl=False)
                print_error(replayed.error)
    if as_json:
        print_json(_document(files))
    else:
        click.echo(_summary(files))
    return _conclude(files, ", ".join(map(str, places)))


def _print_file(replayed: Replayed, verbose: bool) -> None:
    from fuzz.replay.trials import Status
    from fuzz.replay.wording import outcome_text

    alike: dict[str, list[str]] = {}
    for outcome in replayed.outcomes:
        if verbose or outcome.status is not Status.AS_EXPECTED or outcome.trial.expected.is_finding:
            alike.setdefault(outcome_text(outcome), []).append(outcome.trial.name)
    for text, names in alike.items():
        click.echo(f"{replayed.path}: {', '.join(names)}: {text}")
    if replayed.updated:
        click.echo(f"{replayed.path}: updated")


def _counts(files: Sequence[Replayed]) -> Counter[str]:
    return Counter(outcome.status for file in files for outcome in file.outcomes)


def _summary(files: Sequence[Replayed]) -> str:
    from fuzz.replay.trials import Status

    counts = _counts(files)
    figures = {status.words: counts[status] for status in Status}
    figures["with an error"] = sum(bool(file.error) for file in files)
    figures["updated"] = sum(file.updated for file in files)
    listed = ", ".join(f"{count:,} {words}" for words, count in figures.items() if count)
    return f"Replayed {len(files):,} case{'' if len(files) == 1 else 's'}{listed and ': '}{listed}."


def _document(files: Sequence[Replayed]) -> dict[str, object]:
    from fuzz.replay.wording import outcome_document

    return {
        "cases": len(files),
        "statuses": _counts(files),
        "results": [{"file": str(file.path), **outcome_document(each)} for file in files for each in file.outcomes],
        "updated": [str(file.path) for file in files if file.updated],
        "errors": [{"file": str(file.path), "message": file.error} for file in files if file.error],
    }


def _conclude(files: Sequence[Replayed], places: str) -> ExitStatus:
    from fuzz.replay.trials import Status

    if any(file.harness_failed for file in files):
        return ExitStatus.HARNESS_FAILED
    if any(file.error for file in files):
        return ExitStatus.BAD_INPUT
    if any(file.surprises for file in files):
        return ExitStatus.FINDINGS
    if set(_counts(files)) <= {Status.UNSUPPORTED, Status.INCONCLUSIVE, Status.NOT_RUN}:
        print_error(f"{places}: nothing was checked" + ("" if files else "; it holds no .swift file"))
        return ExitStatus.HARNESS_FAILED
    return ExitStatus.NOTHING_NEW
