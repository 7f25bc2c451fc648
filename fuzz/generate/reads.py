"""Getting a value of some type out of the variables in scope."""

from fuzz.generate.nodes import convert, count_of, is_numeric, operate, root, whole
from fuzz.generate.protocols import MEASURE, call_requirement, offers
from fuzz.generate.scope import Scope, T
from fuzz.generate.shapes import Aggregate, lead_parts, part_types, varying_parts
from oracles.language.syntax import Expression, Member, Subscript, Variable
from oracles.language.types import INT, ArrayType, StructType, Type


def holds(scope: Scope, type_: Type, wanted: Type) -> bool:
    """Whether a value of `wanted` can be had from one of `type_`, by taking parts and converting."""
    if type_ is wanted:
        return True
    if isinstance(type_, Aggregate):
        return type_ == wanted or any(holds(scope, part, wanted) for part in part_types(scope.draft, type_))
    return is_numeric(wanted) and (offers(scope, MEASURE) if type_ is T else is_numeric(type_))


def read(scope: Scope, wanted: Type) -> Expression | None:
    """A value that probably carries a derivative; for preference, one that is still unread."""
    waiting = [place for place in scope.unread if root(place).type == wanted or holds(scope, place.type, wanted)]
    if waiting and not scope.maybe("read-again"):
        place = scope.choices.pick(waiting)
        if root(place).type == wanted:
            scope.mark_read(root(place))
            return root(place)
        scope.unread.remove(place)
        return _take(scope, place, wanted)
    variables = [each.variable for each in scope.bindings.values() if not each.constant]
    sources = [variable for variable in variables if variable.type == wanted]
    if not sources or scope.maybe("read-other-type"):
        sources = [variable for variable in variables if holds(scope, variable.type, wanted)]
    if not sources:
        return None
    source = scope.choices.pick(sources)
    if source.type == wanted:
        scope.mark_read(source)
    return project(scope, source, wanted)


def project(scope: Scope, source: Expression, wanted: Type) -> Expression:
    """Any part of a place that `holds` the wanted type, converted."""
    while source.type != wanted and isinstance(source.type, Aggregate):
        if isinstance(source.type, ArrayType):
            source = Subscript(source, _index(scope, source), source.type.element)
        else:
            options = [part for part in varying_parts(scope.draft, source) if holds(scope, part.type, wanted)]
            source = scope.choices.pick(options)
    if source.type is T and wanted is not T:
        source = call_requirement(scope.draft, MEASURE, source)
    return convert(source, wanted)


def _take(scope: Scope, place: Expression, wanted: Type) -> Expression:
    """Read one lead part of an unread place. The others stay unread."""
    while place.type != wanted and isinstance(place.type, Aggregate):
        leads = lead_parts(scope.draft, place)
        options = [part for part in leads if holds(scope, part.type, wanted)]
        if not options:
            scope.unread.append(place)
            break
        place = scope.choices.pick(options)
        scope.unread += [part for part in leads if part is not place]
    return project(scope, place, wanted)


def last_index(array: Expression) -> Expression:
    return operate("sub", operate("without_derivative", count_of(array)), whole(1))


def _index(scope: Scope, array: Expression) -> Expression:
    shortest = scope.draft.shortest_array
    counters = variables_of(scope, INT)
    if counters and scope.maybe("computed-index"):
        if scope.has("without-derivative"):
            return operate("rem", counters[-1], operate("without_derivative", count_of(array)))
        return operate("rem", counters[-1], whole(shortest))
    return whole(scope.choices.below(shortest))


def variables_of(scope: Scope, type_: Type) -> list[Variable]:
    return [each.variable for each in scope.bindings.values() if each.variable.type == type_]


def constants_of(scope: Scope, type_: Type) -> list[Expression]:
    """The variables and `@noDerivative` fields of this type that carry no derivative."""
    found: list[Expression] = []
    for binding in scope.bindings.values():
        variable = binding.variable
        if isinstance(variable.type, StructType):
            fields = scope.draft.structs[variable.type.name].fields
            found += [
                Member(variable, each.name, type_) for each in fields if each.no_derivative and each.type is type_
            ]
        if variable.type == type_ and (binding.constant or not (is_numeric(type_) or isinstance(type_, Aggregate))):
            found.append(variable)
    return found
