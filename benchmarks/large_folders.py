"""Times `merge` and `report` on many copies of one night's findings.

Usage: python benchmarks/large_folders.py FOLDER [--times 10]

Each copy gets ids and a run of its own. In the first merge they are joined by cause. In the second each copy also
has its own setting, as if made with other flags, so that none is joined and the report has them all.
"""

import json
import resource
import shutil
import tempfile
from pathlib import Path

import click
from campaigns import saved_ids, start, summary_of


def timed(*words: object) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    summary_of(start(*words))
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def make_copy(folder: Path, copy: Path, *, distinct: bool) -> None:
    shutil.copytree(folder, copy)
    own = ("run", "setting") if distinct else ("run",)
    for home in list((copy / "findings").iterdir()):
        record = json.loads((home / "finding.json").read_text())
        (home / "finding.json").write_text(json.dumps(record | dict.fromkeys(own, copy.name)))
        home.rename(f"{home}-{copy.name}")


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--times", default=10)
def main(folder: Path, times: int) -> None:
    for distinct in (False, True):
        with tempfile.TemporaryDirectory() as scratch:
            copies, merged = [Path(scratch, str(number)) for number in range(times)], Path(scratch, "merged")
            for copy in copies:
                make_copy(folder, copy, distinct=distinct)
            merging, reporting = timed("merge", *copies, "--out", merged), timed("report", merged)
            print(
                f"{times * len(saved_ids(folder))} findings merge to {len(saved_ids(merged))} in {merging:.1f} "
                f"CPU-seconds; the report takes {reporting:.1f}"
            )


if __name__ == "__main__":
    main()
