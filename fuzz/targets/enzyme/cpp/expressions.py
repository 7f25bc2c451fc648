"""Expressions in C++.

C++ leaves the order of operands open. Where one of them writes to a variable, they go into temporaries one by one,
in a statement expression.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import count

from fuzz.targets.enzyme.cpp.spelling import applied, identifier, spell_literal, spell_type
from oracles.language import syntax as s
from oracles.language.primitives import PRIMITIVES, Form
from oracles.language.program import Program
from oracles.language.types import BOOL, FLOAT, INT, VOID, StructType, Type, TypeParameter
from oracles.language.walk import children, inout_arguments

# Lower numbers bind tighter.
_ATOM, _PREFIX, _PRODUCT, _SUM, _COMPARISON, _LOGICAL, _CHOICE = range(7)
_INFIX_LEVELS = {"mul": _PRODUCT, "div": _PRODUCT, "rem": _PRODUCT, "add": _SUM, "sub": _SUM}
_FORMS = {"untrack": "{}.value()", "count": "{}.count", "is_empty": "({}.count == 0)"}
_HELPERS = {"abs": "magnitude", "min": "smaller", "max": "larger", "concatenate": "joined"}
_GENERIC_MATHS = {"sqrt": "root", "fma": "fused"}
_C_MATHS = {"minimum": "fmin", "maximum": "fmax"}

Spelled = tuple[str, int]  # the text, and how loosely it binds


class Expressions:
    """It serves one function."""

    def __init__(self, program: Program, names: Mapping[str, str]) -> None:
        self._program, self._names = program, names
        self._numbers = count(1)
        self._writing: dict[int, tuple[s.Expression, bool]] = {}  # by identity; the node is kept so that it holds

    def fresh(self, stem: str) -> str:
        return f"{stem}{next(self._numbers)}"

    def effect(self, node: s.Expression) -> str:
        """For a place where its result may be `void`."""
        return self._spell(node)[0]

    def value(self, node: s.Expression, loosest: int = _CHOICE) -> str:
        text, level = self._spell(node)
        if node.type == VOID and isinstance(node, s.Call | s.RequirementCall):
            return f"({text}, Tuple0{{}})"
        return f"({text})" if level > loosest else text

    def stopped(self, node: s.Expression) -> str:
        """Its value with no derivative."""
        is_constant = isinstance(node, s.Literal) or node.type in (INT, BOOL)
        return self.value(node) if is_constant else f"stop({self.value(node)})"

    def loses_derivative(self, place: s.Expression) -> bool:
        """Whether it is, or lies in, a field that is not part of its struct's tangent."""
        if not isinstance(place, s.Member | s.Element | s.Subscript):
            return False
        if isinstance(place, s.Member) and isinstance(owner := place.base.type, StructType):
            position = self._program.struct_by_name[owner.name].position(place.name)
            if not self._program.varying_fields(owner.name)[position]:
                return True
        return self.loses_derivative(place.base)

    def writes(self, node: s.Expression) -> bool:
        if id(node) not in self._writing:
            inner = (self.writes(each) for each in children(node) if isinstance(each, s.Expression))
            self._writing[id(node)] = node, bool(self._inouts(node)) or any(inner)
        return self._writing[id(node)][1]

    def in_order(
        self, operands: Sequence[s.Expression], places: Collection[int] = ()
    ) -> tuple[list[str], list[s.Expression]]:
        """The declarations to run first, and operands whose order then does not matter. Places stay places."""
        if len(operands) < 2 or not any(map(self.writes, operands)):
            return [], list(operands)
        declarations: list[str] = []

        def saved(node: s.Expression) -> s.Expression:
            variable = s.Variable(self.fresh("#"), node.type)
            declarations.append(f"{spell_type(node.type)} {self.value(variable)} = {self.value(node)};")
            return variable

        def located(place: s.Expression) -> s.Expression:
            if isinstance(place, s.Subscript):
                return replace(place, base=located(place.base), index=saved(place.index))
            return replace(place, base=located(place.base)) if isinstance(place, s.Member | s.Element) else place

        return declarations, [located(each) if at in places else saved(each) for at, each in enumerate(operands)]

    def _inouts(self, node: s.Expression) -> list[int]:
        return list(inout_arguments(node, self._program))

    def _spell(self, node: s.Expression) -> Spelled:
        match node:
            case s.Literal(value, type_):
                return spell_literal(value, type_), _PREFIX if str(value).startswith("-") else _ATOM
            case s.Variable(name):
                return (f"temporary{name[1:]}" if name.startswith("#") else identifier(name)), _ATOM
            case s.Member(base, name):
                return f"{self.value(base, _ATOM)}.{identifier(name)}", _ATOM
            case s.Element(base, position):
                return f"{self.value(base, _ATOM)}.e{position}", _ATOM
            case s.Subscript(base, index):
                return self._ordered(
                    node, (base, index), lambda a, i: (f"{self.value(a, _ATOM)}.at[{self.value(i)}]", _ATOM)
                )
            case s.Logical(operator, left, right):
                return f"{self.value(left, _COMPARISON)} {operator} {self.value(right, _COMPARISON)}", _LOGICAL
            case s.Ternary(condition, if_true, if_false):
                arms = f"{self.value(if_true, _LOGICAL)} : {self.value(if_false)}"
                return f"{self.value(condition, _LOGICAL)} ? {arms}", _CHOICE
            case s.MakeTuple(elements, type_):  # braces keep their order
                return f"{spell_type(type_)}{{{', '.join(map(self.value, elements))}}}", _ATOM
            case s.MakeStruct(arguments, type_):
                fields = zip(arguments, self._program.varying_fields(type_.name), strict=True)
                listed = ", ".join(self.value(each) if varies else self.stopped(each) for each, varies in fields)
                return f"{spell_type(type_)}{{{listed}}}", _ATOM
            case s.MakeArray(elements, type_):
                return self._call(node, applied("listed", [type_.element]), elements)
            case s.Operation(primitive, arguments, type_):
                return self._ordered(node, arguments, lambda *operands: self._operation(primitive, operands, type_))
            case s.Call(key, type_arguments, arguments):
                return self._call(node, applied(self._names[key], type_arguments), arguments)
            case s.RequirementCall(key, TypeParameter() as conforming, arguments):
                return self._call(node, self._names[key], arguments, f"{applied('Conforming', [conforming])}{{}}")
            case s.RequirementCall():
                return self._spell(resolved(node, self._program))
        raise AssertionError(f"the target does not declare {type(node).__name__}")

    def _ordered(
        self, node: s.Expression, operands: Sequence[s.Expression], spell: Callable[..., Spelled]
    ) -> Spelled:
        inouts = self._inouts(node)
        before, operands = self.in_order(operands, inouts)
        text, level = spell(*operands)
        constants = [operands[at] for at in inouts if self.loses_derivative(operands[at])]
        if after := [f"{self.value(each)} = {self.stopped(each)};" for each in constants]:
            result = "" if node.type == VOID else self.fresh("result")
            before += [f"auto {result} = {text};" if result else f"{text};", *after]
            text = result or "(void)0"
        return (f"({{ {' '.join(before)} {text}; }})", _ATOM) if before else (text, level)

    def _call(self, node: s.Expression, callee: str, arguments: Sequence[s.Expression], *first: str) -> Spelled:
        return self._ordered(
            node,
            arguments,
            lambda *operands: (f"{callee}({', '.join((*first, *map(self.value, operands)))})", _ATOM),
        )

    def _operation(self, name: str, operands: Sequence[s.Expression], type_: Type) -> Spelled:
        primitive, first = PRIMITIVES[name], operands[0]
        if name == "without_derivative":
            return self.stopped(first), _CHOICE
        if name in _FORMS:
            return _FORMS[name].format(self.value(first, _ATOM)), _ATOM
        if primitive.form is Form.PREFIX:
            return primitive.spelling + self.value(first, _ATOM), _PREFIX
        if primitive.form is Form.INFIX and name not in _HELPERS:
            level = _INFIX_LEVELS.get(name, _COMPARISON)
            left = self.value(first, min(level, _SUM))
            return f"{left} {primitive.spelling} {self.value(operands[1], level - 1)}", level
        listed = ", ".join(map(self.value, operands))
        if primitive.form is Form.INITIALIZER:
            return f"({spell_type(type_)})({listed})", _PREFIX
        if name in _HELPERS:
            call = f"{_HELPERS[name]}({listed})"
            return call if primitive.differentiable or type_ == INT else f"stop({call})", _ATOM
        if isinstance(type_, TypeParameter):
            return f"{_GENERIC_MATHS[name]}({listed})", _ATOM
        if name == "remainder" and type_ == FLOAT:  # Enzyme has no rule for `remainderf`, and both are exact
            return f"float(__builtin_remainder({listed}))", _ATOM
        return f"__builtin_{_C_MATHS.get(name, name)}{'f' * (type_ == FLOAT)}({listed})", _ATOM


def resolved(call: s.RequirementCall, program: Program) -> s.Expression:
    """As a direct call, for a conforming type that is no type parameter."""
    witness = program.witness(call.requirement, call.conforming)
    if witness.is_primitive:
        return s.Operation(witness.implementation, call.arguments, call.type)
    type_arguments = call.conforming.arguments if isinstance(call.conforming, StructType) else ()
    return s.Call(witness.implementation, type_arguments, call.arguments, call.type)
