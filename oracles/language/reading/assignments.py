"""Type-checks the statements that bind or change a variable."""

from __future__ import annotations

from collections.abc import Iterator

from lark import Token

from oracles.language import syntax as s
from oracles.language.program import SUBSCRIPT, Accessor
from oracles.language.reading.expressions import ExpressionChecker
from oracles.language.reading.library import operator_primitive
from oracles.language.reading.operands import Operand, settle
from oracles.language.reading.overloads import Argument
from oracles.language.reading.refusal import Node, RefusalError, Where, unsupported
from oracles.language.spelling import INFIX_PRECEDENCE, Precedence, print_type
from oracles.language.types import (
    BOOL,
    ArrayType,
    StructType,
    TupleType,
    Type,
)
from oracles.language.walk import descendants

Statements = Iterator[s.Statement]


class AssignmentChecker(ExpressionChecker):
    def _bind(self, pattern: Where, type_: Type | None, value: s.Expression | None, mutable: bool) -> Statements:
        type_ = type_ or (value.type if value else None)
        if type_ is None or (value is None and isinstance(pattern, Node)):
            raise RefusalError(pattern, "this declaration needs a value")
        if isinstance(pattern, Token):
            if pattern == "_" and value is not None:
                yield s.Evaluate(value)
            else:
                yield s.Declare(self.scope.declare(pattern, type_).name, type_, mutable, value)
        elif len(pattern.children) == 2:
            yield from self._bind(pattern.children[1], type_, value, mutable)
        elif value is not None:
            parts = pattern.children[1:]
            variables = list(map(self._part, parts, _elements(type_, len(parts), pattern)))
            yield s.Destructure(tuple(each.name if each else None for each in variables), mutable, value)
            for part, variable in zip(parts, variables, strict=True):
                if isinstance(part, Node):
                    yield from self._bind(part, None, variable, mutable)

    def _part(self, pattern: Where, type_: Type) -> s.Variable | None:
        if isinstance(pattern, Node):
            return self.scope.temporary("part", type_)
        return None if pattern == "_" else self.scope.declare(pattern, type_)

    def _assign(self, target: Node, source: Node) -> Statements:
        if _is_wildcard(target):
            yield s.Evaluate(self.check(source, None))
        elif target.data == "tuple" and len(target.children) > 2:
            yield from self._assign_parts(target, source)
        elif setting := self._setting(target, source):
            yield s.Evaluate(settle(setting, None, target))
        else:
            place = self.check(target, None)
            yield s.Assign(place, self.check(source, place.type))

    def _setting(self, target: Node, source: Node) -> Operand | None:
        """The call of a setter, if the target has one."""
        base: s.Expression | None
        match target.data, target.children:
            case "member", [whole, name] if not self.type_named(whole):
                base, listed = self.check(whole, None), None
            case "subscript", [whole, listed]:
                base, name = self.check(whole, None), listed.children[0].update(value=SUBSCRIPT)
            case "name", [name, _] if not self.scope.find(name.value):
                base, listed = self.scope.find("self"), None
            case _:
                return None
        if not (base and isinstance(base.type, StructType) and self.declarations.members(base.type, name.value)):
            return None
        indices: list[Argument] = self.arguments(listed) if listed else []
        return self.access(base, name, Accessor.SET, [*indices, Argument(self.infer(source), source)])

    def _assign_parts(self, target: Node, source: Node) -> Statements:
        """`(a, b) = (b, a + b)`."""
        parts = [each.children for each in target.children[1:]]
        places = [None if _is_wildcard(part) else self.check(part, None) for _, part in parts]
        if any(label for label, _ in parts) or any(
            isinstance(node, s.Subscript) for place in places if place for node in descendants(place)
        ):
            raise unsupported(target, "labels and subscripts on the left of a tuple assignment")
        types = tuple(place.type for place in places if place)
        value = self.check(source, TupleType(types) if len(types) == len(places) else None)
        news = [self.scope.temporary("new", element) for element in _elements(value.type, len(places), target)]
        names = tuple(new.name if place else None for place, new in zip(places, news, strict=True))
        yield s.Destructure(names, False, value)
        yield from (s.Assign(place, new) for place, new in zip(places, news, strict=True) if place)

    def _effect(self, node: Node) -> s.Statement:
        match node.data, node.children:
            case "binary", [sign, target, source] if INFIX_PRECEDENCE[sign.value] is Precedence.ASSIGNMENT:
                return self._compound(sign, self.check(target, None), self.infer(source), source)
            case "call", [Node(data="member", children=[base, "append" | "toggle" as name]), listed]:
                if not self.type_named(base) and (change := self._mutation(self.check(base, None), name, listed)):
                    return change
        return s.Evaluate(self.check(node, None))

    def _mutation(self, place: s.Expression, method: Token, listed: Node) -> s.Statement | None:
        """A call of one of the library's mutating methods."""
        match place.type, method, [each.children for each in listed.children[1:]]:
            case ArrayType(element), "append", [[None, value]]:
                return s.Append(place, self.check(value, element))
            case ArrayType(), "append", [["contentsOf", value]]:
                return s.Assign(place, self.check(value, place.type), "concatenate")
            case _, "toggle", [] if place.type == BOOL and isinstance(place, s.Variable):
                return s.Assign(place, s.Operation("not", (place,), BOOL))
        return None

    def _compound(self, sign: Token, place: s.Expression, operand: Operand, where: Where) -> s.Statement:
        primitive = operator_primitive(sign[:-1], 2, place.type)

        def built_in() -> s.Expression:
            if primitive is None or self.rules.result_of(primitive, place.type) is None:
                raise RefusalError(sign, f"'{sign}' on {print_type(place.type)} is not supported")
            return s.Operation(primitive, (place, settle(operand, place.type, where)), place.type)

        if isinstance(place, s.Call):
            raise unsupported(sign, "compound assignments to what a call or a getter gives", "write `a = a + b`")
        meaning = settle(self.operator(sign, (place, operand), built_in), None, sign)
        if isinstance(meaning, s.Operation):
            return s.Assign(place, meaning.arguments[1], meaning.primitive)
        return s.Evaluate(meaning)


def _is_wildcard(node: Node) -> bool:
    return node.data == "name" and node.children[0] == "_"


def _elements(type_: Type, length: int, where: Where) -> tuple[Type, ...]:
    if not isinstance(type_, TupleType) or len(type_.elements) != length:
        raise RefusalError(where, f"{print_type(type_)} is not a tuple of {length}")
    return type_.elements
