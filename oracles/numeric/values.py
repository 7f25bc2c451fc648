"""Values at run time. None is ever changed, so a copy costs nothing.

A real number, Tracked or not, is a tuple: its value, a bound on that value's error, and its node on the tape.
A struct or a tuple is a list, and an Optional is an Array of no element or one, as a vector is of its lanes.
An Int, a Bool and a function are Python's own.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from oracles.numeric.defects import Defect, DefectError
from oracles.numeric.run import Run
from oracles.numeric.tape import CONSTANT

Number = tuple[float, float, int]
Datum = Any  # any value: the program's types say which
Frame = dict[str, Datum]  # a call's variables
Code = Callable[[Frame], Any]

_COPIES_PER_OPERATION = 64  # copying this many elements takes as long as an operation


class Array:
    """The first `count` of `items`. Longer arrays may share the list, which makes `append` O(1).

    The first `constants` elements lose their derivatives as they are read, which makes withoutDerivative O(1).
    """

    __slots__ = ("constants", "count", "items")

    def __init__(self, items: list[Datum], count: int, constants: int = 0) -> None:
        self.items, self.count, self.constants = items, count, constants

    @staticmethod
    def of(items: list[Datum]) -> Array:
        return Array(items, len(items))

    def __getitem__(self, index: int) -> Datum:
        if not 0 <= index < self.count:
            raise DefectError(Defect.TRAPS, f"index {index} is out of range for {self.count} elements")
        return constant(self.items[index]) if index < self.constants else self.items[index]

    def elements(self) -> list[Datum]:
        return [constant(each) for each in self.items[: self.constants]] + self.items[self.constants : self.count]

    def extended(self, more: list[Datum], run: Run) -> Array:
        run.charge(len(more))
        items = self.items
        if len(items) > self.count:
            run.charge(self.count // _COPIES_PER_OPERATION)
            items = items[: self.count]
        items += more
        return Array(items, len(items), self.constants)

    def copied(self, run: Run) -> list[Datum]:
        run.charge(self.count // _COPIES_PER_OPERATION)
        return self.elements()


class ThrownError(Exception):
    """The program's own error, on its way to a handler."""


def unwrapped(optional: Array) -> Datum:
    if not optional.count:
        raise DefectError(Defect.TRAPS, "nil is unwrapped")
    return optional[0]


def constant(value: Datum) -> Datum:
    """The same value with no derivative."""
    kind = type(value)
    if kind is tuple:
        return (value[0], value[1], CONSTANT)
    if kind is list:
        return [constant(each) for each in value]
    if kind is Array:
        return Array(value.items, value.count, value.count)
    return value
