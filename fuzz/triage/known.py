"""Reads the causes that `--known` names."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fuzz.case_files import CASE, find_cases, locate
from fuzz.targets import registry
from fuzz.targets.base import TargetOptions
from fuzz.triage.causes import Cause
from fuzz.triage.triggers import triggers_in
from oracles.language.case import Case, ForeignCase, Header
from oracles.language.casefile import read_any_case
from oracles.language.errors import InputError
from oracles.verdicts import Verdict


class Known(NamedTuple):
    places: tuple[str, ...] = ()  # as the user gave them
    causes: tuple[Cause, ...] = ()
    cases: tuple[Case, ...] = ()  # all that are there, whether or not they fail


def read_known(
    places: Sequence[str],
    targets: Iterable[str],
    options: TargetOptions,
    base: Path = Path(),
    own: Path | None = None,
) -> Known:
    """`own` is the run's output folder. It may be named before its first run has made it."""
    located = (locate(place, base) for place in places)
    paths = [path for path in located if path.exists() or not (own and path.resolve() == own.resolve())]
    for path in paths:
        if not path.exists():
            raise InputError(
                f"{path}: there is no such file or folder; --known takes a corpus, a case or a run's folder"
            )
    cases = tuple(each for each in map(read_any_case, find_cases(paths, widened=True)) if isinstance(each, Case))
    return Known(tuple(places), known_among(cases, targets, options), cases)


def known_among(
    given: Iterable[Case | ForeignCase], targets: Iterable[str], options: TargetOptions
) -> tuple[Cause, ...]:
    """The cases that are faults of these targets. A file outside our subset has no sites, so it is left out."""
    causes: dict[str, Cause] = {}
    cases = [case for case in given if isinstance(case, Case)]
    for family in dict.fromkeys(map(registry.family_of, targets)):
        for cause in (_cause(case, family) for case in cases if _is_fault_of(case, family, options)):
            name = next(each for each in (cause.id, f"{cause.id}-{len(causes)}") if _is_free(each, cause, causes))
            causes[name] = causes[name].widened(cause) if name in causes else replace(cause, id=name)
    return tuple(causes.values())


def _is_free(name: str, cause: Cause, causes: dict[str, Cause]) -> bool:
    """Files of one name are one cause if they have the same code."""
    return name not in causes or (causes[name].family, causes[name].case.program) == (
        cause.family,
        cause.case.program,
    )


def _is_fault_of(case: Case, family: str, options: TargetOptions) -> bool:
    """A case in a corpus that states no failure has been fixed, whatever triggers it keeps.

    But a run with several planted faults cannot say which of them a case exposes, so its cases state none.
    """
    header = case.header
    if header.faults:
        return not set(header.faults).isdisjoint(options.faults)
    if failing := _failing(header):
        return any(registry.family_of(name) == family for name in failing)
    return bool(header.triggers and options.faults) or Path(case.path or "").name == CASE


def stated_failing(header: Header, family: str) -> Sequence[str]:
    """The full names of the family's targets on which the case says that it fails."""
    return registry.resolve(name for name in _failing(header) if registry.family_of(name) == family)


def _failing(header: Header) -> Sequence[str]:
    return [known.target for known in header.expect if Verdict(known.verdict).is_finding]


def _spared(family: str, stated: set[str]) -> set[str]:
    """A fault of a usual configuration is taken to show in the unusual ones too, and not the other way round."""
    usual = set(registry.resolve([family]))
    every = {f"{family}:{each}" for each in registry.load_family(family).configurations}
    return (usual if usual & stated else every) - stated


def _cause(case: Case, family: str) -> Cause:
    path, header = Path(case.path or ""), case.header
    triggers = triggers_in(header)
    stated = stated_failing(header, family)
    # A campaign's case names only the configurations that were run, so nothing follows for the others.
    spared = _spared(family, set(stated)) if stated and path.name != CASE else ()
    return Cause(
        path.absolute().parent.name if path.name == CASE else path.stem, family, case, triggers, frozenset(spared)
    )
