"""The two modes of differentiation, and the types of their functions, which follow from the original's alone."""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from fuzz.compiler.ir.core import Role
from fuzz.compiler.ir.types import CACHE_SIZE, UNIT, Bundle, Signature, Slot, tangent

Positions = tuple[int, ...]  # of the parameters that a derivative is taken for


class Mode(NamedTuple):
    derivative: Role
    linear_map: Role
    position: int  # in a bundle, which starts with the original


REVERSE = Mode(Role.VJP, Role.PULLBACK, 1)
FORWARD = Mode(Role.JVP, Role.DIFFERENTIAL, 2)
MODES = (REVERSE, FORWARD)


def all_positions(signature: Signature) -> Positions:
    return tuple(range(len(signature.parameters)))


def _tangent_slots(slots: tuple[Slot, ...], wanted: Collection[int]) -> list[Slot]:
    # A tangent is passed as its value is, so that derivative types commute with substitution.
    return [
        Slot(tangent(slot.type), True, slot.indirect) if position in wanted else Slot(UNIT, True, False)
        for position, slot in enumerate(slots)
    ]


@lru_cache(CACHE_SIZE)
def linear_map_type(original: Signature, positions: Positions, mode: Mode) -> Signature:
    """It has a tangent for each result and each parameter: the empty tuple for a parameter not asked for."""
    inputs = _tangent_slots(original.parameters, set(positions))
    outputs = _tangent_slots(original.results, range(len(original.results)))
    return Signature(outputs, inputs, linear=True) if mode is REVERSE else Signature(inputs, outputs, linear=True)


@lru_cache(CACHE_SIZE)
def derivative_type(original: Signature, linear_map: Signature) -> Signature:
    return original.with_slots(original.parameters, [*original.results, Slot(linear_map, True, False)])


def bundle_type(original: Signature) -> Bundle:
    linear_maps = [linear_map_type(original, all_positions(original), mode) for mode in MODES]
    return Bundle([original, *(derivative_type(original, each) for each in linear_maps)])
