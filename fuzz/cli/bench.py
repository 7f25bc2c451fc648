"""`gradsmith bench`."""

import tempfile
from dataclasses import asdict
from pathlib import Path

import click

from fuzz.cli.options import json_option, parse_time
from fuzz.cli.output import print_json
from fuzz.selection import select_seed

# Each comparison, with how long it takes by default. Only an hour says much of faults.
SECONDS = {"native": 30.0, "swift": 300.0, "faults": 3600.0}


@click.command()
@click.argument("works", nargs=-1, type=click.Choice(list(SECONDS)), metavar="[native|swift|faults]...")
@click.option(
    "--time", "seconds", callback=parse_time, metavar="T", help="CPU time for each side.  [default: 30s, 5m and 1h]"
)
@click.option("--seed", type=click.IntRange(min=0), metavar="S", help="Picks the programs.  [default: random]")
@json_option
def bench(works: tuple[str, ...], seconds: float | None, seed: int | None, as_json: bool) -> None:
    """Measure our speed beside an alternative's, in CPU time. The default is `native`."""
    from fuzz.bench import csmith, swift

    comparers = {"native": csmith.compare, "swift": swift.compare_programs, "faults": swift.compare_faults}
    seed, entries = select_seed(seed), []
    for work in dict.fromkeys(works or ["native"]):
        with tempfile.TemporaryDirectory(prefix="gradsmith-bench-") as folder:
            found = comparers[work](seed, seconds or SECONDS[work], Path(folder))
        entries.append({"work": work, "ratio": found.ratio, **asdict(found)})
        if not as_json:
            click.echo(
                f"{work}, seed {seed}: " + (f"{found.ratio:.2f} times as many" if found.ratio else "no ratio")
            )
            for name, side in (("gradsmith", found.ours), (found.alternative, found.theirs)):
                details = "".join(f"; {key.replace('_', ' ')} {value:.4g}" for key, value in side.details.items())
                click.echo(
                    f"    {name}: {side.count} {found.counted} in {side.cpu_seconds:.0f} CPU-seconds{details}"
                )
    if as_json:
        print_json({"seed": seed, "comparisons": entries})
