"""Finds targets by name. Every family, ours included, comes from an entry point and is imported when first used."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib.metadata import EntryPoints, entry_points

from fuzz.targets.base import Target, TargetOptions, TargetUnavailableError
from oracles.language.errors import InputError

ENTRY_POINT_GROUP = "gradsmith.targets"
DEFAULT_FAMILY = "native"


@cache
def _entry_points() -> EntryPoints:
    return entry_points(group=ENTRY_POINT_GROUP)


def family_names() -> list[str]:
    return sorted(_entry_points().names)


def family_of(target_name: str) -> str:
    return target_name.partition(":")[0]


def load_family(name: str) -> type[Target]:
    if name not in family_names():
        raise InputError(f"there is no target {name!r}; choose from: {', '.join(family_names())}")
    entry_point = _entry_points()[name]
    try:
        family = entry_point.load()
    except Exception as error:  # one broken package must not take the other targets with it
        raise TargetUnavailableError(
            f"target {name!r} cannot be loaded from {entry_point.value}: {error}"
        ) from error
    if not (isinstance(family, type) and issubclass(family, Target)):
        raise TargetUnavailableError(f"target {name!r}: {entry_point.value} must be a subclass of Target")
    if getattr(family, "family", None) != name:
        raise TargetUnavailableError(f"target {name!r}: {entry_point.value} must set `family` to {name!r}")
    lacking = [each for each in ("configurations", "usual_configurations") if not getattr(family, each, None)]
    if lacking := lacking + sorted(family.__abstractmethods__):
        raise TargetUnavailableError(f"target {name!r}: {entry_point.value} must define {', '.join(lacking)}")
    if not isinstance(family.configurations, Mapping) or isinstance(family.usual_configurations, str):
        raise TargetUnavailableError(
            f"target {name!r}: make `configurations` a dict of descriptions, and `usual_configurations` a tuple"
        )
    return family


def declared_features(target_name: str, otherwise: frozenset[str]) -> frozenset[str]:
    """Without opening the target. A family may set its features only then."""
    return getattr(load_family(family_of(target_name)), "features", otherwise)


def resolve(requests: Iterable[str]) -> tuple[str, ...]:
    """Full names, once each, for requests of the form `NAME:CONFIG` or `NAME` (its usual configurations)."""
    return tuple(dict.fromkeys(name for request in requests for name in _resolve_one(request)))


def _resolve_one(request: str) -> list[str]:
    name, colon, configuration = request.partition(":")
    family = load_family(name)
    if not colon:
        return [f"{name}:{usual}" for usual in family.usual_configurations]
    if configuration not in family.configurations:
        choices = ", ".join(family.configurations)
        raise InputError(f"target {name!r} has no configuration {configuration!r}; choose from: {choices}")
    return [request]


@contextmanager
def open_targets(requests: Iterable[str], options: TargetOptions | None = None) -> Iterator[list[Target]]:
    """The targets that `resolve` names, in order. All are closed on the way out."""
    names = [full_name.split(":", 1) for full_name in resolve(requests)]
    with ExitStack() as stack:
        yield [
            stack.enter_context(load_family(family)(configuration, options or TargetOptions()))
            for family, configuration in names
        ]
