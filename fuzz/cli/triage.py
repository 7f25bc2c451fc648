"""`gradsmith triage`."""

from pathlib import Path

import click

from fuzz.cli.campaigns import conduct
from fuzz.cli.options import jobs_option, json_option, known_option, out_option, target_options
from fuzz.cli.output import ExitStatus
from fuzz.selection import select_jobs, select_targets
from oracles.language.errors import InputError


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="FILE...")
@target_options
@known_option
@jobs_option
@out_option
@json_option
def triage(
    paths: tuple[str, ...],
    requests: tuple[str, ...],
    faults: tuple[str, ...],
    swiftc: str | None,
    swift_flags: tuple[str, ...],
    known: tuple[str, ...],
    jobs: int | None,
    out: str,
    as_json: bool,
) -> ExitStatus:
    """Sort failing files into one reduced finding per cause. A FILE may be a folder of them."""
    from fuzz.campaign.settings import Settings
    from fuzz.case_files import find_cases
    from fuzz.generate.profile import Profile
    from fuzz.targets.registry import open_targets
    from fuzz.triage.known import read_known

    names, options = select_targets(requests, faults, swiftc, swift_flags)
    with open_targets(names, options):  # so that a missing one is refused at once
        files = tuple(map(str, find_cases(map(Path, paths))))
    if not any(Path(each).exists() for each in paths):
        raise InputError(f"{', '.join(paths)}: there is no such file or folder")
    if not files:
        raise InputError(f"{', '.join(paths)}: there is no case in it")
    settings = Settings(
        names,
        0,
        Profile(),
        Path(out),
        len(files),
        options=options,
        jobs=select_jobs(jobs),
        files=files,
        known=read_known(known, names, options),
    )
    return conduct(settings, as_json)
