"""The input points. Each input lies in another band at each point, so that the points take different paths."""

from fuzz.generate.draft import Draft
from fuzz.generate.shapes import field_type
from oracles.language.case import Point, Value
from oracles.language.types import BOOL, INT, ArrayType, StructType, Type

# In hundredths, the start of each band. `nodes.THRESHOLDS` lie between them.
BANDS = (23, 93, -133)
_STEP = 2  # odd hundredths equal no threshold
_STEPS = 23
LARGEST_INPUT = 1.4


def pick_points(draft: Draft, types: list[Type]) -> tuple[Point, ...]:
    columns = [_values(draft, type_, position) for position, type_ in enumerate(types)]
    return tuple(zip(*columns, strict=True))


def _values(draft: Draft, type_: Type, position: int) -> list[Value]:
    """One value for each point."""
    choices = draft.choices
    if isinstance(type_, StructType):
        fields = draft.structs[type_.name].fields
        columns = [_values(draft, field_type(field, type_), position + index) for index, field in enumerate(fields)]
        return list(zip(*columns, strict=True))
    turn = position + choices.below(len(BANDS))
    bands = [(turn + point) % len(BANDS) for point in range(len(BANDS))]
    if isinstance(type_, ArrayType):
        columns = [
            _values(draft, type_.element, position + index) for index in range(draft.shortest_array + max(bands))
        ]
        rows = zip(*columns, strict=True)
        return [row[: draft.shortest_array + band] for row, band in zip(rows, bands, strict=True)]
    if type_ is BOOL:
        return [band == 1 for band in bands]
    if type_ is INT:
        counts = (choices.between(1, 2), choices.between(3, draft.bounds.largest_int), 0)
        return [counts[band] for band in bands]
    return [(BANDS[band] + _STEP * choices.below(_STEPS)) / 100 for band in bands]
