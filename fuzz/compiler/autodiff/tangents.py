"""Tangents while a linear map is being built. They stay symbolic for as long as they can."""

from collections.abc import Iterator

from fuzz.compiler.ir import ops
from fuzz.compiler.ir.builder import Builder
from fuzz.compiler.ir.core import NOTHING, Constant, Value
from fuzz.compiler.ir.types import F32, F64, Tracked, Tuple, Type, as_tuple, tangent

# None is zero. A tuple's tangent is a tuple of its elements' tangents, so a Value here is never a tuple.
Tangent = Value | tuple["Tangent", ...] | None


class TangentBuilder(Builder):
    def open(self, value: Value) -> Tangent:
        if not value.type.differentiable:
            return None
        if isinstance(value.type, Tuple):
            return tuple([self.open(element) for element in self.destructure(value)])
        return value

    def materialize(self, symbolic: Tangent, type_: Type) -> Value:
        """`type_` is the type of the tangent itself."""
        if isinstance(symbolic, Value):
            return symbolic
        if isinstance(type_, Tuple):
            if not type_.elements:
                return NOTHING
            parts = zip(elements_of(symbolic, type_), type_.elements, strict=True)
            return self.emit(ops.TUPLE, [self.materialize(*part) for part in parts], type_)
        return Constant(type_, 0.0) if type_ in (F32, F64) else self.emit(ops.ZERO, [], type_)

    def plus(self, left: Tangent, right: Tangent) -> Tangent:
        if left is None or right is None:
            return right if left is None else left
        if isinstance(left, tuple):
            assert isinstance(right, tuple)
            return tuple([self.plus(*pair) for pair in zip(left, right, strict=True)])
        assert isinstance(right, Value)
        is_number = left.type.trivial or isinstance(left.type, Tracked)
        return self.emit(ops.ADD if is_number else ops.SUM, [left, right], left.type)


def as_leaf(symbolic: Tangent) -> Value:
    assert isinstance(symbolic, Value)
    return symbolic


def elements_of(symbolic: Tangent, type_: Type) -> tuple[Tangent, ...]:
    assert not isinstance(symbolic, Value)
    return symbolic or (None,) * len(as_tuple(type_).elements)


def leaf_types(value: Value) -> Iterator[Type]:
    """The types of the parts of a value's tangent that are not tuples."""
    pending = [tangent(value.type)]
    while pending:
        type_ = pending.pop()
        if isinstance(type_, Tuple):
            pending += reversed(type_.elements)
        elif type_.differentiable:
            yield type_


def flatten(symbolic: Tangent, type_: Type) -> Iterator[Value | None]:
    """One item per leaf of the tangent type."""
    if isinstance(type_, Tuple):
        for element, element_type in zip(elements_of(symbolic, type_), type_.elements, strict=True):
            yield from flatten(element, element_type)
    elif type_.differentiable:
        assert not isinstance(symbolic, tuple)
        yield symbolic


def unflatten(leaves: Iterator[Value | None], type_: Type) -> Tangent:
    if isinstance(type_, Tuple):
        elements = tuple([unflatten(leaves, element) for element in type_.elements])
        return elements if any(elements) else None
    return next(leaves) if type_.differentiable else None
