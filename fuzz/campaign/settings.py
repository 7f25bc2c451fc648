"""What a campaign is asked to do."""

import shlex
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from fuzz.generate.profile import Profile
from fuzz.targets.base import TargetOptions
from fuzz.targets.registry import declared_features
from fuzz.triage.known import Known
from oracles.language.features import EXTRAS, FEATURES, STORAGES


@dataclass(frozen=True, slots=True)
class Shard:
    """Shard `number` of `count`, counted from 1, takes every `count`th program."""

    number: int = 1
    count: int = 1

    def indices(self, programs: int | None) -> range:
        """Its part of that many programs, or of as many as a range can count."""
        return range(self.number - 1, min(programs or sys.maxsize, sys.maxsize), self.count)


@dataclass(frozen=True, slots=True)
class Settings:
    targets: tuple[str, ...]  # full names
    seed: int
    profile: Profile
    out: Path
    programs: int | None = None  # over all shards together
    seconds: float | None = None
    options: TargetOptions = TargetOptions()  # noqa: RUF009 - it is frozen
    shard: Shard = Shard()
    seed_is_random: bool = False  # so that an unfinished run's may take its place
    jobs: int = 1
    scheduler: str | None = None  # the address of a Dask cluster, whose workers take the place of `jobs`
    stop_at_first: bool = False
    reduce: bool = True
    known: Known = Known()  # noqa: RUF009 - it is a tuple
    files: tuple[str, ...] = ()  # checked in place of generated programs

    def command(self, programs: int) -> str:
        """The command that checks this campaign's programs below the given index again."""
        choices = [*target_arguments(self.targets, self.options)]
        choices += [word for place in self.known.places for word in ("--known", place)]
        if self.files:
            return shlex.join(["gradsmith", "triage", *choices, "--", *self.files])
        words = ["gradsmith", "run", *choices, "--seed", str(self.seed), "--programs", str(programs)]
        if self.shard.count > 1:
            words += ["--shard", f"{self.shard.number}/{self.shard.count}"]
        if self.profile.around:
            words += ["--around", str(self.profile.around.path)]
        if not self.reduce:
            words.append("--no-reduce")
        used = sorted(self.profile.features)
        declared = (declared_features(each, frozenset(FEATURES)) for each in self.targets)
        offered = set(FEATURES | EXTRAS).intersection(*declared)
        if not STORAGES.keys().isdisjoint(used):
            offered.update(STORAGES)
        if unused := sorted(offered.difference(used)):
            shorter = ("--features", used) if len(used) < len(unused) else ("--without", unused)
            words += [shorter[0], ",".join(shorter[1])]
        return shlex.join(words)

    def command_for_program(self, index: int) -> str:
        return replace(self, shard=Shard(index + 1, index + 1), files=self.files[index : index + 1]).command(
            index + 1
        )


def target_arguments(targets: tuple[str, ...], options: TargetOptions) -> list[str]:
    pairs = [
        *(("--target", target) for target in targets),
        *(("--fault", fault) for fault in options.faults),
        *([("--swiftc", options.swiftc)] if options.swiftc else []),
        *(("--swift-flag", flag) for flag in options.swift_flags),
    ]
    return [word for pair in pairs for word in pair]
