"""Builds and runs the stand-alone programs of a campaign's findings, or of a corpus's faults.

It takes a sample, and exits with 1 if any is false.

Usage: python benchmarks/confirm_findings.py FOLDER [-n 30] [--seed 0]
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path
from random import Random

import click

from fuzz.case_files import MARKER
from fuzz.replay.reports import failures_of, stated_faults
from fuzz.target_cache import TargetCache

QUICK_CRASHES = {"SWIFT_BACKTRACE": "enable=no", "LLVM_DISABLE_SYMBOLIZATION": "1"}
# What a stand-alone program prints when it shows the fault. The other verdicts end it with a signal or a report.
EVIDENCE = {
    "wrong-value": "seen value:",
    "wrong-gradient": "seen gradient:",
    "leak": "live blocks gained",
    "memory-growth": "the pullback holds",
}


def sample(findings: dict[Path, str], count: int, random: Random) -> list[Path]:
    """At random, but with one of each verdict first."""
    shuffled = random.sample(sorted(findings), len(findings))
    firsts = list({findings[home]: home for home in shuffled}.values())
    return [*firsts, *(home for home in shuffled if home not in firsts)][: max(count, len(firsts))]


def objection(home: Path, verdict: str) -> str | None:
    """Why the stand-alone program does not confirm the finding. A failure to build it is no confirmation."""
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(home / "reproducer", scratch, dirs_exist_ok=True)
        ended = subprocess.run(
            ["sh", "reproduce.sh"],
            cwd=scratch,
            env=os.environ | QUICK_CRASHES | {"TMPDIR": scratch},
            capture_output=True,
            text=True,
            errors="replace",
        )
        built = Path(scratch, "reproducer").exists()
    if not ended.returncode:
        return "it succeeds"
    if verdict == "compiler-crash":
        return None if "Stack dump" in ended.stderr else "the compiler does not crash"
    if not built and verdict != "timeout":
        return "it does not build"
    return None if EVIDENCE.get(verdict, "") in ended.stdout else f"it fails otherwise, with {ended.returncode}"


def written_out(corpus: Path, folder: Path) -> dict[Path, str]:
    """Lays out a corpus's stand-alone programs as a campaign does."""
    verdicts = {}
    with closing(TargetCache()) as targets:
        for fault in stated_faults(corpus):
            if not (failures := failures_of(fault, targets)):
                raise click.ClickException(f"{fault.name} does not fail")
            (home := folder / fault.name / "reproducer").mkdir(parents=True)
            for name, text in failures[0].reproducer.items():
                (home / name).write_text(text, encoding="utf-8")
            verdicts[home.parent] = str(failures[0].verdict)
    return verdicts


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-n", "count", default=30, help="How many findings to take.")
@click.option("--seed", default=0)
def main(folder: Path, count: int, seed: int) -> None:
    findings = {
        record.parent: json.loads(record.read_text(encoding="utf-8"))["verdict"]
        for record in folder.glob("findings/*/finding.json")
        if (record.parent / "reproducer" / "reproduce.sh").exists()
    }
    if not (folder / MARKER).exists():
        scratch = click.get_current_context().with_resource(tempfile.TemporaryDirectory())
        findings = written_out(folder, Path(scratch))
    if not findings:
        raise click.UsageError(f"{folder} holds no finding with a stand-alone program")
    chosen = sample(findings, count, Random(seed))
    confirmed: Counter[str] = Counter()
    for home in chosen:
        why = objection(home, findings[home])
        confirmed[findings[home]] += why is None
        print(f"{home.name}: {f'NOT CONFIRMED, {why}' if why else 'confirmed'}", flush=True)
    print(f"{confirmed.total()} of {len(chosen)} confirmed, out of {len(findings)} findings: {dict(confirmed)}")
    sys.exit(confirmed.total() < len(chosen))


if __name__ == "__main__":
    main()
