"""The names in an output folder, and its format version."""

import json
from enum import StrEnum
from pathlib import Path

from fuzz.case_files import FINDINGS, MARKER
from oracles.language.errors import InputError

FORMAT = 1

RUNS, SUMMARY = "runs", "summary.json"
REJECTED = "rejected"
# In a finding's folder, beside its case.
RECORD = "finding.json"
ORIGINAL, SMALLER, WORKAROUND = "original.swift", "smaller.swift", "workaround.swift"
VARIANTS, REPRODUCER = "variants", "reproducer"


class Shelf(StrEnum):
    FINDINGS = FINDINGS
    UNCONFIRMED = "unconfirmed"  # seen once; the run ended before they were run again
    UNREPEATABLE = "unrepeatable"  # seen once, and never again


def check_format(folder: Path) -> None:
    """An empty marker is that of a run which was killed as it began."""
    marker = folder / MARKER
    try:
        text = marker.read_bytes()
        found = json.loads(text)["format"] if text else FORMAT
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{folder}: it is not a campaign's folder; give one that was named in --out") from None
    except OSError as error:
        raise InputError(f"{marker}: cannot read it: {error.strerror}") from None
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{marker}: it is damaged, or not gradsmith's; use another folder") from None
    if found != FORMAT:
        raise InputError(
            f"{folder}: it has format {found}, and this release reads {FORMAT}; upgrade, or use another folder"
        )
