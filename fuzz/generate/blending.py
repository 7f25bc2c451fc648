"""Making one value depend on several, which is how unread values reach the result."""

from fuzz.generate.magnitudes import is_factor
from fuzz.generate.nodes import is_numeric, operate
from fuzz.generate.protocols import call_requirement, offers
from fuzz.generate.reads import holds, project
from fuzz.generate.scope import Scope, T
from fuzz.generate.shapes import Aggregate, lead_parts, mentions_parameter, part_types
from fuzz.generate.values import condition, construct, factor, has_factor, leaf, squash, value
from oracles.language.syntax import Expression, Literal, Ternary, ValueCall
from oracles.language.types import ArrayType, FunctionType, StructType, Type


def is_floating(scope: Scope) -> bool:
    return scope.generic is not None and "FloatingPoint" in scope.generic.bounds


def can_blend(scope: Scope, source: Type, into: Type) -> bool:
    if isinstance(into, Aggregate):
        return any(can_blend(scope, source, part) for part in part_types(scope.draft, into))
    return holds(scope, source, into) or (offers(scope, "scaled") and holds(scope, source, scope.draft.real))


def take_unread(scope: Scope, into: Type, among: list[Expression] | None = None) -> list[Expression]:
    """The unread places that a value of this type can depend on. They now count as read."""
    taken = [place for place in (scope.unread if among is None else among) if can_blend(scope, place.type, into)]
    scope.unread = [place for place in scope.unread if place not in taken]
    return taken


def blend(scope: Scope, type_: Type, sources: list[Expression]) -> Expression:
    """A value that depends on each of these places, if it can."""
    if len(sources) == 1 and sources[0].type == type_:
        return sources[0]
    if not sources:
        return value(scope, type_, int(not isinstance(type_, Aggregate) and scope.flip()))
    numbers = [each for source in sources for each in lead_numbers(scope, source)]
    return _spread(scope, type_, numbers) if isinstance(type_, Aggregate) else _fold(scope, type_, numbers)


def lead_numbers(scope: Scope, place: Expression) -> list[Expression]:
    if not isinstance(place.type, Aggregate):
        return [place]
    return [each for part in lead_parts(scope.draft, place) for each in lead_numbers(scope, part)]


def _spread(scope: Scope, type_: Aggregate, numbers: list[Expression]) -> Expression:
    """Deal the numbers out among the lead parts."""
    places_left = scope.draft.shortest_array if isinstance(type_, ArrayType) else _lead_count(scope, type_)

    def part(scope: Scope, part_type: Type) -> Expression:
        nonlocal places_left
        share = -(-len(numbers) // places_left)
        places_left -= 1
        taken = [each for each in numbers if can_blend(scope, each.type, part_type)][:share]
        for each in taken:
            numbers.remove(each)
        return blend(scope, part_type, taken)

    return construct(scope, type_, part)


def _lead_count(scope: Scope, type_: Aggregate) -> int:
    return len(
        scope.draft.lead_fields[type_.name] if isinstance(type_, StructType) else part_types(scope.draft, type_)
    )


def _fold(scope: Scope, type_: Type, numbers: list[Expression]) -> Expression:
    terms = [project(scope, each, type_) for each in numbers if holds(scope, each.type, type_)]
    total = terms[0] if terms else leaf(scope, type_)
    for term in terms[1:]:
        total = join(scope, total, term)
    scales = [each for each in numbers if not mentions_parameter(each.type)]
    if type_ is T and scales and offers(scope, "scaled"):
        scale = squash(scope, _fold(scope, scope.draft.real, scales))
        return call_requirement(scope.draft, "scaled", total, scale)
    return total


def join(scope: Scope, left: Expression, right: Expression) -> Expression:
    """Combine two numbers, or two values of the type parameter with whatever its bounds offer."""
    multiply = is_factor(scope, right) and scope.maybe("join-by-product")
    if is_numeric(left.type):
        return operate(
            "mul" if multiply else "sub" if left != right and scope.maybe("join-by-difference") else "add",
            left,
            right,
        )
    if multiply and offers(scope, "mul"):
        return call_requirement(scope.draft, "mul", left, right)
    if offers(scope, addition := scope.draft.offered_requirements[0]):
        return call_requirement(scope.draft, addition, left, right)
    if is_floating(scope):
        return operate("fma", left, factor(scope, T) if has_factor(scope, T) else Literal(2, T), right)
    for binding in scope.bindings.values():
        if binding.variable.type == FunctionType((T, T), T):
            return ValueCall(binding.variable, (left, right), T)
    return Ternary(condition(scope), left, right, T) if scope.has("ternary") else right
