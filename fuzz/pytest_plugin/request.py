"""What the options and the ini file ask for, checked before any test is collected."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from fuzz.campaign.aiming import profile_for
from fuzz.campaign.settings import Settings
from fuzz.case_files import find_cases, locate
from fuzz.replay.plan import Selection
from fuzz.selection import select_features, select_seed, select_targets
from fuzz.target_cache import TargetCache
from fuzz.targets.base import TargetUnavailableError
from fuzz.triage.known import read_known
from oracles.language.errors import InputError

SEED_KEY = "gradsmith_seed"  # in what xdist's controller tells its workers


@dataclass(frozen=True, slots=True)
class Request:
    selection: Selection
    cases: tuple[Path, ...]
    campaign: Settings | None


def read_request(config: pytest.Config, values: Mapping[str, Any], targets: TargetCache) -> Request:
    """`values` has each option by its short name, from the command line or else from the ini file."""
    names, options = select_targets(
        values["target"],
        values["fault"],
        values["swiftc"] or None,
        values["swift_flag"],
        for_corpus=bool(values["corpus"]),
    )
    selection = Selection(names, options, chosen=bool(values["target"] or values["fault"]))
    programs = _number(values, "programs")
    wanted = programs and (config.option.gradsmith_programs is not None or _runs_everything(config))
    campaign = _campaign(config, values, selection, targets) if wanted else None
    return Request(selection, _cases(config, values["corpus"]), campaign)


def in_our_terms(message: str) -> str:
    """The command line's messages name its own options."""
    return re.sub(
        r"(?<!\S)--(?=(?:target|faults?|features|without|known|swiftc|swift-flag)\b)", "--gradsmith-", message
    )


def _number(values: Mapping[str, Any], name: str) -> int | None:
    text = str(values[name]).strip()
    if text and not text.isdecimal():
        raise InputError(f"--gradsmith-{name} and gradsmith_{name} take a whole number from 0 up, not {text!r}")
    return int(text) if text else None


def _campaign(
    config: pytest.Config, values: Mapping[str, Any], selection: Selection, targets: TargetCache
) -> Settings:
    available = []
    for name in selection.targets:
        with suppress(TargetUnavailableError), targets.using(name, selection.options) as target:
            available.append(target)  # the tests of a missing one will fail, and say why
    seed = select_seed(getattr(config, "workerinput", {}).get(SEED_KEY, _number(values, "seed")))
    programs = _number(values, "programs")
    known = read_known(values["known"], selection.targets, selection.options, _base(config, "known"))
    profile = profile_for(select_features(available, values["features"], values["without"]), known)
    return Settings(selection.targets, seed, profile, Path(), programs, options=selection.options, known=known)


def _base(config: pytest.Config, name: str) -> Path:
    """The folder to which an option's paths are relative."""
    from_ini = config.getoption(f"gradsmith_{name}") is None
    return config.inipath.parent if from_ini and config.inipath else config.invocation_params.dir


def _cases(config: pytest.Config, corpora: list[str]) -> tuple[Path, ...]:
    from_ini = config.option.gradsmith_corpus is None
    places = [locate(corpus, _base(config, "corpus")).resolve() for corpus in corpora if corpus]
    for place in places:
        if not place.exists():
            raise InputError(f"{place}: there is no such corpus")
        if not find_cases([place]):
            raise InputError(f"{place}: this corpus holds no .swift file")
    cases = find_cases(places)
    arguments = set(_arguments(config))
    if arguments.isdisjoint(cases) and (not from_ini or _runs_everything(config)):
        return tuple(cases)
    return tuple(case for case in cases if not arguments.isdisjoint((case, *case.parents)))


def _arguments(config: pytest.Config) -> list[Path]:
    if config.args_source is not pytest.Config.ArgsSource.ARGS:
        return []
    return [real_folder(config.invocation_params.dir / each.partition("::")[0]) for each in config.args]


def real_folder(path: Path) -> Path:
    """The path as a corpus lists it: its folder resolved, but not a link that is itself a case."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _runs_everything(config: pytest.Config) -> bool:
    """Whoever names one test file does not want the ini file's corpus and campaign with it."""
    root = config.rootpath.resolve()
    suites = {(root / each).resolve() for each in config.getini("testpaths")}
    arguments = _arguments(config)
    return not arguments or any(
        each.is_dir() and (root in (each, each.parent) or each in suites) for each in arguments
    )
