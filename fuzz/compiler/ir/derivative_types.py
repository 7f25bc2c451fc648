"""The types of derivative functions, which follow from the original's type alone."""

from collections.abc import Collection
from functools import lru_cache

from fuzz.compiler.ir.types import CACHE_SIZE, UNIT, Bundle, Signature, Slot, tangent

# Positions in a bundle.
ORIGINAL, VJP = 0, 1

Positions = tuple[int, ...]  # of the parameters that a derivative is taken for


def all_positions(signature: Signature) -> Positions:
    return tuple(range(len(signature.parameters)))


def _tangent_slots(slots: tuple[Slot, ...], wanted: Collection[int]) -> list[Slot]:
    # A tangent is passed as its value is, so that derivative types commute with substitution.
    return [
        Slot(tangent(slot.type), True, slot.indirect) if position in wanted else Slot(UNIT, True, False)
        for position, slot in enumerate(slots)
    ]


@lru_cache(CACHE_SIZE)
def pullback_type(original: Signature, positions: Positions) -> Signature:
    """It takes a seed per result and gives a tangent per parameter: the empty tuple for one not asked for."""
    seeds = _tangent_slots(original.results, range(len(original.results)))
    return Signature(seeds, _tangent_slots(original.parameters, set(positions)), linear=True)


def derivative_type(original: Signature, linear_map: Signature) -> Signature:
    return original.with_slots(original.parameters, [*original.results, Slot(linear_map, True, False)])


def bundle_type(original: Signature) -> Bundle:
    return Bundle([original, derivative_type(original, pullback_type(original, all_positions(original)))])
