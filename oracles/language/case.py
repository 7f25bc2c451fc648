"""A case: a program, the points to run it at, and what its comments state."""

from __future__ import annotations

from dataclasses import dataclass

from oracles.language.errors import OutsideSubsetError
from oracles.language.program import Program

# Read by its type: a Tracked is a float; a tuple, an array and a struct (all its fields) are tuples.
Value = float | int | bool | tuple["Value", ...]
Point = tuple[Value, ...]  # one value per parameter of the entry


@dataclass(frozen=True, slots=True)
class KnownFault:
    """`// expect: swift:O leak (seen on VERSION)`; the part in brackets is optional."""

    target: str
    verdict: str
    seen_on: str | None = None


@dataclass(frozen=True, slots=True)
class Header:
    """What the comments state, the points apart."""

    entry: str | None = None
    gradient: tuple[float, ...] | None = None
    expect: tuple[KnownFault, ...] = ()
    faults: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()
    workaround: str | None = None
    issue: str | None = None
    accepted: str | None = None
    description: tuple[str, ...] = ()  # the other comment lines at the top of the file


@dataclass(frozen=True, slots=True)
class Case:
    """`source` is the text that it was read from, if it was.

    A derivative that someone wrote is taken for the true one. Such a case comes `as_written` too, to check that.
    """

    program: Program
    points: tuple[Point, ...]
    header: Header = Header()
    source: str | None = None
    path: str | None = None
    as_written: ForeignCase | None = None


@dataclass(frozen=True, slots=True)
class ForeignCase:
    """A Swift file outside our subset. Only a target that compiles Swift itself can run it."""

    source: str
    path: str
    header: Header
    points: tuple[str, ...]  # the text after each `// at:`
    reason: OutsideSubsetError
