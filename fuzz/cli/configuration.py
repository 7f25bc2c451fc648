"""Defaults for `gradsmith run`, from `[tool.gradsmith]` in the nearest pyproject.toml."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from fuzz.case_files import SHIPPED
from fuzz.selection import refuse_unknown
from oracles.language.errors import InputError

# These describe one choice between them, so any of them on the command line sets aside the file's.
_ALTERNATIVES = (("seconds", "programs"), ("requests", "faults"), ("jobs", "scheduler"))
_OF_SWIFT = ("swiftc", "swift_flags")
_PATHS = ("known", "out")


class ConfiguredCommand(click.Command):
    """A key is an option's long name, and a list stands for a repeated option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        given, _, _ = self.make_parser(ctx).parse_args(list(args))
        given = {name: value for name, value in given.items() if isinstance(value, str | list | bool)}
        if "help" not in given:
            ctx.default_map = _not_overridden(self._configured(ctx), given)
        return super().parse_args(ctx, args)

    def _configured(self, context: click.Context) -> dict[str, Any]:
        file, table = _read_table()
        options = {each.opts[0].lstrip("-"): each for each in self.params}
        refuse_unknown(f"{file}: [tool.gradsmith]", table, options)
        if "time" in table and "programs" in table:
            raise InputError(f"{file}: [tool.gradsmith]: give `time` or `programs`, not both")
        defaults = {}
        for key, value in table.items():
            option = options[key]
            try:
                defaults[str(option.name)] = words = _as_words(option, value, file.parent)
                option.process_value(context, words)
            except click.BadParameter as error:
                raise InputError(f"{file}: [tool.gradsmith] {key}: {error.message}") from None
        return defaults


def _read_table() -> tuple[Path, Mapping[str, Any]]:
    files = (folder / "pyproject.toml" for folder in (Path.cwd(), *Path.cwd().parents))
    if (file := next(filter(Path.is_file, files), None)) is None:
        return Path(), {}
    try:
        return file, dict(tomllib.loads(file.read_text(encoding="utf-8-sig")).get("tool", {}).get("gradsmith", {}))
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{file}: cannot read [tool.gradsmith] from it: {error}") from None


def _as_words(option: click.Parameter, value: object, base: Path) -> str | list[str]:
    """As the command line would have it. Paths are relative to the file."""
    values = value if isinstance(value, list) and option.multiple else [value]
    if not all(isinstance(each, str | int | float) for each in values):
        raise click.BadParameter("it takes a string or a list of them" if option.multiple else "it takes one value")
    words = [str(each) for each in values]
    if option.name in _PATHS or (option.name == "swiftc" and "/" in words[0]):
        words = [each if each == SHIPPED else os.path.relpath(base / Path(each).expanduser()) for each in words]
    return words if option.multiple else words[0]


def _not_overridden(defaults: dict[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    dropped = [name for group in _ALTERNATIVES if not given.keys().isdisjoint(group) for name in group]
    if "requests" in dropped and not any(each.startswith("swift") for each in given.get("requests", ())):
        dropped += _OF_SWIFT
    return {name: value for name, value in defaults.items() if name not in dropped}
