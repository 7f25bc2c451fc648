"""`gradsmith generate`."""

from dataclasses import replace
from pathlib import Path

import click

from fuzz.cli.options import around_option, json_option, known_option, program_options, swift_options, target_option
from fuzz.cli.output import print_json
from fuzz.selection import select_features, select_seed, select_targets
from oracles.language.errors import InputError


@click.command()
@click.option("--programs", type=click.IntRange(min=1), default=1, show_default=True, metavar="N", help="How many.")
@program_options
@target_option
@swift_options
@known_option
@around_option
@click.option("--out", metavar="DIR", help="Write one file per program here.  [default: standard output]")
@json_option
def generate(
    programs: int,
    seed: int | None,
    features: tuple[str, ...],
    without: tuple[str, ...],
    requests: tuple[str, ...],
    swiftc: str | None,
    swift_flags: tuple[str, ...],
    known: tuple[str, ...],
    around: str | None,
    out: str | None,
    as_json: bool,
) -> None:
    """Write the programs that a campaign would check."""
    from fuzz.campaign.aiming import profile_for
    from fuzz.campaign.programs import make_program
    from fuzz.targets.registry import open_targets
    from fuzz.triage.known import read_known
    from oracles.language.casefile import format_case

    names, options = select_targets(requests, (), swiftc, swift_flags)
    known_faults = read_known(known, names, options)
    causes = [cause for cause in known_faults.causes if cause.bears_on(names[0])]
    with open_targets(names, options) as targets:
        profile = profile_for(select_features(targets, features, without), known_faults, around)
    seed = select_seed(seed)
    entries = []
    for index in range(programs):
        subject, facts = make_program(seed, index, profile, causes)
        header = replace(subject.case.header, description=(f"program {index} of seed {seed}",))
        text = format_case(replace(subject.case, header=header))
        content = {"text": text} if out is None else {"file": _write(Path(out) / f"{seed}-{index:05}.swift", text)}
        if as_json:
            entries.append({"index": index, "statements": facts.statements, **content})
        else:
            click.echo(content.get("file", text))
    if as_json:
        print_json({"seed": seed, "programs": entries})


def _write(path: Path, text: str) -> str:
    try:
        if path.exists() and path.read_bytes() != text.encode():
            raise InputError(f"{path}: it exists and holds something else; remove it, or give --out another folder")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}); give --out another folder") from None
    return str(path)
