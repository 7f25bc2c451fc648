"""`gradsmith compile`."""

from typing import Literal

import click

from fuzz.cli.options import fault_option, json_option
from fuzz.cli.output import print_json
from fuzz.selection import select_targets
from oracles.language.errors import InputError


@click.command("compile")
@click.argument("file")
@click.option("--target", "request", metavar="T", help="A configuration of `native`.  [default: native:Onone]")
@fault_option
@click.option("--emit", "form", type=click.Choice(["ir", "llvm"]), default="ir", show_default=True)
@click.option("--after", metavar="PASS", help="Stop after this pass.")
@json_option
def compile_case(
    file: str,
    request: str | None,
    faults: tuple[str, ...],
    form: Literal["ir", "llvm"],
    after: str | None,
    as_json: bool,
) -> None:
    """Print what the built-in compiler makes of a file."""
    from fuzz.targets.native.emit import emit
    from oracles.language.casefile import read_case

    names, options = select_targets([request] if request else [], faults)
    family, _, configuration = names[0].partition(":")
    if family != "native":
        raise InputError(f"--target: `compile` shows the built-in compiler only; use native, not {request}")
    text = emit(read_case(file), configuration, options.faults, form, after)
    if as_json:
        print_json({"file": file, "target": names[0], "emit": form, "after": after, "text": text})
    else:
        click.echo(text.rstrip("\n"))
