"""Every instruction, declared once. Passes ask about these traits rather than about names."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from oracles.language.primitives import ARITHMETIC, C_MATHS, COMPARISONS


class Consumes(NamedTuple):
    """Which operands an instruction takes ownership of. It borrows the others."""

    first: bool
    others: bool


NONE, ALL = Consumes(False, False), Consumes(True, True)
FIRST, ALL_BUT_FIRST = Consumes(True, False), Consumes(False, True)
BY_SIGNATURE = None


@dataclass(frozen=True, slots=True, eq=False)
class Op:
    name: str
    consumes: Consumes | None
    pure: bool  # a function of its operands: an unused one may go, and two equal ones may be merged
    projects: bool  # its results are borrowed from its first operand
    terminates: bool
    boxes: bool  # it allocates its result if that is Tracked
    keeps_no_reference: bool  # no result or side effect holds on to a borrowed operand itself

    def __repr__(self) -> str:
        return self.name


OPS: dict[str, Op] = {}

ON_STACK = 1  # the `number` of an array literal, or of an operation that boxes, whose object is not on the heap
DEVICE_SPACE = 1  # the `number` of a loop context whose entries are on the device; the host's space is 0


def _op(
    name: str,
    consumes: Consumes | None = NONE,
    *,
    pure: bool = True,
    projects: bool = False,
    terminates: bool = False,
    boxes: bool = False,
    keeps_no_reference: bool = False,
) -> Op:
    OPS[name] = Op(name, consumes, pure and not terminates, projects, terminates, boxes, keeps_no_reference)
    return OPS[name]


# On numbers, with the meaning of the language's primitive of the same name.
for _name in (*ARITHMETIC, *COMPARISONS, *C_MATHS, "neg", "not", "rem"):
    _op(_name, boxes=True, keeps_no_reference=True)
for _name in ("minimum", "maximum", "abs", "min", "max", "convert", "track", "untrack", "select"):
    _op(_name, boxes=True, keeps_no_reference=True)
ADD, SUB, MUL, DIV, NEG = (OPS[name] for name in ("add", "sub", "mul", "div", "neg"))
CONVERT, TRACK, UNTRACK, SELECT = (OPS[name] for name in ("convert", "track", "untrack", "select"))
WITHOUT_DERIVATIVE = _op("without_derivative", ALL)

# Ownership.
COPY = _op("copy", pure=False)
DESTROY = _op("destroy", ALL, pure=False)
CAST = _op("cast", ALL)  # the same bits, as another type
UNDEFINED = _op("undefined")  # stands where a value has been moved out; it may only be destroyed
TRAP = _op("trap", pure=False)  # its results never come

# Aggregates. `number` is the position of the element or the case.
TUPLE = _op("tuple", ALL)
DESTRUCTURE = _op("destructure", ALL)
EXTRACT = _op("extract", projects=True)
ENUM = _op("enum", ALL)

# Arrays. Those that consume one change it in place if they hold the only reference.
ARRAY = _op("array", ALL)
COUNT = _op("count", keeps_no_reference=True)
ELEMENT = _op("element", projects=True, keeps_no_reference=True)  # array, index
SET_ELEMENT = _op("set_element", ALL)  # array, index, element
APPEND = _op("append", ALL)  # array, element
CONCATENATE = _op("concatenate", keeps_no_reference=True)

# What a concatenation is lowered to.
ELEMENT_SIZE = _op("element_size")  # of `types`, in bytes, and at least 1
SIZE_HINT = _op("size_hint", keeps_no_reference=True)  # the bytes of an array's elements
ALLOCATE_ARRAY = _op("allocate_array", pure=False)  # count
# target, its first index, source, its first index, extent
COPY_ELEMENTS = _op("copy_elements", FIRST, pure=False, keeps_no_reference=True)

# Tangents. The empty array is the zero of every length, and these allow for it.
ZERO = _op("zero")
SUM = _op("sum")
ADD_TO_ELEMENT = _op("add_to_element", FIRST)  # array, count, index, addend
ELEMENT_OR_ZERO = _op("element_or_zero", keeps_no_reference=True)  # array, index
SLICE_OR_ZERO = _op("slice_or_zero", keeps_no_reference=True)  # array, start, extent
SPELL_OUT = _op("spell_out", ALL)  # array, count
DROP_LAST = _op("drop_last", ALL)

# Functions. `symbol` and `types` name a function and its type arguments.
CALL = _op("call", BY_SIGNATURE, pure=False)
CLOSURE = _op("closure", ALL)  # the operands are captured
APPLY = _op("apply", BY_SIGNATURE, pure=False)  # closure, arguments
DIFFERENTIABLE_CLOSURE = _op("differentiable_closure", ALL)  # differentiation makes it a bundle
APPLY_BUNDLE = _op("apply_bundle", BY_SIGNATURE, pure=False)  # `number` picks the function

# Loop contexts. Making one is not pure: each has an identity, and a last entry of its own.
MAKE_CONTEXT = _op("make_context", pure=False)
STORE_ENTRY = _op("store_entry", ALL_BUT_FIRST, pure=False)  # context, values; `types` is their tuple
LAST_ENTRY = _op("last_entry", pure=False)
LOAD_ENTRY = _op("load_entry", pure=False, projects=True)  # context, entry
BEFORE_ENTRIES = _op("before_entries")  # a place that the first entry follows
NEXT_ENTRY = _op("next_entry", pure=False)
IS_UNIQUE = _op("is_unique", pure=False)
TAKE_ENTRY = _op("take_entry", pure=False)  # context, entry, whether to move the contents out rather than copy them
COPY_TO_DEVICE = _op("copy_to_device", ALL_BUT_FIRST, pure=False)  # as store_entry
COPY_FROM_DEVICE = _op("copy_from_device", pure=False, projects=True)  # as load_entry

# Only `jump` passes arguments, and the targets of the other two have no other predecessor.
JUMP = _op("jump", ALL, terminates=True)
BRANCH = _op("branch", terminates=True)
SWITCH = _op("switch", ALL, terminates=True)  # each target's parameters are that case's payload
RETURN = _op("return", ALL, terminates=True)
