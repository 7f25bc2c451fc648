"""Type-checks expressions."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import zip_longest

from lark import Token

from oracles.language import syntax as s
from oracles.language.prelude import ANY_SCALE
from oracles.language.program import SUBSCRIPT, Accessor, FunctionKind, Parameter
from oracles.language.reading.builtins import on_existential
from oracles.language.reading.library import FUNCTIONS, MODULES
from oracles.language.reading.names import Names
from oracles.language.reading.operands import Loose, Operand, combine, common_type, fixed_type, mismatch, settle
from oracles.language.reading.overloads import Argument, Callee, resolve_call
from oracles.language.reading.refusal import Node, RefusalError, Where, unsupported
from oracles.language.reading.typenames import tuple_type
from oracles.language.spelling import print_type
from oracles.language.types import (
    BOOL,
    DOUBLE,
    INT,
    ArrayType,
    FunctionType,
    OptionalType,
    ScalarType,
    StructType,
    TupleType,
    Type,
    TypeParameter,
    VectorType,
)


class ExpressionChecker(Names):
    @abstractmethod
    def closure(self, node: Node) -> Operand: ...

    def check(self, node: Node, expected: Type | None) -> s.Expression:
        return settle(self.infer(node), expected, node)

    def condition(self, conditions: Node) -> s.Expression:
        for each in conditions.children:
            if each.data == "unwrapping":
                raise unsupported(each, "bindings among other conditions, or in an `if` that gives a value,")
        return reduce(
            lambda left, right: s.Logical("&&", left, right),
            [self.check(each, BOOL) for each in conditions.children],
        )

    def infer(self, node: Node) -> Operand:
        match node.data, node.children:
            case "name", [name, _]:
                return self.value_named(name)
            case "literal", [token]:
                return self.library.literal(token)
            case "unary", ["-", operand] if operand.data == "literal" and operand.children[0].type == "NUMBER":
                return self.library.literal(operand.children[0], negated=True)
            case "binary", ["==" | "!=" as sign, left, right] if _is_nil(left) or _is_nil(right):
                test = settle(
                    self.library.operation("has_value", [self.infer(right if _is_nil(left) else left)], sign),
                    None,
                    sign,
                )
                return test if sign == "!=" else s.Operation("not", (test,), BOOL)
            case "forced", [base, sign]:
                return self.library.operation("unwrap", [self.infer(base)], sign)
            case "member", [Node(data="chained", children=[base, _]), name]:
                return self._chain(self.check(base, None), name)
            case "chained", [_, sign]:
                raise unsupported(sign, "optional chains to anything but one stored field")
            case "attempt", [_, sign, attempted]:
                value = self.check(attempted, None)
                return s.Attempt(value, sign == "!", value.type if sign == "!" else OptionalType(value.type))
            case "binary" | "unary", [sign, *nodes]:
                operands = [self.infer(each) for each in nodes]
                return self.operator(sign, operands, lambda: self.library.operator(sign, operands))
            case "ternary", [_, condition, if_true, if_false]:
                return self._choice(self.check(condition, BOOL), if_true, if_false)
            case "if", [keyword, conditions, then, _, otherwise]:
                return self._choice(
                    self.condition(conditions), _only(then), _only(otherwise or keyword), as_if=True
                )
            case "cast", [_, operand, type_]:
                return self.check(operand, self.declarations.types.resolve(type_, self.place))
            case "tuple", [_, only] if only.children[0] is None:
                return self.infer(only.children[1])
            case "tuple", [_, *elements]:
                return self._tuple(node, elements)
            case "array", [_, *elements]:
                return self._array(node, elements)
            case "implicit", [name]:
                return Loose(DOUBLE if name == "pi" else None, lambda type_: self.static_value(type_, name))
            case "member", [base, name]:
                if type_ := self.type_named(base):
                    return self.static_value(type_, name)
                value = self.check(base, None)
                own = self.stored_member(value, name.value) or self.access(value, name, Accessor.GET)
                return own or self.library.property(value, name)
            case "subscript", [base, indices]:
                return self._subscript(self.check(base, None), indices)
            case "call", [
                Node(data="member", children=[Node(data="call", children=[maker, given]), "times"]),
                listed,
            ] if maker.children[0] == ANY_SCALE and not self.free_functions(ANY_SCALE):
                return on_existential(self.arguments(given), self.arguments(listed), node)
            case "call", [callee, listed]:
                return self._call(callee, self.arguments(listed))
            case "trailing", [callee, closure]:
                callee, listed = callee.children if callee.data == "call" else (callee, None)
                trailing = Argument(self.closure(closure), closure, inout=False, is_trailing=True)
                return self._call(callee, [*(self.arguments(listed) if listed else ()), trailing])
        return self.closure(node)

    def arguments(self, listed: Node) -> list[Argument]:
        arguments = []
        for each in listed.children[1:]:
            label, node = each.children
            inout = node.data == "unary" and node.children[0] == "&"
            operand = self.infer(node.children[1] if inout else node)
            arguments.append(Argument(operand, node, label.value if label else None, inout))
        return arguments

    def operator(self, sign: Token, operands: Sequence[Operand], built_in: Callable[[], Operand]) -> Operand:
        if sign == "??" or all(isinstance(operand.type, ScalarType) for operand in operands):
            return built_in()
        arguments = [Argument(operand, sign) for operand in operands]
        return self._own_or_built_in(self.operator_callees(sign.value, operands), arguments, built_in, sign)

    def _own_or_built_in(
        self, callees: Sequence[Callee], arguments: Sequence[Argument], built_in: Callable[[], Operand], name: Token
    ) -> Operand:
        """A call that may mean one of the program's functions, or one of the library's."""
        if not callees:
            return built_in()
        try:
            own = resolve_call(callees, arguments, self.rules, name)
            call = settle(own, None, name)
        except RefusalError:
            return built_in()
        try:
            rival = settle(built_in(), None, name)
        except RefusalError:
            return own
        bends_literal = isinstance(rival.type, ScalarType) and rival.type != call.type
        if isinstance(call, s.Call) and (call.type_arguments or bends_literal):
            raise RefusalError(name, f"this could mean the library's '{name}' too; give yours another name")
        return own

    def _choice(self, condition: s.Expression, *arms: Node, as_if: bool = False) -> Operand:
        first, second = operands = [self.infer(arm) for arm in arms]

        def build(type_: Type) -> s.Expression:
            return s.Ternary(condition, settle(first, type_, arms[0]), settle(second, type_, arms[1]), type_, as_if)

        if any(map(_is_nil, arms)) and (shown := common_type(operands)) and not isinstance(shown, OptionalType):
            return build(OptionalType(shown)) if fixed_type(operands) else Loose(OptionalType(shown), build)
        return combine(operands, build)

    def _chain(self, value: s.Expression, name: Token) -> s.Expression:
        wrapped = value.type.wrapped if isinstance(value.type, OptionalType) else None
        field = self.stored_member(s.Variable("", wrapped), name.value) if wrapped else None
        if not isinstance(field, s.Member):
            raise unsupported(name, "optional chains to anything but one stored field")
        return s.Chain(value, field.name, OptionalType(field.type))

    def _tuple(self, node: Node, elements: Sequence[Node]) -> Operand:
        labels, operands = (
            [each.children[0] for each in elements],
            [self.infer(each.children[1]) for each in elements],
        )

        def build(expected: Type) -> s.Expression:
            if not isinstance(expected, TupleType) or len(expected.elements) != len(operands):
                raise mismatch(node, expected, f"a tuple of {len(operands)}")
            parts = tuple(map(settle, operands, expected.elements, elements))
            return s.MakeTuple(parts, tuple_type(expected.elements, labels))

        types = [operand.type for operand in operands if operand.type is not None]
        default = tuple_type(types, labels) if len(types) == len(operands) else None
        is_loose = any(isinstance(operand, Loose) for operand in operands)
        return build(default) if default and not is_loose else Loose(default, build)

    def _array(self, node: Node, elements: Sequence[Node]) -> Operand:
        if any(each.children[0] for each in elements):
            raise unsupported(node, "dictionaries")
        operands = [self.infer(each.children[1]) for each in elements]

        def build(expected: Type) -> s.Expression:
            if not isinstance(expected, ArrayType):
                raise mismatch(node, expected, "an array")
            return s.MakeArray(tuple(map(settle, operands, [expected.element] * len(operands), elements)), expected)

        element = common_type(operands)
        if (
            element
            and not isinstance(element, OptionalType)
            and any(_is_nil(each.children[1]) for each in elements)
        ):
            return Loose(ArrayType(OptionalType(element)), build)
        default = ArrayType(element) if element else None
        return build(default) if default and fixed_type(operands) else Loose(default, build)

    def _subscript(self, base: s.Expression, indices: Node) -> Operand:
        name = indices.children[0].update(value=SUBSCRIPT)
        if isinstance(base.type, StructType) and (
            got := self.access(base, name, Accessor.GET, self.arguments(indices))
        ):
            return got
        match base.type, indices.children[1:]:
            case ArrayType(element) | VectorType(element), [index] if index.children[0] is None:
                return s.Subscript(base, self.check(index.children[1], INT), element)
        raise RefusalError(indices, f"this subscript of {print_type(base.type)} is not supported")

    def type_named(self, node: Node) -> Type | None:
        """The type, if an expression is the name of one, such as `Double` or `[Double]`."""
        match node.data, node.children:
            case "name", [name, arguments]:
                if not self.scope.find(name.value) and self.declarations.types.is_type(name.value, self.place):
                    return self.declarations.types.named(name, arguments, self.place)
            case "array", [_, only] if element := self.type_named(only.children[1]):
                return ArrayType(element)
            case "tuple", [_, *elements] if len(elements) > 1:
                types = [type_ for each in elements if (type_ := self.type_named(each.children[1]))]
                if len(types) == len(elements):
                    return tuple_type(types, [each.children[0] for each in elements])
        return None

    def _call(self, callee: Node, arguments: list[Argument]) -> Operand:
        if type_ := self.type_named(callee):
            return self._initialize(type_, arguments, callee)
        match callee.data, callee.children:
            case "name", [name, _] if not self.stored_value(name.value):
                return self._call_by_name(name, arguments)
            case "implicit", [name]:
                return Loose(None, lambda type_: settle(self._call_static(type_, name, arguments), type_, name))
            case "member", [base, name]:
                if base.data == "name" and base.children[0] in MODULES:
                    return self.library.function(name, arguments)
                if type_ := self.type_named(base):
                    return self._call_static(type_, name, arguments)
                return self._call_member(self.infer(base), name, arguments)
        return self._call_value(self.check(callee, None), arguments, callee)

    def _initialize(self, type_: Type, arguments: list[Argument], where: Where) -> Operand:
        if isinstance(type_, StructType):
            return resolve_call([self.memberwise_initializer(type_)], arguments, self.rules, where)
        return self.library.initializer(type_, arguments, where)

    def _call_by_name(self, name: Token, arguments: list[Argument]) -> Operand:
        owner, receiver = self.place.owner, self.scope.find("self")
        is_library_member = isinstance(owner, ScalarType) and name in ("squareRoot", "addingProduct")
        if owner is not None and (is_library_member or self.declarations.members(owner, name.value)):
            return (
                self._call_member(receiver, name, arguments)
                if receiver
                else self._call_static(owner, name, arguments)
            )
        callees = [self.callee(each) for each in self.free_functions(name.value)]
        if callees and name.value not in FUNCTIONS:
            return resolve_call(callees, arguments, self.rules, name)
        return self._own_or_built_in(callees, arguments, lambda: self.library.function(name, arguments), name)

    def _call_static(self, type_: Type, name: Token, arguments: list[Argument]) -> Operand:
        if name == "init":
            return self._initialize(type_, arguments, name)
        if callees := self.member_callees(type_, name.value, FunctionKind.STATIC):
            return resolve_call(callees, arguments, self.rules, name)
        return self.library.static_method(type_, name, arguments)

    def _call_member(self, base: Operand, name: Token, arguments: list[Argument]) -> Operand:
        if base.type is not None and (callees := self.member_callees(base.type, name.value, FunctionKind.METHOD)):
            return resolve_call(callees, [Argument(settle(base, None, name), name), *arguments], self.rules, name)
        if not isinstance(base, Loose) and (field := self.stored_member(base, name.value)):
            return self._call_value(field, arguments, name)
        return self.library.method(base, name, arguments)

    def _call_value(self, value: s.Expression, arguments: list[Argument], where: Where) -> Operand:
        if not isinstance(value.type, FunctionType):
            raise RefusalError(where, f"{print_type(value.type)} is not a function")
        own = {generic.name: TypeParameter(generic.name) for generic in self.place.generics}
        labels = self.labels.get(value.name, ()) if isinstance(value, s.Variable) else ()
        callee = Callee(
            [Parameter("", *each) for each in zip_longest(value.type.parameters, labels)],
            value.type.result,
            (),
            lambda _, values, result: s.ValueCall(value, values, result),
            known=own,
        )
        return resolve_call([callee], arguments, self.rules, where)


def _is_nil(node: Node) -> bool:
    return node.data == "literal" and node.children[0].type == "NIL"


def _only(arm: Node | Token) -> Node:
    """The one expression that an arm of an `if` expression consists of."""
    match arm:
        case Node(data="if"):
            return arm
        case Node(children=[_, Node(data="if") as only] | [_, Node(data="evaluate", children=[Node() as only])]):
            return only
    raise RefusalError(arm, "an `if` that gives a value needs an `else`, and one expression in each arm")
