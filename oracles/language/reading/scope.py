"""The variables of one function, renamed so that no two share a name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lark import Token

from oracles.language.reading.refusal import RefusalError
from oracles.language.syntax import Variable
from oracles.language.types import Type


class Scope:
    def __init__(self, is_reserved: Callable[[str], bool]) -> None:
        self._is_reserved = is_reserved
        self._levels: list[dict[str, Variable | RefusalError]] = [{}]
        self._taken: set[str] = set()
        self._suffixes: Counter[str] = Counter()

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._levels.append({})
        try:
            yield
        finally:
            self._levels.pop()

    def find(self, name: str) -> Variable | None:
        for level in reversed(self._levels):
            if isinstance(found := level.get(name), RefusalError):
                raise found
            if found:
                return found
        return None

    def withhold(self, name: str, refusal: RefusalError) -> None:
        """For a name that Swift binds here and the tree cannot. It must not be taken for an outer one."""
        self._levels[-1].setdefault(name, refusal)

    def declare(self, name: Token, type_: Type) -> Variable:
        text = name.value
        if isinstance(self._levels[-1].get(text), Variable):
            raise RefusalError(name, f"'{text}' is declared twice")
        variable = self.temporary("unused" if text == "_" else text.replace("$", "p"), type_)
        if text != "_":
            self._levels[-1][text] = variable
        return variable

    def temporary(self, stem: str, type_: Type) -> Variable:
        """A variable that the source cannot name."""
        name = stem
        while name in self._taken or self._is_reserved(name):
            self._suffixes[stem] += 1
            name = f"{stem}_{self._suffixes[stem] + 1}"
        self._taken.add(name)
        return Variable(name, type_)
