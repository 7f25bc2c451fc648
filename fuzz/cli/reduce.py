"""`gradsmith reduce`."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fuzz.cli.options import json_option, parse_time, target_options
from fuzz.cli.output import ExitStatus, print_error, print_json
from fuzz.selection import select_targets
from oracles.language.errors import InputError

if TYPE_CHECKING:
    from fuzz.reduce.files import FailingFile, FileReduction

# Enough to tell apart the few other failures that reductions leave in one folder.
_DIGEST_DIGITS = 8


@click.command()
@click.argument("file", metavar="FILE")
@target_options
@click.option("-o", "--output", metavar="FILE", help="Where the result goes.  [default: NAME.reduced.swift]")
@click.option("--time", "seconds", callback=parse_time, metavar="T", help="Stop after this long.  [default: 10m]")
@json_option
def reduce(
    file: str,
    requests: tuple[str, ...],
    faults: tuple[str, ...],
    swiftc: str | None,
    swift_flags: tuple[str, ...],
    output: str | None,
    seconds: float | None,
    as_json: bool,
) -> ExitStatus:
    """Shrink a failing Swift file while it keeps failing in the same way."""
    from fuzz.reduce import Budget
    from fuzz.reduce.files import reduce_file
    from fuzz.targets.registry import open_targets
    from oracles.language.casefile import read_any_case

    selection = select_targets(requests, faults, swiftc, swift_flags)
    case = read_any_case(file)
    saver = _Saver(_output_path(file, output))
    reduction = None
    try:
        with open_targets(*selection) as targets:
            budget = Budget(seconds=seconds) if seconds else Budget()
            reduction = reduce_file(case, targets, budget, saver.save_best, saver.save_stray)
            saver.save_best(reduction.reduced)
    except KeyboardInterrupt:
        if saver.best is None:
            raise
        print_error(f"gradsmith: interrupted; the best case so far is in {saver.path}")
    if as_json:
        print_json(saver.document(reduction))
    elif reduction:
        click.echo(saver.text(reduction))
    return ExitStatus.NOTHING_NEW if reduction else ExitStatus.HARNESS_FAILED


def _output_path(file: str, output: str | None) -> Path:
    path = Path(output) if output else Path(file).with_name(f"{Path(file).stem}.reduced.swift")
    if not output and os.path.realpath(path) == os.path.realpath(file):
        raise InputError(f"{path}: it is a link to the input; name the output with -o")
    if os.path.exists(path) and not os.path.isfile(path):  # noqa: PTH110, PTH113 - these never raise
        raise InputError(f"{path}: it is not a plain file; give -o the name of one")
    return path


class _Saver:
    """Writes each case the moment that it is known."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.best: FailingFile | None = None
        self._first: FailingFile | None = None
        self._strays: dict[Path, FailingFile] = {}

    def save_best(self, best: FailingFile) -> None:
        _write(self.path, best)
        self.best, self._first = best, self._first or best

    def save_stray(self, stray: FailingFile) -> None:
        digest = hashlib.sha256(stray.text.encode()).hexdigest()[:_DIGEST_DIGITS]
        path = self.path.with_name(f"{self.path.stem}.{stray.failures[0].verdict}-{digest}.swift")
        _write(path, stray)
        self._strays[path] = stray

    def document(self, reduction: FileReduction | None) -> dict[str, object]:
        assert self.best and self._first
        return {
            **_entry(self.path, self.best),
            "original_statements": self._first.statements,
            "candidates": reduction and reduction.candidates,
            "finished": bool(reduction and reduction.finished),
            "other_findings": [_entry(path, stray) for path, stray in self._strays.items()],
        }

    def text(self, reduction: FileReduction) -> str:
        from fuzz.report.results import result_text

        assert self._first
        lines = [
            reduction.reduced.text,
            *map(result_text, reduction.reduced.failures),
            f"\n{self.path}: {_size(reduction.reduced)}, from {_size(self._first)}, "
            f"after {reduction.candidates:,} candidates",
        ]
        if not reduction.finished:
            lines.append("The budget ran out; reduce that file to go on.")
        for path, stray in self._strays.items():
            lines.append(
                f"{path}: another failure, not reduced: {stray.failures[0].verdict} on {stray.failures[0].target}"
            )
        return "\n".join(lines)


def _write(path: Path, file: FailingFile) -> None:
    from fuzz.case_files import write_whole

    write_whole(path, file.text.encode())


def _entry(path: Path, file: FailingFile) -> dict[str, object]:
    kept = file.failures[0]
    return {"file": str(path), "verdict": kept.verdict, "statements": file.statements, "target": kept.target}


def _size(file: FailingFile) -> str:
    count, noun = (
        (len(file.text.splitlines()), "line") if file.statements is None else (file.statements, "statement")
    )
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
