"""Matches a call's arguments with the functions that it may mean, and infers their type arguments."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from oracles.language.program import Generic, Parameter
from oracles.language.reading.operands import UNKNOWN, Loose, Operand, join, mismatch, settle
from oracles.language.reading.refusal import RefusalError, Where
from oracles.language.rules import Rules
from oracles.language.spelling import print_type
from oracles.language.syntax import Expression
from oracles.language.types import (
    DOUBLE,
    INT,
    ArrayType,
    FunctionType,
    OptionalType,
    StructType,
    TupleType,
    Type,
    TypeParameter,
    parameters_in,
    substitute,
)


@dataclass(frozen=True, slots=True)
class Argument:
    operand: Operand
    where: Where
    label: str | None = None
    inout: bool | None = None  # None: a receiver or an operator's operand, which is never marked
    is_trailing: bool = False


@dataclass(frozen=True, slots=True)
class Callee:
    """`make` takes the type arguments, the arguments and the result type. `known` binds some type parameters."""

    parameters: Sequence[Parameter]
    result: Type
    generics: Sequence[Generic]
    make: Callable[[tuple[Type, ...], tuple[Expression, ...], Type], Expression]
    defaults: Mapping[int, Callable[[], Expression]] = field(default_factory=dict)
    known: Mapping[str, Type] = field(default_factory=dict)


def resolve_call(callees: Sequence[Callee], arguments: Sequence[Argument], rules: Rules, where: Where) -> Operand:
    """The call, loose if the type that is asked of it can still change what it means."""
    matches, errors = [], []
    for callee in callees:
        try:
            matches.append(_Match(callee, arguments, rules, where))
        except RefusalError as error:
            errors.append(error)
    if not matches:
        raise errors[0]

    def best(expected: Type | None) -> Expression:
        ranked, failures = [], []
        for match in matches:
            try:
                ranked.append(match.complete(expected))
            except RefusalError as error:
                failures.append(error)
        ranked.sort(key=lambda scored: scored[0])
        if not ranked:
            raise failures[0]
        if len(ranked) > 1 and ranked[0][0] == ranked[1][0]:
            raise RefusalError(where, "this call is ambiguous; give its arguments types")
        return ranked[0][1]

    if len({match.fixed_result() for match in matches}) == 1 and matches[0].fixed_result():
        return best(None)
    try:
        return Loose(best(None).type, best)
    except RefusalError as error:
        return Loose(None, best, error)


class _Match:
    """A callee that the labels and the arguments of fixed type allow."""

    def __init__(self, callee: Callee, arguments: Sequence[Argument], rules: Rules, where: Where) -> None:
        self.callee, self.rules, self.where = callee, rules, where
        self.arguments = _line_up(callee, arguments, where)
        self.bindings = dict(callee.known)
        for parameter, argument in zip(callee.parameters, self.arguments, strict=True):
            if argument and not isinstance(argument.operand, Loose):
                unify(parameter.type, argument.operand.type, self.bindings)
                settle(argument.operand, substitute(parameter.type, self.bindings), argument.where)

    def fixed_result(self) -> Type | None:
        result = self.callee.result
        return substitute(result, self.bindings) if parameters_in(result) <= self.bindings.keys() else None

    def complete(self, expected: Type | None) -> tuple[tuple[int, ...], Expression]:
        """The call, after its rank: Swift prefers unbent literals, then no wrapping, then no generics."""
        callee, bindings = self.callee, dict(self.bindings)
        if expected is not None:
            unify(callee.result, expected, bindings)
            if (result := substitute(callee.result, bindings)) != expected:
                raise mismatch(self.where, expected, print_type(result))
        self._bind_to_defaults(bindings)
        given: dict[int, Expression] = {}
        bent_literals = wrappings = 0
        for position, (parameter, argument) in enumerate(zip(callee.parameters, self.arguments, strict=True)):
            if argument is not None:
                unknown = dict.fromkeys(parameters_in(parameter.type), UNKNOWN)
                wanted = substitute(parameter.type, unknown | bindings)
                value = given[position] = settle(argument.operand, wanted, argument.where)
                unify(parameter.type, value.type, bindings)
                own = argument.operand.type
                is_wrapped = isinstance(value.type, OptionalType) and not isinstance(own, OptionalType | None)
                wrappings += is_wrapped
                bent_literals += own is None or value.type != (OptionalType(own) if is_wrapped else own)
        type_arguments = checked_type_arguments(callee.generics, bindings, self.rules, self.where)
        values = [given.get(index) or self._default(index, bindings) for index in range(len(callee.parameters))]
        rank = (bent_literals, wrappings, len(type_arguments) - len(callee.known), len(values) - len(given))
        return rank, callee.make(type_arguments, tuple(values), substitute(callee.result, bindings))

    def _bind_to_defaults(self, bindings: dict[str, Type]) -> None:
        suggestions: list[dict[str, Type]] = []
        for parameter, argument in zip(self.callee.parameters, self.arguments, strict=True):
            if argument and argument.operand.type:
                suggestions.append({})
                unify(parameter.type, argument.operand.type, suggestions[-1])
        for generic in self.callee.generics:
            if generic.name not in bindings and (type_ := join(each.get(generic.name) for each in suggestions)):
                bindings[generic.name] = DOUBLE if type_ == INT and self.rules.unmet_bound(generic, INT) else type_

    def _default(self, position: int, bindings: Mapping[str, Type]) -> Expression:
        value = self.callee.defaults[position]()
        if parameters_in(value.type):  # it is a literal or an empty array, so nothing below it has a type
            return replace(value, type=substitute(value.type, bindings))  # type: ignore[arg-type]
        return value


def _line_up(callee: Callee, arguments: Sequence[Argument], where: Where) -> list[Argument | None]:
    """The argument for each parameter; None where the default serves."""
    lined_up: list[Argument | None] = []
    waiting = list(reversed(arguments))
    for position, parameter in enumerate(callee.parameters):
        argument = waiting[-1] if waiting else None
        takes_closure = isinstance(parameter.type, FunctionType)
        if argument and (takes_closure if argument.is_trailing else argument.label == parameter.label):
            if argument.inout not in (None, parameter.inout):
                raise RefusalError(argument.where, "an argument has `&` exactly when its parameter is inout")
            lined_up.append(waiting.pop())
        elif position in callee.defaults:
            lined_up.append(None)
        else:
            wanted = (
                f"an argument labelled '{parameter.label}:'" if parameter.label else "an argument without a label"
            )
            raise RefusalError(argument.where if argument else where, f"expected {wanted}")
    if waiting:
        raise RefusalError(waiting[-1].where, "this argument is one too many")
    return lined_up


def unify(pattern: Type, actual: Type, bindings: dict[str, Type]) -> None:
    """Bind the pattern's type parameters that are still free. The caller checks that the two then agree."""
    parts: zip[tuple[Type, Type]] = zip((), (), strict=True)
    match pattern, actual:
        case TypeParameter(name), _ if actual != UNKNOWN:
            bindings.setdefault(name, actual)
        case (ArrayType(one), ArrayType(other)) | (OptionalType(one), OptionalType(other) | other):
            unify(one, other, bindings)
        case (TupleType(ones), TupleType(others)) | (StructType(_, ones), StructType(_, others)):
            parts = zip(ones, others, strict=False)
        case FunctionType(ones, one), FunctionType(others, other):
            parts = zip((one, *ones), (other, *others), strict=False)
    for one, other in parts:
        unify(one, other, bindings)


def checked_type_arguments(
    generics: Sequence[Generic], bindings: Mapping[str, Type], rules: Rules, where: Where
) -> tuple[Type, ...]:
    for generic in generics:
        if generic.name not in bindings:
            raise RefusalError(where, f"cannot infer the type parameter '{generic.name}'; add an annotation")
        if unmet := rules.unmet_bound(generic, bindings[generic.name]):
            raise RefusalError(where, f"{print_type(bindings[generic.name])} must {unmet}")
    return tuple(bindings[generic.name] for generic in generics)
