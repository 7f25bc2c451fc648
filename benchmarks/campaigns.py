"""What the benchmarks of whole campaigns share."""

import json
import subprocess
import sys
from pathlib import Path


def start(*words: object) -> subprocess.Popen:
    command = [sys.executable, "-m", "fuzz", *map(str, words), "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def summary_of(process: subprocess.Popen) -> dict:
    return json.loads(process.communicate()[0])


def totals(summary: dict) -> tuple:
    """What must not depend on how a campaign was run."""
    counts = {finding["id"]: finding["count"] for finding in summary["findings"]}
    return summary["programs"], summary["verdicts"], counts, summary["unconfirmed"], summary["unrepeatable"]


def saved_ids(folder: Path) -> set[str]:
    return {path.parent.name for path in folder.glob("findings/*/case.swift")}
