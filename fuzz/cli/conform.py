"""`gradsmith conform`."""

import textwrap
from dataclasses import asdict

import click

from fuzz.cli.options import json_option, swift_options
from fuzz.cli.output import ExitStatus, print_json
from fuzz.selection import select_targets


@click.command()
@click.argument("requests", metavar="TARGET...", nargs=-1, required=True)
@swift_options
@json_option
def conform(requests: tuple[str, ...], swiftc: str | None, swift_flags: tuple[str, ...], as_json: bool) -> int:
    """Check that a target keeps to the interface, and say what it gets wrong."""
    from fuzz.conformance import problems_of
    from fuzz.targets.registry import load_family

    names, options = select_targets(requests, (), swiftc, swift_flags)
    problems = []
    for name in names:
        family, _, configuration = name.partition(":")
        found = problems_of(load_family(family), configuration, options)
        problems += [{"target": name, **asdict(each)} for each in found]
        if not as_json:
            for each in found:
                click.echo(f"{name}: {each.check}: {each.message}\n{textwrap.indent(each.case or '', '    ')}")
            click.echo(f"{name}: {'does not conform' if found else 'conforms'}")
    if as_json:
        print_json({"targets": names, "problems": problems})
    return ExitStatus.FINDINGS if problems else ExitStatus.NOTHING_NEW
