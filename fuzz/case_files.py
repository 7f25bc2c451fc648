"""Where cases lie, and how their files are written."""

import os
import shutil
import sysconfig
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NoReturn

import fuzz
from oracles.language.errors import InputError

SHIPPED = "shipped"  # stands for the shipped corpus wherever a path may
# In a campaign's folder.
MARKER, CASE = "gradsmith.json", "case.swift"
FINDINGS, WIDENED = "findings", "known"

_PACKAGE = Path(fuzz.__file__).resolve().parent


def shipped_corpus() -> Path:
    """A wheel has it inside the package, and a checkout beside it."""
    installed = _PACKAGE / "corpus"
    return installed if installed.is_dir() else _PACKAGE.parent / "corpus"


def locate(path: str, base: Path = Path()) -> Path:
    return shipped_corpus() if path == SHIPPED else base / path


def find_cases(paths: Iterable[Path], *, widened: bool = False) -> list[Path]:
    """The files, and the cases under the folders, once each and in a fixed order.

    `widened` adds a campaign's copies of the known cases for which it learned more triggers.
    """
    found: dict[Path, Path] = {}
    for path in paths:
        for file in _cases_under(path, widened) if path.is_dir() else [path]:
            found.setdefault(Path(os.path.realpath(file)), file)
    return list(found.values())


def _cases_under(top: Path, widened: bool) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(top, onerror=_refuse_unreadable):
        here = Path(folder)
        # A campaign also saves reproducers and failures that never showed again, which are not cases.
        if MARKER in names:
            for shelf in (FINDINGS, WIDENED) if widened else (FINDINGS,):
                yield from sorted((here / shelf).rglob(CASE))
            subfolders.clear()
        elif CASE in names and "finding.json" in names:
            yield here / CASE
            subfolders.clear()
        else:
            subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
            yield from (here / name for name in sorted(names) if name.endswith(".swift") and name[0] != ".")


def _refuse_unreadable(error: OSError) -> NoReturn:
    raise InputError(f"{error.filename}: cannot read it: {error.strerror}")


def refuse_installed(path: Path) -> None:
    homes = _PACKAGE, sysconfig.get_path("purelib"), sysconfig.get_path("platlib")
    if any(Path(os.path.realpath(path)).is_relative_to(os.path.realpath(home)) for home in homes):
        raise InputError(f"{path}: it is part of an installed package; copy the corpus, and name the copy")


def write_whole(path: Path, content: bytes) -> None:
    """The file appears whole or not at all. One that exists keeps its mode and the symbolic links to it."""
    refuse_installed(path)
    real = Path(os.path.realpath(path))
    if real.exists() and not os.access(real, os.W_OK):
        raise InputError(f"{path}: it is read-only; make it writable")
    draft = real.with_name(f".{uuid.uuid4().hex}")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content)
        if real.exists():
            shutil.copymode(real, draft)
        draft.replace(real)
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from None
    finally:
        if draft.exists():
            draft.unlink()
