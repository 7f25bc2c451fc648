"""Lowers what a for loop runs over to a range or a stride of Ints, and a way to get each element from those."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from oracles.language import syntax as s
from oracles.language.reading.expressions import ExpressionChecker
from oracles.language.reading.operands import settle
from oracles.language.reading.refusal import Node, RefusalError, unsupported
from oracles.language.spelling import print_type
from oracles.language.types import BOOL, INT, ArrayType, TupleType

_ZERO, _ONE = s.Literal(0, INT), s.Literal(1, INT)


@dataclass(frozen=True)
class Walk:
    """The fields of `syntax.For`. `element` is None where the elements are the Ints themselves."""

    start: s.Expression
    stop: s.Expression
    closed: bool = False
    step: int | None = None
    element: Callable[[s.Expression], s.Expression] | None = None

    def at(self, index: s.Expression) -> s.Expression:
        return self.element(index) if self.element else index


class SequenceChecker:
    """`setup` collects the declarations that must precede the loop."""

    def __init__(self, checker: ExpressionChecker) -> None:
        self.checker = checker
        self.setup: list[s.Statement] = []

    def walk(self, node: Node) -> Walk:
        match node.data, node.children:
            case "binary", [("..<" | "...") as sign, start, stop]:
                return Walk(self.checker.check(start, INT), self.checker.check(stop, INT), sign == "...")
            case "tuple", [_, Node(children=[None, inner])]:
                return self.walk(inner)
            case "member", [base, "indices"]:
                return replace(self._array(base), element=None)
            case "call", [Node(data="member", children=[base, "reversed"]), Node(children=[_])]:
                return self._reversed(self._ranged(self.walk(base)))
            case "call", [Node(data="member", children=[base, "enumerated"]), Node(children=[_])]:
                return self._enumerated(self._ranged(self.walk(base)))
            case "call", [Node(data="name", children=["stride", _]), listed]:
                return self._stride(listed)
            case "call", [
                Node(children=["withoutDerivative", _]),
                Node(children=[_, Node(children=["at", inner])]),
            ]:
                if inner.data == "binary" or inner.children[-1] == "indices":
                    walk = self.walk(inner)
                    if walk.element is None:
                        return walk
        return self._array(node)

    def _once(self, value: s.Expression, stem: str) -> s.Expression:
        """The value as it is before the loop."""
        if isinstance(value, s.Literal):
            return value
        variable = self.checker.scope.temporary(stem, value.type)
        self.setup.append(s.Declare(variable.name, variable.type, False, value))
        return variable

    def _array(self, node: Node) -> Walk:
        array = self.checker.check(node, None)
        if not isinstance(type_ := array.type, ArrayType):
            raise RefusalError(node, f"a for loop cannot run over {print_type(type_)}")
        items = self._once(array, "items")
        count = s.Operation("without_derivative", (s.Operation("count", (items,), INT),), INT)
        return Walk(_ZERO, count, element=lambda index: s.Subscript(items, index, type_.element))

    def _stride(self, listed: Node) -> Walk:
        arguments = self.checker.arguments(listed)
        labels = [argument.label for argument in arguments]
        if labels not in (["from", "to", "by"], ["from", "through", "by"]):
            raise RefusalError(listed, "expected stride(from:to:by:) or stride(from:through:by:)")
        if any(argument.operand.type != INT for argument in arguments):
            raise unsupported(listed, "strides over anything but Int")
        start, stop, step = (settle(argument.operand, INT, argument.where) for argument in arguments)
        closed = labels[1] == "through"
        if isinstance(step, s.Literal) and step.value != 0:
            return Walk(start, stop, closed, int(step.value))
        return self._counted(start, stop, step, closed)

    def _counted(self, start: s.Expression, stop: s.Expression, step: s.Expression, closed: bool) -> Walk:
        """A stride as a range of its trip numbers. A step of 0 traps in the division, as a stride does."""
        start, stop, step = self._once(start, "start"), self._once(stop, "stop"), self._once(step, "step")
        reach = _int("add", _int("sub", stop, start), step)
        if not closed:
            rises = s.Operation("gt", (step, _ZERO), BOOL)
            reach = _int("sub", reach, s.Ternary(rises, _ONE, s.Literal(-1, INT), INT))
        trips = _int("max", _int("div", reach, step), _ZERO)
        return Walk(_ZERO, trips, element=lambda trip: _int("add", start, _int("mul", trip, step)))

    def _ranged(self, walk: Walk) -> Walk:
        """The same elements, from a range whose bounds can be read again."""
        if walk.step is not None:
            walk = self._counted(walk.start, walk.stop, s.Literal(walk.step, INT), walk.closed)
        return replace(walk, start=self._once(walk.start, "start"), stop=self._once(walk.stop, "stop"))

    def _reversed(self, walk: Walk) -> Walk:
        last = walk.stop if walk.closed else _int("sub", walk.stop, _ONE)
        return replace(walk, element=lambda index: walk.at(_int("sub", last, _offset(walk, index))))

    def _enumerated(self, walk: Walk) -> Walk:
        def pair(index: s.Expression) -> s.Expression:
            element = walk.at(index)
            return s.MakeTuple(
                (_offset(walk, index), element), TupleType((INT, element.type), ("offset", "element"))
            )

        return replace(walk, element=pair)


def _int(primitive: str, *operands: s.Expression) -> s.Expression:
    return s.Operation(primitive, operands, INT)


def _offset(walk: Walk, index: s.Expression) -> s.Expression:
    return index if walk.start == _ZERO else _int("sub", index, walk.start)
