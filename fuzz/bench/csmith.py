"""The built-in compiler's programs beside Csmith's."""

import shutil
import statistics
from itertools import count
from pathlib import Path

from fuzz.bench.measuring import Comparison, Side, campaign, run_script
from oracles.language.errors import InputError

# These give programs of about 270 lines.
_OPTIONS = "--max-funcs 1"
# Some of its programs never end. They are not counted, and neither is their time.
_RUN = "ulimit -t 1; ./program"


def compare(seed: int, seconds: float, folder: Path) -> Comparison:
    if not (csmith := shutil.which("csmith")) or not shutil.which("gcc"):
        raise InputError(
            "gradsmith: bench native needs csmith and gcc; on Debian, install csmith, libcsmith-dev and gcc"
        )
    prefix = Path(csmith).resolve().parents[1]
    (folder / "include").symlink_to(next(prefix.glob("include/csmith*"), prefix / "include"))
    lines, spent, left = [], 0.0, seconds
    with campaign("--target=native:Onone", f"--seed={seed}", cpu_seconds=seconds, folder=folder) as ours:
        for number in count(seed):
            build = f"csmith {_OPTIONS} --seed {number} >program.c && gcc -O0 -w -Iinclude program.c -o program"
            ended, cpu_seconds = run_script(f"{build} && ({_RUN})", folder)
            if ended:
                lines.append((folder / "program.c").read_bytes().count(b"\n"))
                spent += cpu_seconds
            if (left := left - cpu_seconds) <= 0:
                break
    if not lines:
        raise InputError("gradsmith: gcc built none of Csmith's programs; on Debian, install libcsmith-dev")
    return Comparison(
        "programs",
        "Csmith with gcc -O0",
        Side(ours["programs"], ours["cpu_seconds"], {"median_statements": ours["median_statements"]}),
        Side(len(lines), spent, {"median_lines": statistics.median(lines)}),
    )
