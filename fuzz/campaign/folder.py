"""The output folder. Only the coordinator writes to it, and everything appears in it by a rename, whole."""

import fcntl
import json
import shlex
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import TextIO

from fuzz.campaign.findings import Finding
from fuzz.campaign.settings import target_arguments
from fuzz.case_files import CASE, FINDINGS, MARKER, WIDENED
from fuzz.checking import Confirmation
from fuzz.digests import digest
from fuzz.errors import HarnessError
from fuzz.report.results import result_document, result_text
from fuzz.report.strict_json import to_json
from fuzz.triage.causes import Cause
from oracles.language.casefile import format_case
from oracles.language.errors import InputError

FORMAT = 1
ORIGINAL = "original.swift"
SMALLER = "smaller.swift"
WORKAROUND = "workaround.swift"


class Shelf(StrEnum):
    FINDINGS = FINDINGS
    UNCONFIRMED = "unconfirmed"  # seen once; the run ended before they were run again
    UNREPEATABLE = "unrepeatable"  # seen once, and never again


def shelf_of(finding: Finding) -> Shelf:
    match finding.lead.confirmation:
        case Confirmation.UNCONFIRMED:
            return Shelf.UNCONFIRMED
        case Confirmation.UNREPEATABLE:
            return Shelf.UNREPEATABLE
    return Shelf.FINDINGS


class Folder:
    """Get one from `open_folder`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.staging = path / "staging"
        self._made: set[Path] = set()  # by this run

    def save(self, finding: Finding, original: str | None = None) -> Path:
        """Returns the path of its case. What an earlier run left under the same id stays as it is."""
        home = self.path / shelf_of(finding) / finding.id
        if home.exists() and not _holds(home, finding.text):
            home = home / "later" / digest(finding.text)
        if not home.exists():
            self._publish(home, _files(finding) | ({ORIGINAL: original} if original else {}))
            self._made.add(home)
        return home / CASE

    def save_smaller(self, case: Path, text: str) -> None:
        """The best that reduction has made of a saved case so far."""
        self._write(case.with_name(SMALLER), text)

    def widen(self, cause: Cause, case: Path | None, variant: Finding) -> None:
        """Restate a saved case's triggers, and keep the variant that added one. A known case gets a copy here."""
        case = case or self.path / WIDENED / cause.id / CASE
        header = replace(cause.case.header, triggers=tuple(map(str, cause.triggers)))
        if variant.id != cause.id:
            self._write(case.parent / "variants" / f"{variant.id}.swift", variant.text)
        if header != cause.case.header:
            self._write(case, format_case(replace(cause.case, header=header)))

    def _write(self, path: Path, text: str) -> None:
        draft = self.staging / uuid.uuid4().hex
        with self._writing():
            draft.write_text(text, encoding="utf-8")
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(path)

    def drop_unreduced(self, case: Path) -> None:
        """For a finding whose reduced form has been saved. An earlier run's stays."""
        if case.parent in self._made:
            self._drop(case.parent)

    def drop_unconfirmed(self, finding_id: str) -> None:
        """For a failure that has since been saved on another shelf."""
        self._drop(self.path / Shelf.UNCONFIRMED / finding_id)

    def _drop(self, home: Path) -> None:
        doomed = self.staging / uuid.uuid4().hex
        self._made.discard(home)
        with self._writing():
            home.rename(doomed)
            shutil.rmtree(doomed)

    def save_run(self, summary: Mapping[str, object]) -> None:
        name = f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"
        self._publish(self.path / "runs" / name, {"summary.json": to_json(summary) + "\n"})

    def _publish(self, destination: Path, files: Mapping[str, str]) -> None:
        draft = self.staging / uuid.uuid4().hex
        with self._writing():
            for name, text in files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_text(text, encoding="utf-8", errors="backslashreplace")
            destination.parent.mkdir(parents=True, exist_ok=True)
            draft.rename(destination)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise HarnessError(f"{self.path}: cannot write to it: {error.strerror}") from error


@contextmanager
def open_folder(path: Path) -> Iterator[Folder]:
    """Make or reopen a folder, and hold its lock. The system frees the lock however this process ends."""
    folder = Folder(path)
    with ExitStack() as stack:
        try:
            path.mkdir(parents=True, exist_ok=True)
            if not (path / MARKER).exists() and any(path.iterdir()):
                raise InputError(
                    f"{path}: it holds files that are not a campaign's; give --out a new or empty folder"
                )
            marker = stack.enter_context((path / MARKER).open("a+", encoding="utf-8"))
            fcntl.flock(marker, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _settle_format(marker, path)
            shutil.rmtree(folder.staging, ignore_errors=True)
            folder.staging.mkdir()
        except BlockingIOError:
            raise InputError(
                f"{path}: another campaign is running in it; wait, or give --out another folder"
            ) from None
        except OSError as error:
            raise InputError(
                f"{path}: cannot be the output folder ({error.strerror}); give --out another"
            ) from None
        stack.callback(shutil.rmtree, folder.staging, ignore_errors=True)
        yield folder


def _settle_format(marker: TextIO, path: Path) -> None:
    marker.seek(0)
    try:
        text = marker.read()
        found = json.loads(text)["format"] if text else FORMAT
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{path / MARKER}: it is damaged, or not gradsmith's; give --out another folder") from None
    if found != FORMAT:
        raise InputError(
            f"{path}: it has format {found}, and this release reads {FORMAT}; upgrade, or give --out another folder"
        )
    if not text:
        marker.write(to_json({"format": FORMAT}) + "\n")
        marker.flush()


def _holds(home: Path, text: str) -> bool:
    return (home / CASE).is_file() and (home / CASE).read_bytes() == text.encode()


def _files(finding: Finding) -> dict[str, str]:
    targets = tuple(result.target for result in finding.results)
    command = shlex.join(["gradsmith", "check", CASE, *target_arguments(targets, finding.options)])
    record = {
        "id": finding.id,
        "target": finding.lead.target,
        "verdict": finding.verdict,
        "confirmation": finding.lead.confirmation,
        "statements": finding.statements,
        "reduced": finding.reduced,
        "origin": finding.origin,
        "first_seen": datetime.now(UTC).isoformat(timespec="seconds"),
        "faults": finding.options.faults,
        "command": command,
        "blamed": finding.discovery and finding.discovery.blamed,
        "results": [result_document(result) for result in finding.results],
    }
    cured = finding.discovery and finding.discovery.cured
    explanation = [*map(result_text, finding.results), f"From {finding.origin}. To see it again:\n    {command}\n"]
    return {
        CASE: finding.text,
        "finding.json": to_json(record) + "\n",
        "explanation.txt": "\n\n".join(explanation),
        **({WORKAROUND: format_case(cured)} if cured else {}),
        **{f"reproducer/{name}": text for name, text in finding.lead.reproducer.items()},
    }
