"""`gradsmith faults`."""

import click

from fuzz.cli.options import json_option
from fuzz.cli.output import print_json


@click.command()
@json_option
def faults(as_json: bool) -> None:
    """List the faults that --fault can plant."""
    from fuzz.compiler.faults import FAULTS

    if as_json:
        keys = ("name", "description", "source", "configuration")
        print_json({"faults": [{key: getattr(fault, key) for key in keys} for fault in FAULTS.values()]})
        return
    for fault in FAULTS.values():
        click.echo(
            f"{fault.name} (native:{fault.configuration})\n    {fault.description}\n    source: {fault.source}"
        )
