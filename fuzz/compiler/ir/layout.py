"""How values are represented: as LLVM values, and in memory.

A value is a row of *leaves*. Most leaves are one LLVM value and fill one 8-byte word of memory. A value of a type
parameter, or an enum with a payload, stays in memory: its leaf is a pointer to it. Every value may be moved by
copying its bytes.

A *layout* tells the runtime what each word of a value is, so that it can copy, destroy, add or zero any value.
"""

from functools import lru_cache
from typing import NamedTuple

from fuzz.compiler.ir.types import (
    BOOL,
    CACHE_SIZE,
    ENTRY,
    F32,
    F64,
    INT,
    Array,
    Associated,
    Enum,
    Opaque,
    Tracked,
    Tuple,
    Type,
)

WORD = 8
HEADER = 48  # the bytes of an object's header, as `heap.ll` describes it
ARRAY_HEADER = HEADER + 2 * WORD  # then the count and the capacity
ENUM_HEADER = 2 * WORD  # the case's number, and the layout of its payload

# The codes of a layout.
PLAIN, DOUBLE, FLOAT, PAYLOAD_LAYOUT = "i", "d", "f", "e"
REFERENCE, ARRAY, TRACKED_DOUBLE, TRACKED_FLOAT = "R", "A", "D", "F"  # capitals are counted references


class Leaf(NamedTuple):
    type: Type
    llvm: str
    code: str  # empty if it stays in memory


SCALAR_LEAVES = {
    F64: Leaf(F64, "double", DOUBLE),
    F32: Leaf(F32, "float", FLOAT),
    INT: Leaf(INT, "i64", PLAIN),
    BOOL: Leaf(BOOL, "i1", PLAIN),
    ENTRY: Leaf(ENTRY, "ptr", PLAIN),
}


@lru_cache(CACHE_SIZE)
def leaves_of(type_: Type) -> tuple[Leaf, ...]:
    if type_ in SCALAR_LEAVES:
        return (SCALAR_LEAVES[type_],)
    match type_:
        case Tuple():
            return tuple([leaf for element in type_.elements for leaf in leaves_of(element)])
        case Enum() if in_registers(type_):
            return leaves_of(Tuple([INT, ENTRY] if any(case.elements for case in type_.cases) else [INT]))
        case Enum() | Opaque() | Associated():
            return (Leaf(type_, "ptr", ""),)
        case Tracked():
            return (Leaf(type_, "ptr", TRACKED_DOUBLE if type_.scalar == F64 else TRACKED_FLOAT),)
    return (Leaf(type_, "ptr", ARRAY if isinstance(type_, Array) else REFERENCE),)


def in_registers(enum: Enum) -> bool:
    """It is just a number and perhaps an entry. Substitution never changes that."""
    return all(case.elements in ((), (ENTRY,)) for case in enum.cases)


@lru_cache(CACHE_SIZE)
def layout_of(type_: Type) -> str:
    """One code per word, for a type that is not address-only."""
    return "".join([leaf.code or _enum_layout(leaf.type) for leaf in leaves_of(type_)])


def _enum_layout(enum: Type) -> str:
    assert isinstance(enum, Enum), enum
    return PLAIN + PAYLOAD_LAYOUT + PLAIN * max(len(layout_of(case)) for case in enum.cases)


def size_of(type_: Type) -> int:
    return WORD * len(layout_of(type_))
