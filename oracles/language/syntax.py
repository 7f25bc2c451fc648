"""Expressions and statements of the typed tree.

Nodes are immutable and every expression knows its type. Within one function, its closures included, no two
variables share a name, so a name needs no scope to be resolved.

Operands are evaluated from left to right. As in Swift, a place that is written (the target of an assignment,
an `inout` argument, the receiver of `append`) has its indices evaluated in that order too, but is read
only once all the other operands have their values.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto

from oracles.language.types import BOOL, ArrayType, FunctionType, OptionalType, StructType, TupleType, Type


@dataclass(frozen=True, slots=True)
class Literal:
    """A Float, Double, Int or Bool; or a whole number as a FloatingPoint type parameter.

    A Float's value is kept as written: it stands for the nearest Float.
    """

    value: float | int | bool
    type: Type


@dataclass(frozen=True, slots=True)
class Variable:
    name: str
    type: Type


@dataclass(frozen=True, slots=True)
class Member:
    """A stored field of a struct."""

    base: Expression
    name: str
    type: Type


@dataclass(frozen=True, slots=True)
class Element:
    """An element of a tuple."""

    base: Expression
    position: int
    type: Type


@dataclass(frozen=True, slots=True)
class Subscript:
    base: Expression
    index: Expression
    type: Type


@dataclass(frozen=True, slots=True)
class Operation:
    """A use of one of `primitives.PRIMITIVES`."""

    primitive: str
    arguments: tuple[Expression, ...]
    type: Type


@dataclass(frozen=True, slots=True)
class Builtin:
    """A use of one of `builtins.BUILTINS`."""

    builtin: str
    arguments: tuple[Expression, ...]
    type: Type


@dataclass(frozen=True, slots=True)
class Logical:
    """`&&` or `||`, which evaluate `right` only if they must."""

    operator: str
    left: Expression
    right: Expression
    type: Type = BOOL


@dataclass(frozen=True, slots=True)
class Ternary:
    condition: Expression
    if_true: Expression
    if_false: Expression
    type: Type
    as_if: bool = False  # it is spelled `if c { a } else { b }`, where Swift allows that


@dataclass(frozen=True, slots=True)
class MakeTuple:
    elements: tuple[Expression, ...]
    type: TupleType


@dataclass(frozen=True, slots=True)
class MakeArray:
    elements: tuple[Expression, ...]
    type: ArrayType


@dataclass(frozen=True, slots=True)
class MakeOptional:
    """`nil` has no element, and any other has one."""

    elements: tuple[Expression, ...]
    type: OptionalType


@dataclass(frozen=True, slots=True)
class Coalesce:
    """`value ?? fallback`, which evaluates `fallback` only if it must."""

    value: Expression
    fallback: Expression
    type: Type


@dataclass(frozen=True, slots=True)
class Chain:
    """`value?.name`, for a stored field that is no Optional itself."""

    value: Expression
    name: str
    type: OptionalType


@dataclass(frozen=True, slots=True)
class Attempt:
    """`try! value` if it is forced, and else `try? value`. A plain `try` has no node: the printer adds it."""

    value: Expression
    forced: bool
    type: Type


@dataclass(frozen=True, slots=True)
class MakeStruct:
    """The memberwise initializer: one argument per field."""

    arguments: tuple[Expression, ...]
    type: StructType


@dataclass(frozen=True, slots=True)
class Call:
    """A call of the function, method or operator that has this key.

    There is one argument per parameter, so a method's receiver comes first, and the argument of an `inout`
    parameter is a place. There is one type argument per entry of the callee's `generics`.
    """

    function: str
    type_arguments: tuple[Type, ...]
    arguments: tuple[Expression, ...]
    type: Type


@dataclass(frozen=True, slots=True)
class RequirementCall:
    """A call of the protocol requirement that has this key, as `conforming` implements it.

    `conforming` is usually a type parameter, but may be any type that conforms.
    """

    requirement: str
    conforming: Type
    arguments: tuple[Expression, ...]
    type: Type


@dataclass(frozen=True, slots=True)
class ValueCall:
    callee: Expression
    arguments: tuple[Expression, ...]
    type: Type


@dataclass(frozen=True, slots=True)
class FunctionReference:
    """A free function without `inout` parameters, as a differentiable function value."""

    function: str
    type_arguments: tuple[Type, ...]
    type: FunctionType


@dataclass(frozen=True, slots=True)
class Closure:
    """It captures the constants (`let` variables and plain parameters) that its body names.

    One that is `nested` is a `func` inside a function: the value of a `let` that is only ever called. It may read
    and write any variable in scope, and its type need not be differentiable.
    """

    parameters: tuple[str, ...]
    body: Block
    type: FunctionType
    nested: bool = False


# A place is a mutable Variable, or a Member, Element or Subscript of a place.
Expression = (
    Literal
    | Variable
    | Member
    | Element
    | Subscript
    | Operation
    | Builtin
    | Logical
    | Ternary
    | MakeTuple
    | MakeArray
    | MakeOptional
    | Coalesce
    | Chain
    | Attempt
    | MakeStruct
    | Call
    | RequirementCall
    | ValueCall
    | FunctionReference
    | Closure
)


@dataclass(frozen=True, slots=True)
class Located:
    line: int = field(default=0, compare=False, repr=False, kw_only=True)  # 0: it was not read from text


@dataclass(frozen=True, slots=True)
class Declare(Located):
    """`let` or `var`. Without a value, every path assigns the whole variable before it is read."""

    name: str
    type: Type
    mutable: bool
    value: Expression | None


@dataclass(frozen=True, slots=True)
class Destructure(Located):
    """`let (a, _, c) = value`."""

    names: tuple[str | None, ...]
    mutable: bool
    value: Expression


@dataclass(frozen=True, slots=True)
class Assign(Located):
    """`place = value`, or `place += value` and its kin, with the primitive that combines the two."""

    place: Expression
    value: Expression
    primitive: str | None = None


@dataclass(frozen=True, slots=True)
class Append(Located):
    place: Expression
    value: Expression


@dataclass(frozen=True, slots=True)
class Evaluate(Located):
    """An expression run for its effects; `_ = value` unless it is Void."""

    value: Expression


class Switch(Enum):
    """A way to spell an `If`. A chain of those that compare one Int with literals makes one switch."""

    ON_VALUE = auto()
    ON_ENUM = auto()  # the Int is first turned into a case of the prelude's enum


@dataclass(frozen=True, slots=True)
class If(Located):
    """Where a statement `binds` a name, as `if let` does, its condition is an Optional."""

    condition: Expression
    then: Block
    otherwise: Block = ()
    binds: str | None = None
    switch: Switch | None = None


@dataclass(frozen=True, slots=True)
class Guard(Located):
    """`otherwise` never falls through."""

    condition: Expression
    otherwise: Block
    binds: str | None = None


@dataclass(frozen=True, slots=True)
class For(Located):
    """Over `start..<stop` or, if closed, `start...stop`, which trap if `stop < start`.

    With a step (never 0) it is over `stride(from:to:by:)` or `stride(from:through:by:)`, which do not trap.
    """

    variable: str | None
    start: Expression
    stop: Expression
    body: Block
    closed: bool = False
    step: int | None = None
    label: str | None = None


@dataclass(frozen=True, slots=True)
class While(Located):
    condition: Expression
    body: Block
    label: str | None = None
    binds: str | None = None


@dataclass(frozen=True, slots=True)
class Repeat(Located):
    """The condition does not see the body's variables."""

    body: Block
    condition: Expression
    label: str | None = None


@dataclass(frozen=True, slots=True)
class Break(Located):
    label: str | None = None


@dataclass(frozen=True, slots=True)
class Continue(Located):
    label: str | None = None


@dataclass(frozen=True, slots=True)
class Return(Located):
    value: Expression | None = None


@dataclass(frozen=True, slots=True)
class Throw(Located):
    """There is one error, and it carries nothing."""


@dataclass(frozen=True, slots=True)
class Do(Located):
    body: Block
    handler: Block


@dataclass(frozen=True, slots=True)
class Defer(Located):
    """The body runs when control leaves the enclosing block, and nothing leaves the body early."""

    body: Block


Statement = (
    Declare
    | Destructure
    | Assign
    | Append
    | Evaluate
    | If
    | Guard
    | For
    | While
    | Repeat
    | Break
    | Continue
    | Return
    | Throw
    | Do
    | Defer
)
Block = tuple[Statement, ...]
