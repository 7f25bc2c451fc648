"""`gradsmith check`."""

from __future__ import annotations

import traceback
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from fuzz.cli.options import json_option, target_options
from fuzz.cli.output import ExitStatus, print_error, print_json
from fuzz.selection import select_targets
from oracles.language.errors import InputError

if TYPE_CHECKING:
    from fuzz.checking import Result
    from fuzz.targets.base import Target


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@target_options
@json_option
def check(
    files: tuple[str, ...],
    requests: tuple[str, ...],
    faults: tuple[str, ...],
    swiftc: str | None,
    swift_flags: tuple[str, ...],
    as_json: bool,
) -> ExitStatus:
    """Judge the gradients and memory of Swift files."""
    from fuzz.report.results import result_document, result_text
    from fuzz.targets.registry import open_targets

    results: list[tuple[str, Result]] = []
    errors: list[dict[str, str]] = []
    status = ExitStatus.NOTHING_NEW
    with open_targets(*select_targets(requests, faults, swiftc, swift_flags)) as targets:
        for file in files:
            try:
                for result in _check_file(file, targets):
                    results.append((file, result))
                    if not as_json:
                        click.echo(f"{file}: {result_text(result)}")
                continue
            except InputError as error:
                message = str(error) if str(error).startswith(file) else f"{file}: {error}"
                status = max(status, ExitStatus.BAD_INPUT)
            except BrokenPipeError:
                raise
            except Exception:
                message, status = f"{file}: the harness failed on this file", ExitStatus.HARNESS_FAILED
                traceback.print_exc()
            print_error(message)
            errors.append({"file": file, "message": message})

    if as_json:
        documents = [{"file": file, **result_document(result)} for file, result in results]
        print_json({"results": documents, "errors": errors})
    if errors:
        return status
    if any(result.is_finding for _, result in results):
        return ExitStatus.FINDINGS
    if not any(result.was_checked for _, result in results):
        print_error(f"{', '.join(files)}: nothing was checked")
        return ExitStatus.HARNESS_FAILED
    return ExitStatus.NOTHING_NEW


def _check_file(file: str, targets: Sequence[Target]) -> Iterator[Result]:
    from fuzz.checking_files import check_case, is_mistyped
    from oracles.language.case import Case
    from oracles.language.casefile import read_any_case

    case = read_any_case(file)
    if isinstance(case, Case):
        yield from check_case(case, targets)
        return
    # A target that cannot read the file must not cost the results of one that can.
    refusal: InputError | None = None
    for target in targets:
        try:
            [result] = check_case(case, [target])
        except InputError as error:
            refusal = error
            continue
        yield result
        refusal = case.reason if is_mistyped(case, result) else refusal
    if refusal:
        raise refusal
