"""The protocol. A requirement exists once generic code uses it, and a conformance once a call needs it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

from fuzz.generate.draft import Draft
from fuzz.generate.nodes import coefficient, convert, is_numeric, operate
from fuzz.generate.scope import Scope, T
from fuzz.generate.shapes import Aggregate, assemble, lead_parts, parts, varying_parts
from oracles.language.primitives import ARITHMETIC
from oracles.language.program import (
    Conformance,
    Function,
    FunctionKind,
    Generic,
    Parameter,
    Protocol,
    Witness,
)
from oracles.language.syntax import Assign, Expression, RequirementCall, Return, Statement, Variable
from oracles.language.types import SELF, VOID, StructType, Type

PROTOCOL = "Vector"
BASE_PROTOCOL = "Base"
CONFORMING = Generic(T.name, (PROTOCOL,))


@dataclass(frozen=True, slots=True)
class Requirement:
    """An operator, named by its primitive, or a method. Each is linear in `self`, so that loops may iterate it."""

    on_numbers: Callable[[Draft, Expression, Expression], Expression]
    by_real: bool = False  # the second operand is a real, not a Self
    label: str | None = None


def _primitive(name: str) -> Requirement:
    return Requirement(lambda _, left, right: operate(name, left, right))


def _weighted_sum(draft: Draft, left: Expression, right: Expression) -> Expression:
    return operate("add", left, operate("mul", right, coefficient(draft.choices, right.type)))


def _scaled(_: Draft, value: Expression, scale: Expression) -> Expression:
    return operate("mul", value, convert(scale, value.type))


# The second operand of `mul` and `scaled` must be a factor.
REQUIREMENTS = {
    "add": _primitive("add"),
    "sub": _primitive("sub"),
    "mul": _primitive("mul"),
    "blended": Requirement(_weighted_sum, label="with"),
    "scaled": Requirement(_scaled, by_real=True, label="by"),
}
MEASURE = "measure"  # func measure() -> a real
ABSORB = "absorb"  # mutating func absorb(_ other: Self)


def offer_requirements(draft: Draft) -> tuple[str, ...]:
    """A few only, since each costs a witness per conforming type."""
    # Differences are the rarer, since they cancel.
    sums, others = ["add", "add", "sub"], ["mul"]
    if "method" in draft.features:
        sums.append("blended")
        others += ["scaled", MEASURE, *([ABSORB] if "mutating" in draft.features else [])]
    offered = [name for name in others if draft.choices.chance(draft.weights[f"requirement-{name}"])]
    return (draft.choices.pick(sums), *offered)


def offers(scope: Scope, name: str) -> bool:
    return scope.generic is CONFORMING and name in scope.draft.offered_requirements


def call_requirement(draft: Draft, name: str, *arguments: Expression) -> RequirementCall:
    if name not in draft.requirements:
        draft.requirements.append(name)
        for conformer in draft.witnesses:
            _add_witness(draft, conformer, name)
    return RequirementCall(_key(name), T, arguments, _result(draft, name, T))


def conform(draft: Draft, type_: Type) -> None:
    if isinstance(type_, StructType) and type_.arguments:
        conform(draft, type_.arguments[0])
        type_ = StructType(type_.name, (T,))
    if type_ is not T and type_ not in draft.witnesses:
        draft.witnesses[type_] = {}
        for name in draft.requirements:
            _add_witness(draft, type_, name)


def declare_protocols(draft: Draft) -> tuple[tuple[Protocol, ...], tuple[Conformance, ...]]:
    if not draft.witnesses:
        return (), ()
    names = draft.requirements
    inherited = 1 if len(names) > 1 and draft.choices.chance(draft.weights["inherited-protocol"]) else 0
    layers = [(BASE_PROTOCOL, names[:1], "Differentiable")] * inherited
    layers.append((PROTOCOL, names[inherited:], BASE_PROTOCOL if inherited else "Differentiable"))
    protocols = tuple(
        Protocol(protocol, tuple(_declare(draft, name, SELF, _key(name), ()) for name in own), (parent,))
        for protocol, own, parent in layers
    )
    conformances = tuple(
        Conformance(type_, protocol, tuple(witnesses[name] for name in own))
        for type_, witnesses in draft.witnesses.items()
        for protocol, own, _ in layers
    )
    return protocols, conformances


def _key(name: str) -> str:
    return f"{PROTOCOL}.{name}"


def _result(draft: Draft, name: str, owner: Type) -> Type:
    return draft.real if name == MEASURE else VOID if name == ABSORB else owner


def _parameters(draft: Draft, name: str, owner: Type) -> tuple[Parameter, ...]:
    if name == MEASURE:
        return (Parameter("self", owner),)
    if name in ARITHMETIC:
        return Parameter("a", owner), Parameter("b", owner)
    if name == ABSORB:
        return Parameter("self", owner, inout=True), Parameter("other", owner)
    requirement = REQUIREMENTS[name]
    return Parameter("self", owner), Parameter(
        "other", draft.real if requirement.by_real else owner, requirement.label
    )


def _declare(draft: Draft, name: str, owner: Type, key: str, body: tuple[Statement, ...]) -> Function:
    generics = (CONFORMING,) if isinstance(owner, StructType) and owner.arguments else ()
    kind = FunctionKind.STATIC if name in ARITHMETIC else FunctionKind.METHOD
    parameters, result = _parameters(draft, name, owner), _result(draft, name, owner)
    return Function(key, ARITHMETIC.get(name, name), parameters, result, body, generics, kind, owner)


def _add_witness(draft: Draft, conformer: Type, name: str) -> None:
    if name in ARITHMETIC and is_numeric(conformer):
        draft.witnesses[conformer][name] = Witness(_key(name), name, is_primitive=True)
        return
    receiver, *others = (Variable(each.name, each.type) for each in _parameters(draft, name, conformer))
    statement: Statement
    if name == MEASURE:
        statement = Return(_measure(draft, receiver))
    elif name == ABSORB:
        statement = Assign(receiver, _partwise(draft, draft.offered_requirements[0], receiver, others[0]))
    else:
        statement = Return(_partwise(draft, name, receiver, others[0]))
    key = draft.function_name(f"{name}.")
    draft.functions.append(_declare(draft, name, conformer, key, (statement,)))
    draft.statements += 1
    draft.witnesses[conformer][name] = Witness(_key(name), key)


def _partwise(draft: Draft, name: str, left: Expression, right: Expression) -> Expression:
    requirement = REQUIREMENTS[name]
    if left.type is T:
        return call_requirement(draft, name, left, right)
    if not isinstance(left.type, Aggregate):
        return requirement.on_numbers(draft, left, right)
    lefts, varying = parts(draft, left), varying_parts(draft, left)
    rights = [right] * len(lefts) if requirement.by_real else parts(draft, right)
    pairs = zip(lefts, rights, strict=True)
    return assemble(left.type, [_partwise(draft, name, a, b) if a in varying else a for a, b in pairs])


def _measure(draft: Draft, value: Expression) -> Expression:
    if value.type is T:
        return call_requirement(draft, MEASURE, value)
    if not isinstance(value.type, Aggregate):
        return convert(value, draft.real)
    terms = [_measure(draft, part) for part in lead_parts(draft, value)]
    return reduce(lambda total, term: operate("add", total, term), terms)
