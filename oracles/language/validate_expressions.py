"""The part of validation that concerns types, places and expressions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from oracles.language import syntax as s
from oracles.language.builtins import BUILTINS
from oracles.language.primitives import PRIMITIVES
from oracles.language.program import Access, Function, Generic, Program, bind
from oracles.language.rules import NUMBERS, Rules
from oracles.language.spelling import print_type
from oracles.language.types import (
    BOOL,
    ERROR_NAME,
    INT,
    REALS,
    SELF,
    VECTOR_WIDTHS,
    ArrayType,
    FunctionType,
    OptionalType,
    StructType,
    Throws,
    TrackedType,
    TupleType,
    Type,
    TypeParameter,
    VectorType,
    component_types,
    substitute,
)
from oracles.language.walk import base_of, descendants, inout_arguments, root_of


class InvalidProgramError(Exception):
    """`culprit` is the innermost statement or declaration at fault, where there is one."""

    def __init__(self, message: str, culprit: object = None) -> None:
        super().__init__(message)
        self.culprit = culprit


def require(condition: bool, message: str, culprit: object = None) -> None:
    if not condition:
        raise InvalidProgramError(message, culprit)


def require_type(found: Type, expected: Type) -> None:
    if found is not expected and found != expected:
        raise InvalidProgramError(f"expected {print_type(expected)}, found {print_type(found)}")


@dataclass(slots=True)
class Binding:
    type: Type
    mutable: bool
    closure_depth: int
    loop_depth: int
    is_nested_function: bool = False


class TypeValidator:
    def __init__(self, program: Program, generics: Sequence[Generic]) -> None:
        self.program = program
        self.generics = generics
        self.rules = Rules(program, generics)

    def check_type(self, type_: Type) -> None:
        # Inner types come first, since the outer ones' checks rely on them.
        for part in reversed(list(component_types(type_))):
            match part:
                case TypeParameter(name):
                    require(name in self.rules.generics, f"unknown type '{name}'")
                case TrackedType(scalar):
                    require(scalar in REALS, "Tracked holds a Float or a Double")
                case VectorType(element, width):
                    require(element in REALS and width in VECTOR_WIDTHS, "such vectors are not supported")
                case OptionalType(wrapped):
                    is_plain = not isinstance(wrapped, OptionalType | FunctionType)
                    require(is_plain, "Optionals of Optionals and of functions are not supported")
                    is_varying = isinstance(wrapped, TupleType) and self.program.is_differentiable(
                        wrapped, self.generics
                    )
                    require(not is_varying, "Optionals of tuples with derivatives are not supported")
                case TupleType(elements):
                    require(len(elements) != 1, "a tuple cannot have one element")
                case StructType(name, arguments):
                    require(name in self.program.struct_by_name, f"unknown type '{name}'")
                    self._check_type_arguments(self.program.struct_by_name[name].generics, arguments)
                case FunctionType(parameters, result):
                    varying = [each for each in (result, *parameters) if each not in (INT, BOOL)]
                    require(
                        len(varying) > 1
                        and result not in (INT, BOOL)
                        and all(self._may_vary(each, part) for each in varying),
                        "function values that are not differentiable are not supported",
                    )
                    has_error = self.program.can_throw and self.program.error_name == ERROR_NAME
                    require(has_error or not part.throws, "function values that throw are not supported here")

    def _may_vary(self, type_: Type, function: FunctionType) -> bool:
        is_unbounded = function.plain and isinstance(type_, TypeParameter)  # until its callers give it a bound
        return is_unbounded or self.program.is_differentiable(type_, self.generics)

    def _check_type_arguments(self, generics: Sequence[Generic], arguments: Sequence[Type]) -> None:
        require(len(generics) == len(arguments), "wrong number of type arguments")
        for generic, argument in zip(generics, arguments, strict=True):
            if unmet := self.rules.unmet_bound(generic, argument):
                raise InvalidProgramError(f"{print_type(argument)} must {unmet}")


class ExpressionValidator(TypeValidator, ABC):
    def __init__(self, program: Program, generics: Sequence[Generic]) -> None:
        super().__init__(program, generics)
        self.scope: dict[str, Binding] = {}
        self.unset: frozenset[str] = frozenset()  # variables that some path has not assigned
        self.closure_depth = 0
        self.may_throw: Throws | None = None  # what may be thrown here

    def check(self, expression: s.Expression, expected: Type) -> None:
        require_type(self.type_of(expression), expected)

    def type_of(self, expression: s.Expression) -> Type:
        """Check an expression, and give its type."""
        derived = self._derive(expression)
        require_type(derived, expression.type)
        return derived

    def _derive(self, expression: s.Expression) -> Type:
        match expression:
            case s.Variable(name):
                if name in self.unset:
                    raise InvalidProgramError(f"'{name}' is used before it has a value")
                require(not self.binding(name).is_nested_function, "nested functions as values are not supported")
                return self.binding(name).type
            case s.Operation(primitive, arguments, type_):
                return self._operation(primitive, arguments, type_)
            case s.Builtin(name, arguments, type_):
                self.check_type(type_)
                result = BUILTINS[name].result([self.type_of(each) for each in arguments], type_)
                if result is None:
                    raise InvalidProgramError(f"{BUILTINS[name].noun} is not supported on these types")
                return result
            case s.Literal(value, type_):
                if isinstance(type_, TypeParameter):
                    self.check_type(type_)
                require(self.rules.holds_literal(type_, value), "a literal does not fit its type")
            case s.Member() | s.Element() | s.Subscript():
                return self._projection(expression, self.type_of(expression.base))
            case s.Logical(operator, left, right):
                require(operator in ("&&", "||"), "unknown logical operator")
                self._check_all((left, right), (BOOL, BOOL))
                return BOOL
            case s.Ternary(condition, if_true, if_false, type_):
                self._check_all((condition, if_true, if_false), (BOOL, type_, type_))
            case s.MakeTuple(elements):
                require(len(elements) != 1, "a tuple cannot have one element")
                return TupleType(tuple([self.type_of(each) for each in elements]))
            case s.MakeArray(elements, type_):
                require(isinstance(type_, ArrayType), "an array literal must be an array")
                if not elements:
                    self.check_type(type_)
                self._check_all(elements, [type_.element] * len(elements))
            case s.MakeOptional(elements, type_):
                require(isinstance(type_, OptionalType) and len(elements) < 2, "this must be an Optional")
                self._check_all(elements, [type_.wrapped] * len(elements))
                self.check_type(type_)
            case s.Coalesce(value, fallback, type_):
                self._check_all((value, fallback), (OptionalType(type_), type_))
            case s.Chain(value, name, type_):
                wrapped = self.wrapped_by(value)
                self.check_type(type_)
                return OptionalType(self._projection(s.Member(value, name, wrapped), wrapped))
            case s.Attempt(value, forced, type_):
                outer, self.may_throw = self.may_throw, Throws.ANY
                attempted = self.type_of(value)
                self.may_throw = outer
                self.check_type(type_)
                return attempted if forced else OptionalType(attempted)
            case s.MakeStruct(arguments, type_):
                require(isinstance(type_, StructType), "an initializer must make a struct")
                self.check_type(type_)
                self._check_all(arguments, self.program.field_types(type_))
            case s.Call(key, type_arguments, arguments):
                return self._call(*self._instantiate(key, type_arguments), arguments)
            case s.RequirementCall(key, conforming, arguments):
                self.check_type(conforming)
                for protocol in self.program.protocols:
                    if any(each.key == key for each in protocol.requirements):
                        require(self.rules.conforms(conforming, protocol.name), "a conformance is missing")
                        return self._call(self.program.requirement_by_key[key], {SELF.name: conforming}, arguments)
                raise InvalidProgramError(f"unknown requirement '{key}'")
            case s.ValueCall(callee, arguments):
                is_nested = isinstance(callee, s.Variable) and self.binding(callee.name).is_nested_function
                called = (
                    self.binding(callee.name).type
                    if is_nested and isinstance(callee, s.Variable)
                    else self.type_of(callee)
                )
                require_type(callee.type, called)
                if not isinstance(called, FunctionType):
                    raise InvalidProgramError(f"{print_type(called)} is not a function")
                self._check_all(arguments, called.parameters)
                if called.throws:
                    self.check_throw(called.error)
                return called.result
            case s.FunctionReference(key, type_arguments, type_):
                function, bindings = self._instantiate(key, type_arguments)
                self.check_type(type_)
                is_plain = function.owner is None and not any(each.inout for each in function.parameters)
                require(is_plain, "only a free function without inout parameters can be a value")
                errors = (None, Throws.TYPED, type_.error) if type_.throws else (None,)
                require(
                    function.throws in errors and function.throws is not Throws.GENERIC, "its errors do not fit"
                )
                own = FunctionType(tuple(p.type for p in function.parameters), function.result, type_.throws)
                return substitute(own, bindings)
            case s.Closure():
                require(not expression.nested, "a nested function must be declared")
                self.check_closure(expression)
        return expression.type

    @abstractmethod
    def check_closure(self, closure: s.Closure) -> None: ...

    @property
    @abstractmethod
    def unshared(self) -> set[str]:
        """The variables that hold the only reference to an instance of a class."""

    def binding(self, name: str) -> Binding:
        binding = self.scope.get(name)
        if binding is None:
            raise InvalidProgramError(f"'{name}' is not in scope")
        if binding.is_nested_function and binding.closure_depth != self.closure_depth:
            raise InvalidProgramError("closures that call nested functions are not supported")
        if binding.mutable and binding.closure_depth != self.closure_depth:
            raise InvalidProgramError(f"closures that capture variables are not supported; make '{name}' a `let`")
        return binding

    def wrapped_by(self, optional: s.Expression) -> Type:
        if not isinstance(type_ := self.type_of(optional), OptionalType):
            raise InvalidProgramError(f"{print_type(type_)} is not an Optional")
        return type_.wrapped

    def check_throw(self, thrown: Throws) -> None:
        require(self.may_throw is not None, "nothing here handles an error; add `throws`, or `do` and `catch`")
        require(self.may_throw in (thrown, Throws.ANY), "a function with typed throws cannot pass on any error")

    def _check_all(self, expressions: Sequence[s.Expression], types: Sequence[Type]) -> None:
        require(len(expressions) == len(types), "wrong number of arguments")
        for expression, type_ in zip(expressions, types, strict=True):
            self.check(expression, type_)

    def _operation(self, name: str, arguments: Sequence[s.Expression], stated: Type) -> Type:
        require(name in PRIMITIVES and PRIMITIVES[name].arity == len(arguments), "unknown primitive")
        operand = self.type_of(arguments[0])
        for other in arguments[1:]:
            self.check(other, operand)
        result = self.rules.result_of(name, operand)
        if result is None:
            raise InvalidProgramError(f"'{name}' does not apply to {print_type(operand)}")
        return stated if name == "convert" and stated in NUMBERS else result

    def _projection(self, expression: s.Member | s.Element | s.Subscript, base: Type) -> Type:
        match expression, base:
            case s.Member(_, name), StructType():
                struct = self.program.struct_by_name[base.name]
                for field in struct.fields:
                    if field.name == name:
                        return substitute(field.type, bind(struct.generics, base.arguments))
            case s.Element(_, position), TupleType(elements) if 0 <= position < len(elements):
                return elements[position]
            case s.Subscript(_, index), ArrayType(element) | VectorType(element):
                self.check(index, INT)
                # Swift would read the variable after the index has run.
                require(
                    not self._may_change(index, expression), "an index that may change its array is not supported"
                )
                return element
        raise InvalidProgramError(f"{print_type(base)} has no such part")

    def _may_change(self, expression: s.Expression, place: s.Expression) -> bool:
        if isinstance(expression, s.Literal | s.Variable):
            return False
        if not (isinstance(root := root_of(place), s.Variable) and self.binding(root.name).mutable):
            return False
        return any(
            isinstance(node, s.ValueCall) or root in map(root_of, inout_arguments(node, self.program).values())
            for node in descendants(expression)
        )

    def _instantiate(self, key: str, type_arguments: Sequence[Type]) -> tuple[Function, dict[str, Type]]:
        function = self.program.function_by_key.get(key)
        if function is None:
            raise InvalidProgramError(f"unknown function '{key}'")
        for argument in type_arguments:
            self.check_type(argument)
        self._check_type_arguments(function.generics, type_arguments)
        return function, bind(function.generics, type_arguments)

    def _call(self, callee: Function, bindings: dict[str, Type], arguments: Sequence[s.Expression]) -> Type:
        self._check_all(arguments, [substitute(parameter.type, bindings) for parameter in callee.parameters])
        if callee.throws:
            self.check_throw(_thrown_by(callee.throws, arguments))
        places = [argument for argument, each in zip(arguments, callee.parameters, strict=True) if each.inout]
        # Swift traps if the callee reaches such a place by another way.
        require(
            not any(map(self._instances_above, places)), "fields of classes as `inout` arguments are not supported"
        )
        for first, second in combinations([self.writable_path(place) for place in places], 2):
            if all(one == other for one, other in zip(first, second, strict=False)):
                raise InvalidProgramError(f"two inout arguments overlap in '{first[0]}'")
        return substitute(callee.result, bindings)

    def writable_path(self, place: s.Expression) -> list[str | int]:
        """Check that a well-typed place can change. Gives the steps to the storage that a write claims."""
        steps: list[str | int] = []
        instances = self._instances_above(place)
        require(
            all(isinstance(each, s.Variable) and each.name in self.unshared for each in instances),
            "changes to an instance of a class that may be shared are not supported",
        )
        while not isinstance(place, s.Variable):
            match place:
                case s.Member(base, name) if isinstance(base.type, StructType):
                    field = self.program.struct_by_name[base.type.name].field(name)
                    require(field.mutable, f"the field '{name}' is a `let`")
                    steps = [*steps, name] if field.access is Access.STORED else []  # an accessor claims it all
                case s.Element(base, position):
                    steps.append(position)
                case s.Subscript(base):
                    steps.clear()  # writing an element claims the whole array
                case s.Operation("unwrap", (base,)):
                    steps.clear()
                case _:
                    raise InvalidProgramError("only a variable, or a part of one, can be changed")
            place = base
        if not self.binding(place.name).mutable:
            raise InvalidProgramError(f"'{place.name}' is a constant and cannot be changed")
        return [place.name, *reversed(steps)]

    def _instances_above(self, place: s.Expression) -> list[s.Expression]:
        found = []
        while base := base_of(place):
            place = base
            found += [place] * self.program.is_class(place.type)
        return found


def _thrown_by(throws: Throws, arguments: Sequence[s.Expression]) -> Throws:
    if throws is not Throws.GENERIC:
        return throws
    errors = {each.type.error for each in arguments if isinstance(each.type, FunctionType) and each.type.throws}
    return Throws.ANY if Throws.ANY in errors else Throws.TYPED
