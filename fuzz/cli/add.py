"""`gradsmith add`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fuzz.cli.options import json_option, target_options
from fuzz.cli.output import ExitStatus, print_error, print_json
from fuzz.selection import select_targets
from oracles.language.errors import InputError
from oracles.verdicts import Verdict

if TYPE_CHECKING:
    from fuzz.replay.adding import Addition
    from oracles.language.case import Header


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--corpus", "folder", required=True, metavar="DIR", help="The folder to add to.")
@target_options
@click.option("--name", metavar="NAME", help="The new file's name.  [default: the verdict and a digest]")
@click.option("--issue", metavar="URL", help="Where the finding was reported.")
@click.option("--no-reduce", is_flag=True, help="Keep the code as it is.")
@click.option("--force", is_flag=True, help="Add it even if it looks like a case that is there.")
@json_option
def add(
    paths: tuple[str, ...],
    folder: str,
    requests: tuple[str, ...],
    faults: tuple[str, ...],
    swiftc: str | None,
    swift_flags: tuple[str, ...],
    name: str | None,
    issue: str | None,
    no_reduce: bool,
    force: bool,
    as_json: bool,
) -> ExitStatus:
    """Reduce findings, and add those that are new to a corpus. A PATH is a case, or a campaign's folder."""
    from fuzz.case_files import find_cases, locate, refuse_installed
    from fuzz.replay.adding import Corpus, note_issue
    from fuzz.replay.plan import read_corpus_case
    from fuzz.targets.registry import open_targets

    files = find_cases(map(Path, paths))
    if not files:
        raise InputError(f"{', '.join(paths)}: there is no case in it")
    if (name or issue) and len(files) > 1:
        raise click.UsageError(f"--name and --issue are for one finding, and these are {len(files)}")
    if issue and "://" not in issue:
        raise click.UsageError(f"--issue takes a URL, not {issue!r}")
    if name and (Path(name).name != name or name.startswith(".")):
        raise click.UsageError(f"--name takes a plain file name, not {name!r}; give the folder in --corpus")
    if len(set(faults)) > 1:
        raise click.UsageError("a case exposes one planted fault; give one --fault")
    refuse_installed(locate(folder))
    corpus = Corpus(locate(folder))

    entries, errors = [], []
    for file in files:
        try:
            case = read_corpus_case(file)
            case = replace(case, header=replace(case.header, issue=issue or case.header.issue))
            failing = requests or (() if faults or case.header.faults else _failing_targets(case.header))
            with open_targets(
                *select_targets(failing, faults or case.header.faults[:1], swiftc, swift_flags)
            ) as targets:
                addition = corpus.add(case, targets, name=name, reduce=not no_reduce, force=force)
            if issue and not addition.is_new:
                note_issue(addition.file, issue)
        except InputError as error:
            message = str(error) if str(error).startswith(str(file)) else f"{file}: {error}"
            print_error(message)
            errors.append({"file": str(file), "message": message})
            continue
        entries.append(_entry(file, addition))
        if not as_json:
            click.echo(_text(file, addition))
    if as_json:
        print_json({"cases": entries, "errors": errors})
    return ExitStatus.BAD_INPUT if errors else ExitStatus.NOTHING_NEW


def _failing_targets(header: Header) -> list[str]:
    return [known.target for known in header.expect if Verdict(known.verdict).is_finding]


def _entry(source: Path, addition: Addition) -> dict[str, object]:
    return {
        "source": str(source),
        "file": str(addition.file),
        "added": addition.is_new,
        "target": addition.failure.target,
        "verdict": addition.failure.verdict,
        "other_failures": addition.other_failures,
    }


def _text(source: Path, addition: Addition) -> str:
    where = "added as" if addition.is_new else "already there as"
    text = f"{source}: {addition.failure.verdict} on {addition.failure.target}: {where} {addition.file}"
    if addition.other_failures:
        text += f"\n    other failures met on the way: {addition.other_failures}; `gradsmith reduce` saves them"
    return text
