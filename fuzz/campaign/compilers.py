"""The targets as the coordinator found them. Every worker must find the same versions."""

from dataclasses import dataclass

from fuzz.campaign.settings import Settings
from fuzz.targets.base import TargetOptions
from fuzz.targets.registry import open_targets


@dataclass(frozen=True, slots=True)
class Compilers:
    versions: dict[str, str]  # by full name
    builds: dict[str, str]
    options: TargetOptions


def compilers_of(settings: Settings) -> Compilers:
    with open_targets(settings.targets, settings.options) as targets:
        versions = {target.name: target.version for target in targets}
        return Compilers(versions, {target.name: target.build for target in targets}, settings.options)
