"""The definitions that printed programs lean on. A program gets only those that it names.

Each paragraph of a file in `support/` defines one name.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from oracles.language.features import STORAGES

DEFAULT_STORAGE = next(iter(STORAGES))

_DEFINED = re.compile(r"struct (\w+)|(\w+)\(")
_WORD = re.compile(r"\w+")


def support_for(code: str, storage: str | None) -> list[str]:
    named = set(_WORD.findall(code))
    files = [
        "numbers",
        *["tracked"] * ("Tracked" in named),
        *[storage or DEFAULT_STORAGE, "arrays"] * ("Array" in named or "listed" in named),
    ]
    offered = [*(each for name in files for each in _paragraphs(name)), *_tuples(named)]
    needed: set[str] = set()
    while more := {text for name, text in offered if name in named} - needed:
        needed |= more
        named.update(_WORD.findall("\n".join(more)))
    return [text for _, text in offered if text in needed]


@cache
def _paragraphs(name: str) -> list[tuple[str, str]]:
    texts = (Path(__file__).with_name("support") / f"{name}.h").read_text(encoding="utf-8").strip().split("\n\n")
    return [("".join(_DEFINED.findall(text)[0]), text) for text in texts]


def _tuples(named: set[str]) -> Iterator[tuple[str, str]]:
    for name in sorted(filter(re.compile(r"Tuple\d+").fullmatch, named)):
        positions = range(int(name.removeprefix("Tuple")))
        types = ", ".join(f"T{each}" for each in positions)
        head = f"template <{types.replace('T', 'class T')}> " if types else ""
        yield name, f"{head}struct {name} {{ {''.join(f'T{each} e{each}; ' for each in positions)}}};"
        own = f"{name}<{types}>" if types else name
        stopped = ", ".join(f"stop(a.e{each})" for each in positions)
        yield "stop", f"{head}{own} stop({own} a) {{ return {{{stopped}}}; }}"
