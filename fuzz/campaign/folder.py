"""Writes to an output folder. One process holds it at a time, and everything appears in it by a rename, whole."""

import fcntl
import json
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from fuzz.case_files import MARKER
from fuzz.errors import HarnessError
from fuzz.records.layout import FORMAT, RECORD, REJECTED, RUNS, SUMMARY, check_format
from fuzz.records.runs import SavedRun
from fuzz.reduce.text import with_header
from fuzz.report.strict_json import to_json
from oracles.language.casefile import parse_header, read_text
from oracles.language.errors import InputError


class Folder:
    """Get one from `open_folder`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.staging = path / "staging"

    def write(self, path: Path, text: str) -> None:
        with self._draft_of(path) as draft:
            _write(draft, text)

    def publish(self, home: Path, files: Mapping[str, str]) -> None:
        with self._draft_of(home) as draft:
            for name, text in files.items():
                _write(draft / name, text)

    def copy(self, source: Path, home: Path) -> None:
        with self._draft_of(home) as draft:
            shutil.copytree(source, draft, symlinks=True, copy_function=shutil.copyfile)

    def drop(self, home: Path) -> None:
        doomed = self.staging / uuid.uuid4().hex
        if home.exists():
            with self._writing():
                home.rename(doomed)
                shutil.rmtree(doomed)

    def save_run(self, run: SavedRun) -> None:
        self.write(self.path / RUNS / run.bookmark.name / SUMMARY, to_json(run.document()) + "\n")

    def keep_rejected(self, name: str, text: str) -> None:
        """The first of each name stays."""
        if not (path := self.path / REJECTED / name).exists():
            self.write(path, text)

    def amend(self, home: Path, **changes: object) -> None:
        """Change some keys of a finding's record."""
        self.write(home / RECORD, to_json(json.loads((home / RECORD).read_bytes()) | changes) + "\n")

    def restate(self, case: Path, triggers: Iterable[object], **notes: str | None) -> None:
        """Give a saved case these triggers, and those of the notes that it lacks. What people wrote in it stays."""
        text = read_text(case)
        header = parse_header(text, str(case))
        changes = {key: getattr(header, key) or note for key, note in notes.items()}
        if (restated := replace(header, triggers=tuple(map(str, triggers)), **changes)) != header:  # type: ignore[arg-type]
            self.write(case, with_header(text, restated))

    @contextmanager
    def _draft_of(self, destination: Path) -> Iterator[Path]:
        draft = self.staging / uuid.uuid4().hex
        with self._writing():
            yield draft
            destination.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(destination)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise HarnessError(f"{self.path}: cannot write to it: {error.strerror or error}") from error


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
            marker = stack.enter_context((path / MARKER).open("ab", buffering=0))
            fcntl.flock(marker, fcntl.LOCK_EX | fcntl.LOCK_NB)
            check_format(path)
            if not (path / MARKER).stat().st_size:
                marker.write(f"{to_json({'format': FORMAT})}\n".encode())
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


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", errors="backslashreplace")
