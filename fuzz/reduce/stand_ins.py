"""Simple values of any type, to put where something was cut out."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import cycle

from fuzz.reduce.drafts import DeadEndError
from fuzz.reduce.editing import all_nodes, fresh_names
from oracles.language import syntax as s
from oracles.language.program import Program
from oracles.language.types import (
    BOOL,
    INT,
    REALS,
    ArrayType,
    FunctionType,
    OptionalType,
    StructType,
    TrackedType,
    TupleType,
    Type,
    VectorType,
)

# They differ, so that a new point hides no mix-up of two inputs, and they fall on both sides of usual thresholds.
_REALS = (0.5, 1.25, -0.75, 0.25, 1.5, -1.25, 0.75)
_INTS = (2, 1, 3, 0)
# A longer stand-in would hardly be simpler than what it replaces.
_LONGEST_ARRAY = 8


class StandIns:
    """They are made of variables where that can be done, so that what depended on an input still does."""

    def __init__(self, draft: Program) -> None:
        self._draft = draft
        self._literals: dict[Type, Iterator[float]] = {
            **dict.fromkeys(REALS, cycle(_REALS)),
            INT: cycle(_INTS),
            BOOL: cycle((True, False)),
        }

    def make(self, type_: Type, variables: Sequence[s.Variable]) -> s.Expression:
        """Earlier variables are preferred."""
        if type_ not in (INT, BOOL) and (found := self._find(type_, variables)):
            return found
        match type_:
            case TrackedType(scalar):
                return s.Operation("track", (self.make(scalar, variables),), type_)
            case ArrayType(element):
                return s.MakeArray(self._several([element] * self._array_length, variables), type_)
            case VectorType(element):
                return s.Builtin("splat", (self.make(element, variables),), type_)
            case OptionalType(wrapped):
                return s.MakeOptional((self.make(wrapped, variables),), type_)
            case TupleType(elements):
                return s.MakeTuple(self._several(elements, variables), type_)
            case StructType():
                return s.MakeStruct(self._several(self._draft.field_types(type_), variables), type_)
            case FunctionType(parameters, result):
                own = [s.Variable(next(self._fresh), each) for each in parameters]
                return s.Closure(tuple(each.name for each in own), (s.Return(self.make(result, own)),), type_)
        if type_ not in self._literals:
            raise DeadEndError
        if type_ in REALS and (other := self._find(REALS[1 - REALS.index(type_)], variables)):
            return s.Operation("convert", (other,), type_)
        return s.Literal(next(self._literals[type_]), type_)

    def _several(self, types: Sequence[Type], variables: Sequence[s.Variable]) -> tuple[s.Expression, ...]:
        return tuple(self.make(each, variables) for each in types)

    def _find(self, type_: Type, variables: Sequence[s.Variable]) -> s.Expression | None:
        level: Sequence[s.Expression] = variables
        while level:
            if found := next((each for each in level if each.type == type_), None):
                return found
            level = [part for whole in {each.type: each for each in level}.values() for part in self.parts(whole)]
        return None

    def parts(self, whole: s.Expression) -> list[s.Expression]:
        """Those that can carry a derivative."""
        match type_ := whole.type:
            case TrackedType(scalar):
                return [s.Operation("untrack", (whole,), scalar)]
            case ArrayType(element) | VectorType(element):
                return [s.Subscript(whole, s.Literal(0, INT), element)]
            case TupleType(elements):
                return [s.Element(whole, position, each) for position, each in enumerate(elements)]
            case StructType(name):
                draft = self._draft
                fields = draft.struct_by_name[name].fields, draft.field_types(type_), draft.varying_fields(name)
                return [
                    s.Member(whole, field.name, each) for field, each, varies in zip(*fields, strict=True) if varies
                ]
        return []

    @cached_property
    def _fresh(self) -> Iterator[str]:
        return fresh_names(self._draft)

    @cached_property
    def _array_length(self) -> int:
        """Enough for the subscripts that the program is likely to use."""
        indices = [node.index for node in all_nodes(self._draft) if isinstance(node, s.Subscript)]
        reaches = (int(index.value) + 1 if isinstance(index, s.Literal) else 3 for index in indices)
        return min(max(reaches, default=1), _LONGEST_ARRAY)
