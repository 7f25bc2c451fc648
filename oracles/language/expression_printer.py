"""Prints expressions so that Swift infers the types that the tree has.

`known` says that the surroundings fix an expression's type. Where they do not, and Swift would pick another
(a Float literal, an empty array, a closure), the expression is printed with its type.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from oracles.language import syntax as s
from oracles.language.builtins import BUILTINS, LANEWISE
from oracles.language.primitives import C_MATHS, PRIMITIVES, Form
from oracles.language.program import SUBSCRIPT, Accessor, Function, FunctionKind, Program, bind
from oracles.language.rules import same_head
from oracles.language.spelling import (
    INFIX_PRECEDENCE,
    Precedence,
    is_operator,
    labelled,
    print_effects,
    print_name,
    print_scalar,
    print_tuple,
    print_type,
)
from oracles.language.types import (
    BOOL,
    DOUBLE,
    INT,
    REALS,
    SELF,
    FunctionType,
    StructType,
    Throws,
    Type,
    parameters_in,
    substitute,
)
from oracles.language.walk import children, declared_names, descendants, throwing_calls

Printed = tuple[str, Precedence]


# Swift's type checker takes time exponential in the number of bare literals among operators. In a statement
# that has more than this, they are printed with their types.
_MAX_BARE_LITERALS = 6
# These do not give their result the type of their operands.
_FIXED_RESULT = frozenset(
    {"lt", "le", "gt", "ge", "eq", "ne", "convert", "track", "untrack", "count", "is_empty", "minimum", "maximum"}
    | {"unwrap", "has_value"}
)


def needs_context(expression: s.Expression) -> bool:
    """Whether Swift would infer another type, or none, for its plain spelling."""
    match expression:
        case s.Literal(_, type_):
            return type_ not in (DOUBLE, INT, BOOL)
        case s.Operation(primitive, arguments):
            return primitive not in _FIXED_RESULT and all(map(needs_context, reversed(arguments)))
        case s.Ternary(_, if_true, if_false, type_):
            combine = any if isinstance(type_, FunctionType) else all
            return combine(map(needs_context, (if_true, if_false)))
        case s.MakeTuple(elements):
            return any(map(needs_context, elements))
        case s.MakeArray(elements) | s.MakeOptional(elements):
            return all(map(needs_context, elements))
    return isinstance(expression, s.Closure | s.FunctionReference)


def _is_loose(expression: s.Expression) -> bool:
    """Whether literals alone make up a number, so that it would take whatever type its surroundings ask for."""
    match expression:
        case s.Operation(primitive, arguments):
            return primitive not in _FIXED_RESULT and all(map(_is_loose, reversed(arguments)))
        case s.Ternary(_, if_true, if_false):
            return _is_loose(if_true) and _is_loose(if_false)
    return isinstance(expression, s.Literal)


def _is_hard_to_check(expression: s.Expression) -> bool:
    operands = (
        operand
        for node in descendants(expression)
        if isinstance(node, s.Operation | s.Ternary)
        for operand in children(node)
    )
    return sum(type(operand) is s.Literal for operand in operands) > _MAX_BARE_LITERALS


class ExpressionPrinter:
    """Prints the expressions of one function."""

    def __init__(self, names: ProgramNames, function: Function, print_body: Callable[[s.Block], str]) -> None:
        self.names = names
        self.program = names.program
        self.print_body = print_body
        self.locals = {parameter.name for parameter in function.parameters}
        self.locals.update(name for node in descendants(function) for name in declared_names(node))
        self.members = names.members_of(function.owner)
        self.own_members = self.members - self.locals - names.free_functions
        self.owner = function.owner
        self.typed_literals = False

    def whole(self, expression: s.Expression, known: bool = True, at_least: Precedence = Precedence.TERNARY) -> str:
        """An expression that a statement holds."""
        outer, self.typed_literals = self.typed_literals, _is_hard_to_check(expression)
        if self.program.can_throw and any(throwing_calls(expression, self.program)):
            text = f"try {self.text(expression, known)}"
            text = f"({text})" if at_least > Precedence.TERNARY else text
        else:
            text = self.text(expression, known, at_least)
        self.typed_literals = outer
        return text

    def text(self, expression: s.Expression, known: bool, at_least: Precedence = Precedence.ASSIGNMENT) -> str:
        text, precedence = self._print(expression, known)
        return text if precedence >= at_least else f"({text})"

    def _print(self, expression: s.Expression, known: bool) -> Printed:
        match expression:
            case s.Variable(name):
                text = print_name(name)
            case s.Literal():
                return self._literal(expression, known)
            case s.Operation():
                return self._operation(expression, known)
            case s.Builtin():
                return self._builtin(expression)
            case s.Member(base, name):
                text = self._member(base, name)
            case s.Element(base, position):
                text = f"{self._base(base)}.{position}"
            case s.Subscript(base, index):
                text = f"{self._base(base)}[{self.text(index, True)}]"
            case s.Logical(operator, left, right):
                return self._infix(operator, (left, right), (True, True))
            case s.Ternary(condition, if_true, if_false, type_):
                first, second = self._alike((if_true, if_false), known)
                if isinstance(type_, FunctionType):
                    first = second = known
                test = self.text(condition, True, Precedence.DISJUNCTION)
                chosen = self.text(if_true, first, Precedence.DISJUNCTION)
                return f"{test} ? {chosen} : {self.text(if_false, second)}", Precedence.TERNARY
            case s.MakeTuple(elements, type_):
                text = print_tuple(type_, [self.text(each, known) for each in elements])
            case s.MakeArray((), type_) if not known:
                text = f"{print_type(type_)}()"
            case s.MakeArray(elements):
                text = f"[{', '.join(map(self.text, elements, self._alike(elements, known)))}]"
            case s.MakeOptional((), type_):
                text = "nil" if known else f"Optional<{print_type(type_.wrapped)}>.none"
            case s.MakeOptional((element,)):
                text = f"Optional.some({self.text(element, known)})"  # Swift cannot differentiate `Optional(a)`
            case s.Coalesce(value, fallback):
                tested = self.text(value, False, Precedence.CASTING)
                return f"{tested} ?? {self.text(fallback, True, Precedence.COALESCING)}", Precedence.COALESCING
            case s.Chain(value, name):
                # Anything that followed would be part of the chain.
                return f"{self._base(value)}?.{print_name(name)}", Precedence.PREFIX
            case s.Attempt(value, forced):
                return f"try{'!' if forced else '?'} {self.text(value, False)}", Precedence.TERNARY
            case s.MakeStruct():
                text = self._make_struct(expression)
            case s.Call(key, type_arguments):
                callee = self.program.function_by_key[key]
                return self._call(expression, callee, bind(callee.generics, type_arguments), known)
            case s.RequirementCall(key, conforming):
                return self._call(expression, self.program.requirement_by_key[key], {SELF.name: conforming}, known)
            case s.ValueCall(value, arguments):
                text = f"{self._base(value)}({', '.join(self.text(each, True) for each in arguments)})"
            case s.FunctionReference(key, _, type_):
                return self._cast(print_name(self.program.function_by_key[key].name), type_, known)
            case s.Closure(parameters, body, type_):
                head = f" {_closure_head(expression)} in" if parameters else ""
                return self._cast(f"{{{head}{self.print_body(body)}}}", type_, known)
        return text, Precedence.POSTFIX

    def _literal(self, literal: s.Literal, known: bool) -> Printed:
        text = print_scalar(literal.value, literal.type)
        if literal.type != BOOL and (self.typed_literals or (not known and needs_context(literal))):
            text = f"{print_type(literal.type)}({text})"
        return text, Precedence.PREFIX if text[0] == "-" else Precedence.POSTFIX

    def _cast(self, text: str, type_: Type, known: bool) -> Printed:
        return text if known else f"({text} as {print_type(type_)})", Precedence.POSTFIX

    def _base(self, base: s.Expression) -> str:
        return self.text(base, False, Precedence.POSTFIX)

    def _member(self, base: s.Expression, name: str) -> str:
        if isinstance(base, s.Variable) and base.name == "self" and name in self.own_members:
            return print_name(name)
        return f"{self._base(base)}.{print_name(name)}"

    def _alike(self, operands: Sequence[s.Expression], known: bool) -> list[bool]:
        """`known` for operands that share one type: it is enough that one of them shows it."""
        return [known or not all(map(needs_context, reversed(operands))), *[True] * (len(operands) - 1)]

    def _infix(self, sign: str, operands: Sequence[s.Expression], known: Sequence[bool]) -> Printed:
        precedence = INFIX_PRECEDENCE[sign]
        tighter = Precedence(precedence + 1)
        left = self.text(operands[0], known[0], tighter if precedence is Precedence.COMPARISON else precedence)
        return f"{left} {sign} {self.text(operands[1], known[1], tighter)}", precedence

    def _prefix(self, sign: str, operand: s.Expression, known: bool) -> Printed:
        text = self.text(operand, known, Precedence.POSTFIX)
        is_number = isinstance(operand, s.Literal) and text[0].isdigit()  # `-1.5` would be one literal
        return f"{sign}({text})" if is_number else sign + text, Precedence.PREFIX

    def _operation(self, operation: s.Operation, known: bool) -> Printed:
        primitive, arguments = PRIMITIVES[operation.primitive], operation.arguments
        spelling = primitive.spelling
        knowns = self._alike(arguments, known and primitive.name not in _FIXED_RESULT)
        match primitive.form:
            case Form.INFIX:
                return self._infix(spelling, arguments, knowns)
            case Form.PREFIX:
                return self._prefix(spelling, arguments[0], knowns[0])
            case Form.FUNCTION:
                text = f"{self._library_function(spelling)}({', '.join(map(self.text, arguments, knowns))})"
            case Form.STATIC:
                listed = ", ".join(self.text(each, True) for each in arguments)
                text = f"{print_type(operation.type)}.{spelling}({listed})"
            case Form.PROPERTY:
                text = f"{self._base(arguments[0])}.{spelling}"
            case Form.SUFFIX:
                text = f"{self._base(arguments[0])}{spelling}"
            case Form.NIL_TEST:
                return f"{self.text(arguments[0], False, Precedence.COALESCING)} {spelling}", Precedence.COMPARISON
            case Form.LABELLED_AT:
                text = f"{spelling}(at: {self.text(arguments[0], False)})"
            case Form.INITIALIZER:
                text = self._initializer(operation, arguments[0])
        return text, Precedence.POSTFIX

    def _builtin(self, use: s.Builtin) -> Printed:
        spelling = BUILTINS[use.builtin].spelling
        if use.builtin in LANEWISE:
            return self._infix(spelling, use.arguments, (True, True))
        if spelling.startswith("{0}"):
            operands = [self._base(use.arguments[0]), *(self.text(each, False) for each in use.arguments[1:])]
        else:
            operands = [self.text(each, True) for each in use.arguments]
        return spelling.format(*operands, type=print_type(use.type)), Precedence.POSTFIX

    def _library_function(self, name: str) -> str:
        hidden = name in self.locals or name in self.members or (self.owner in REALS and name == "round")
        return f"{'Glibc' if name in C_MATHS else 'Swift'}.{name}" if hidden else name

    def _initializer(self, operation: s.Operation, argument: s.Expression) -> str:
        name = print_type(operation.type)
        if operation.primitive == "track":
            return f"{name if needs_context(argument) else 'Tracked'}({self.text(argument, True)})"
        if _is_loose(argument) and not self.typed_literals:  # `Float(1.5)` would be a literal, not a conversion
            return f"{name}({self.text(argument, True, Precedence.RANGE)} as {print_type(argument.type)})"
        return f"{name}({self.text(argument, False)})"

    def _make_struct(self, made: s.MakeStruct) -> str:
        struct = self.program.struct_by_name[made.type.name]
        shown = _shown_parameters([field.type for field in struct.fields], made.arguments)
        inferred = all(generic.name in shown for generic in struct.generics)
        if same_head(self.owner, made.type):  # here the bare name means the struct with its own parameters
            inferred = self.owner == made.type
        arguments = [
            labelled(field.name, self.text(argument, True))
            for field, argument in zip(struct.fields, made.arguments, strict=True)
        ]
        return f"{print_name(struct.name) if inferred else print_type(made.type)}({', '.join(arguments)})"

    def _call(
        self, call: s.Call | s.RequirementCall, callee: Function, bindings: dict[str, Type], known: bool
    ) -> Printed:
        declared = [parameter.type for parameter in callee.parameters]
        shown = _shown_parameters(declared, call.arguments)
        is_sign = is_operator(callee.name)
        if callee.owner is not None and not is_sign:
            shown |= parameters_in(callee.owner)
        overloaded = is_sign or self.names.is_overloaded(callee)
        knowns = [not overloaded and parameters_in(type_) <= shown for type_ in declared]
        if is_sign and len(declared) == 1:
            return self._prefix(callee.name, call.arguments[0], knowns[0])
        if is_sign:
            return self._infix(callee.name, call.arguments, knowns)

        arguments = list(zip(callee.parameters, call.arguments, knowns, strict=True))
        if callee.accessor:
            return self._access(callee, call.arguments)
        head = print_name(callee.name)
        if callee.kind is FunctionKind.METHOD:
            head = self._member(arguments.pop(0)[1], callee.name)
        elif callee.owner is not None:
            head = f"{print_type(substitute(callee.owner, bindings))}.{head}"
        listed = ", ".join(
            labelled(parameter.label, "&" * parameter.inout + self.text(argument, is_known))
            for parameter, argument, is_known in arguments
        )
        only_in_result = parameters_in(callee.result).difference(shown, *map(parameters_in, declared))
        is_plain = not only_in_result and not (overloaded and self.names.differs_only_in_result(callee))
        return self._cast(f"{head}({listed})", call.type, is_plain)

    def _access(self, accessor: Function, arguments: Sequence[s.Expression]) -> Printed:
        receiver, *others = arguments
        new = others.pop() if accessor.accessor is Accessor.SET else None
        labels = (each.label for each in accessor.parameters[1:])
        indices = ", ".join(map(labelled, labels, (self.text(each, True) for each in others)))
        place = self._base(receiver) + (
            f"[{indices}]" if accessor.name == SUBSCRIPT else f".{print_name(accessor.name)}"
        )
        return (f"{place} = {self.text(new, True)}", Precedence.ASSIGNMENT) if new else (place, Precedence.POSTFIX)


def _closure_head(closure: s.Closure) -> str:
    """Swift infers no typed error for a closure."""
    names, type_ = list(map(print_name, closure.parameters)), closure.type
    if not type_.throws or type_.error is Throws.ANY:
        return ", ".join(names)
    typed = ", ".join(f"{name}: {print_type(each)}" for name, each in zip(names, type_.parameters, strict=True))
    return f"({typed}){print_effects(Throws.TYPED)} -> {print_type(type_.result)}"


def _shown_parameters(declared: Sequence[Type], arguments: Sequence[s.Expression]) -> set[str]:
    """The type parameters that Swift can infer from the arguments as they are plainly spelled."""
    return {
        name
        for type_, argument in zip(declared, arguments, strict=True)
        for name in parameters_in(type_)
        if not needs_context(argument)
    }


class ProgramNames:
    """Which of a program's names could be taken for one another."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.free_functions = {function.name for function in program.functions if function.owner is None}
        self._signatures = Counter(map(_full_name, program.functions))
        self._typed_signatures = Counter(map(_typed_name, program.functions))
        self._members: dict[Type | None, set[str]] = {}
        for function in program.functions:
            if function.owner is not None:
                self._members.setdefault(function.owner, set()).add(function.name)

    def is_overloaded(self, function: Function) -> bool:
        return self._signatures[_full_name(function)] > 1

    def differs_only_in_result(self, function: Function) -> bool:
        return self._typed_signatures[_typed_name(function)] > 1

    def members_of(self, owner: Type | None) -> set[str]:
        fields = self.program.struct_by_name[owner.name].fields if isinstance(owner, StructType) else ()
        return {field.name for field in fields} | self._members.get(owner, set())


def _full_name(function: Function) -> tuple[object, ...]:
    return function.owner, function.name, *(parameter.label for parameter in function.parameters)


def _typed_name(function: Function) -> tuple[object, ...]:
    return *_full_name(function), *(parameter.type for parameter in function.parameters)
