"""Reading and writing a part of a variable."""

from collections.abc import Callable

from oracles.language.program import Access
from oracles.language.syntax import Element, Expression, Member, Subscript, Variable
from oracles.language.types import StructType
from oracles.language.walk import base_of
from oracles.numeric.scope import Scope
from oracles.numeric.values import Array, Code, Datum, Frame, constant


def field_of(member: Member, scope: Scope) -> tuple[str, int]:
    """The struct's name and the field's position."""
    owner = scope.resolve(member.base.type)
    assert isinstance(owner, StructType)
    return owner.name, scope.linker.program.struct_by_name[owner.name].position(member.name)


class Place:
    """It is located first, which evaluates its indices, and read and written later."""

    def __init__(self, place: Expression, scope: Scope, translate: Callable[[Expression, Scope], Code]) -> None:
        self._run = scope.linker.run
        self._steps: list[int | Code] = []
        self._is_constant = False  # whether what is stored here loses its derivative
        self._keep_old: list[bool] = []  # by step, from the inside out
        while base := base_of(place):
            scope.operations += 1
            keeps_old = False
            if isinstance(place, Member):
                struct, position = field_of(place, scope)
                self._is_constant |= not scope.linker.program.varying_fields(struct)[position]
                keeps_old = scope.linker.program.struct_by_name[struct].fields[position].access is Access.KEEPS_OLD
                self._steps.append(position)
            elif isinstance(place, Subscript):
                self._steps.append(translate(place.index, scope))
            else:
                self._steps.append(place.position if isinstance(place, Element) else 0)
            self._keep_old.append(keeps_old)
            place = base
        assert isinstance(place, Variable)
        self._steps.reverse()
        self._variable = place.name

    def locate(self, frame: Frame) -> list[int]:
        return [step if isinstance(step, int) else step(frame) for step in self._steps]

    def load(self, frame: Frame, path: list[int]) -> Datum:
        value = frame[self._variable]
        for position in path:
            value = value[position]
        return value

    def store(self, frame: Frame, path: list[int], value: Datum) -> None:
        if self._is_constant:
            value = constant(value)
        frame[self._variable] = self._replaced(frame[self._variable], path, value) if path else value

    def _replaced(self, whole: Datum, path: list[int], value: Datum) -> Datum:
        if not path:
            return value
        part = self._replaced(whole[path[0]], path[1:], value)
        parts = whole.copied(self._run) if isinstance(whole, Array) else whole.copy()
        if self._keep_old[len(path) - 1]:
            parts[path[0] - 1] = parts[path[0]]
        parts[path[0]] = part
        return Array.of(parts) if isinstance(whole, Array) else parts
