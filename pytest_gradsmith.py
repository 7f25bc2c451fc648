"""The pytest plugin's entry point. It declares the options, and loads `fuzz.pytest_plugin` only when asked.

It lies outside `fuzz` since every pytest run imports it, also in projects whose own package has that name.
"""

import importlib
from typing import Any, Literal

import pytest

# name: (metavar, whether it may be repeated, help)
_OPTIONS = {
    "corpus": ("DIR", True, "collect each case in this folder on each target as a test; `shipped` is our own"),
    "programs": ("N", False, "add a campaign of this many generated programs as tests"),
    "seed": ("S", False, "the campaign's seed (default: random)"),
    "target": ("T", True, "NAME:CONFIG, or NAME for its usual configurations (default: native)"),
    "features": ("LIST", True, "generate only these features, comma-separated"),
    "without": ("LIST", True, "leave these features out of generated programs, comma-separated"),
    "fault": ("NAME", True, "plant a fault in `native`"),
    "known": ("PATH", True, "known faults to steer round: a corpus, an earlier run, or `shipped`"),
    "swiftc": ("PATH", False, "the Swift compiler (default: the one on PATH)"),
    "swift_flag": ("FLAG", True, "a flag for swiftc"),
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gradsmith", "fuzzing automatic-differentiation compilers")
    for name, (metavar, repeats, text) in _OPTIONS.items():
        option = f"--gradsmith-{name.replace('_', '-')}"
        group.addoption(option, action="append" if repeats else "store", metavar=metavar, help=text)
        kind: Literal["args", "string"] = "args" if repeats else "string"
        parser.addini(f"gradsmith_{name}", text, kind)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """In importlib mode pytest makes a module of each folder with tests in it, unless the name is taken."""
    if early_config.known_args_namespace.importmode == "importlib":
        for name in ("fuzz", "oracles"):
            folder = early_config.rootpath / name
            if folder.is_dir() and not (folder / "__init__.py").exists():
                importlib.import_module(name)  # ours, which holds only its docstring


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "gradsmith: a corpus case or a generated program, added by gradsmith")
    if config.option.help or not (_setting(config, "corpus") or _setting(config, "programs")):
        return
    try:
        from fuzz.pytest_plugin import register
    except ModuleNotFoundError as error:
        if not str(error.name).startswith(("fuzz.pytest_plugin", "oracles.")):
            raise
        raise pytest.UsageError(
            f"gradsmith: {error}; if this project has a package called `fuzz` or `oracles`, "
            "it hides gradsmith's: rename it, or remove its __init__.py"
        ) from None
    register(config, {name: _setting(config, name) for name in _OPTIONS})


def _setting(config: pytest.Config, name: str) -> Any:
    given = config.getoption(f"gradsmith_{name}")
    return config.getini(f"gradsmith_{name}") if given is None else given
