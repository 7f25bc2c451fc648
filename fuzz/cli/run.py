"""`gradsmith run`."""

import re
from pathlib import Path

import click

from fuzz.cli.campaigns import conduct
from fuzz.cli.configuration import ConfiguredCommand
from fuzz.cli.options import (
    around_option,
    jobs_option,
    json_option,
    known_option,
    out_option,
    parse_time,
    program_options,
    target_options,
)
from fuzz.cli.output import ExitStatus
from fuzz.selection import select_features, select_jobs, select_seed, select_targets

# Long enough for several hundred programs, short enough to wait for.
DEFAULT_SECONDS = 30.0


def _parse_shard(context: click.Context, option: click.Parameter, text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,18})/(\d{1,18})", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter(f"{text!r} is not I/N with I from 1 to N; the first of four shards is 1/4")
    return int(match[1]), int(match[2])


@click.command(cls=ConfiguredCommand)
@target_options
@click.option(
    "--time",
    "seconds",
    callback=parse_time,
    metavar="T",
    help=f"Run this long, as in 90s, 10m or 1h30m.  [default: {DEFAULT_SECONDS:g}s]",
)
@click.option("--programs", type=click.IntRange(min=1), metavar="N", help="Check this many programs instead.")
@program_options
@jobs_option
@click.option("--shard", default="1/1", callback=_parse_shard, metavar="I/N", help="Take every Nth program.")
@click.option(
    "--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, with one task for each of its threads."
)
@known_option
@around_option
@out_option
@click.option("-x", "stop_at_first", is_flag=True, help="Stop at the first new finding, once it is reduced.")
@click.option("--no-reduce", is_flag=True, help="Leave findings as they were generated, and learn no triggers.")
@json_option
def run(
    requests: tuple[str, ...],
    faults: tuple[str, ...],
    swiftc: str | None,
    swift_flags: tuple[str, ...],
    seconds: float | None,
    programs: int | None,
    seed: int | None,
    features: tuple[str, ...],
    without: tuple[str, ...],
    jobs: int | None,
    shard: tuple[int, int],
    scheduler: str | None,
    known: tuple[str, ...],
    around: str | None,
    out: str,
    stop_at_first: bool,
    no_reduce: bool,
    as_json: bool,
) -> ExitStatus:
    """Generate programs and check them: a campaign."""
    if seconds and programs:
        raise click.UsageError("give --time or --programs, not both")
    if jobs and scheduler:
        raise click.UsageError("give --jobs or --scheduler, not both; a cluster runs one task for each thread")

    from fuzz.campaign.aiming import profile_for
    from fuzz.campaign.settings import Settings, Shard
    from fuzz.targets.registry import open_targets
    from fuzz.triage.known import read_known

    names, options = select_targets(requests, faults, swiftc, swift_flags)
    known_faults = read_known(known, names, options, own=Path(out))
    with open_targets(names, options) as targets:
        profile = profile_for(select_features(targets, features, without), known_faults, around)
    settings = Settings(
        targets=names,
        options=options,
        seed=select_seed(seed),
        profile=profile,
        out=Path(out),
        programs=programs,
        seconds=None if programs else seconds or DEFAULT_SECONDS,
        seed_is_random=seed is None,
        scheduler=scheduler,
        shard=Shard(*shard),
        jobs=select_jobs(jobs),
        stop_at_first=stop_at_first,
        reduce=not no_reduce,
        known=known_faults,
    )
    return conduct(settings, as_json)
