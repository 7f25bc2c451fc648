"""Literal inference. An expression made of literals stays `Loose` until its surroundings settle its type."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from oracles.language.reading.refusal import RefusalError, Where
from oracles.language.spelling import print_type
from oracles.language.syntax import Expression, MakeOptional
from oracles.language.types import (
    DOUBLE,
    INT,
    ArrayType,
    OptionalType,
    ScalarType,
    TupleType,
    Type,
    component_types,
)

UNKNOWN = ScalarType("_")  # stands for a type that is yet to be inferred


@dataclass(slots=True)
class Loose:
    """`type` is what it becomes when nothing asks for another, if anything. `build` makes it at a given type."""

    type: Type | None
    build: Callable[[Type], Expression]
    failure: RefusalError | None = None  # why it has no type of its own, if that is an error in it
    built: dict[str, Expression] = field(default_factory=dict)


Operand = Expression | Loose


def settle(operand: Operand, expected: Type | None, where: Where) -> Expression:
    """The operand at the expected type or, given none, at its own."""
    expected = expected or operand.type
    if expected is None:
        failure = operand.failure if isinstance(operand, Loose) else None
        raise failure or RefusalError(where, "cannot infer the type here; add an annotation")
    if isinstance(expected, OptionalType) and not isinstance(operand.type, OptionalType):
        try:  # Swift wraps a value where an Optional is wanted
            wrapped = settle(operand, expected.wrapped, where)
            return MakeOptional(
                (wrapped,), OptionalType(wrapped.type) if UNKNOWN in component_types(expected) else expected
            )
        except RefusalError:
            if not isinstance(operand, Loose):
                raise
    if isinstance(operand, Loose):
        spelled = print_type(expected)  # unlike the type itself, this tells tuple labels apart
        if spelled not in operand.built:
            operand.built[spelled] = operand.build(expected)
        operand = operand.built[spelled]
        if UNKNOWN in component_types(expected):
            return operand
    if operand.type is not expected and not (operand.type == expected and _labels_agree(operand.type, expected)):
        raise mismatch(where, expected, print_type(operand.type))
    return operand


def mismatch(where: Where, expected: Type, found: str) -> RefusalError:
    return RefusalError(where, f"expected {print_type(expected)}, found {found}")


def _labels_agree(first: Type, second: Type) -> bool:
    """Swift would reorder the elements of a tuple whose labels differ."""
    return all(
        label == other_label or None in (label, other_label)
        for one, other in zip(component_types(first), component_types(second), strict=True)
        if isinstance(one, TupleType) and isinstance(other, TupleType)
        for label, other_label in zip(one.labels, other.labels, strict=False)
    )


def fixed_type(operands: Sequence[Operand]) -> Type | None:
    fixed = [operand.type for operand in operands if not isinstance(operand, Loose)]
    return next((each for each in fixed if isinstance(each, OptionalType)), next(iter(fixed), None))


def common_type(operands: Sequence[Operand]) -> Type | None:
    """The type that operands which must agree take, if nothing else has a say."""
    return fixed_type(operands) or join(operand.type for operand in operands)


def join(defaults: Iterable[Type | None]) -> Type | None:
    """An integer literal gives way to a floating-point one, and either to any other type."""
    joined: Type | None = None
    for type_ in defaults:
        match joined, type_:
            case ArrayType(one), ArrayType(other):
                joined = ArrayType(join((one, other)) or one)
            case TupleType(ones, labels), TupleType(others) if len(ones) == len(others):
                joined = TupleType(tuple(join(pair) or pair[0] for pair in zip(ones, others, strict=True)), labels)
            case _ if type_ is not None and (joined in (None, INT) or (joined == DOUBLE and type_ != INT)):
                joined = type_
    return joined


def combine(operands: Sequence[Operand], build: Callable[[Type], Expression]) -> Operand:
    """An expression that has the type of its operands: fixed as soon as one of them is."""
    fixed = fixed_type(operands)
    return build(fixed) if fixed else Loose(common_type(operands), build)
