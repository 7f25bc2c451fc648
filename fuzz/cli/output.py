"""How commands answer: results on standard output, errors on standard error, and an exit status."""

from collections.abc import Mapping
from enum import IntEnum

import click

from fuzz.report.strict_json import to_json


class ExitStatus(IntEnum):
    NOTHING_NEW = 0
    FINDINGS = 1
    BAD_INPUT = 2
    HARNESS_FAILED = 3  # or nothing was checked


def print_json(document: Mapping[str, object]) -> None:
    click.echo(to_json(document))


def print_error(message: str) -> None:
    click.echo(" ".join(line.strip() for line in message.splitlines()), err=True)
