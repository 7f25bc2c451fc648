"""Expressions of a given type: the way in to the value rules, and the leaves that they end in."""

from collections.abc import Callable

from fuzz.generate.magnitudes import is_factor
from fuzz.generate.nodes import coefficient, convert, is_numeric, number, operate
from fuzz.generate.reads import constants_of, holds, project, read
from fuzz.generate.rules import Sort, sort_of
from fuzz.generate.scope import Scope, T
from fuzz.generate.shapes import Aggregate, assemble, field_type, mentions_parameter
from oracles.language.syntax import Expression, Literal
from oracles.language.types import BOOL, INT, ArrayType, FunctionType, StructType, TrackedType, Type

MakePart = Callable[[Scope, Type], Expression]
_COUNTS = (2, 3, 2, 3, 1)  # mostly enough trips for one to disturb the next
_SQUASHES = ("sin", "tanh", "cos", "atan")


def value(scope: Scope, type_: Type, depth: int) -> Expression:
    """`depth` is how many rules may nest. Ints, Bools and functions always come from a rule."""
    if depth == 0 and type_ is not INT and type_ is not BOOL and not isinstance(type_, FunctionType):
        return leaf(scope, type_)
    return _by_rule(scope, sort_of(type_), type_, max(depth - 1, 0)) or leaf(scope, type_)


def any_value(scope: Scope, type_: Type) -> Expression:
    """The right-hand side of a statement."""
    return value(scope, type_, scope.bounds.expression_depth if scope.maybe("deep-expression") else 1)


def integer(scope: Scope) -> Expression:
    """From 0 to `Bounds.largest_int`, and fit to be stored, passed, or used as a bound."""
    with scope.peeking():
        return value(scope, INT, 2)


def condition(scope: Scope, depth: int = 1) -> Expression:
    with scope.peeking():
        return _by_rule(scope, Sort.CONDITION, BOOL, depth) or Literal(True, BOOL)


def _by_rule(scope: Scope, sort: Sort, type_: Type, depth: int) -> Expression | None:
    rules = scope.draft.value_rules[sort]
    weights = [scope.draft.weights[rule.name] for rule in rules]
    while any(weights):
        index = scope.choices.weighted(weights)
        if made := rules[index].make(scope, type_, depth):
            return made
        weights[index] = 0
    return None


def leaf(scope: Scope, type_: Type) -> Expression:
    """A read if there can be one, or else the least that builds the value."""
    if found := read(scope, type_):
        return found
    return construct(scope, type_, leaf) if isinstance(type_, Aggregate) else literal(scope, type_)


def operand(scope: Scope, type_: Type, depth: int = 0) -> Expression:
    """A value that is now and then a constant: for use beside one that is not."""
    return constant(scope, type_) if scope.maybe("constant-operand") else value(scope, type_, depth)


def constant(scope: Scope, type_: Type) -> Expression:
    """A value without a derivative, as far as the type and the features allow one."""
    known = constants_of(scope, type_) if type_ is not T else []
    if known and scope.maybe("named-constant"):
        return scope.choices.pick(known)
    return leaf(scope, type_) if mentions_parameter(type_) else literal(scope, type_)


def stop(scope: Scope, type_: Type) -> Expression | None:
    """`withoutDerivative(at:)` of some variable, for an operand, an argument or a `let` only.

    Swift refuses it where it initializes active memory in place, as in a `var` or an array literal.
    """
    if not scope.has("without-derivative"):
        return None
    with scope.peeking():
        source = read(scope, type_)
    return source and operate("without_derivative", source)


def literal(scope: Scope, type_: Type) -> Expression:
    """A value that reads no variable. The type does not mention a type parameter."""
    if isinstance(type_, Aggregate):
        return construct(scope, type_, literal, literal)
    if type_ is INT:
        return Literal(scope.choices.pick(_COUNTS), INT)
    return Literal(scope.flip(), BOOL) if type_ is BOOL else coefficient(scope.choices, type_)


def construct(scope: Scope, type_: Aggregate, lead: MakePart, other: MakePart | None = None) -> Expression:
    """A literal or a memberwise initializer. `lead` makes the parts that are sure to be read, `other` the rest."""

    def aside(part: Type, make: MakePart) -> Expression:
        with scope.peeking():
            return (other or make)(scope, part)

    if isinstance(type_, StructType):
        leads = scope.draft.lead_fields[type_.name]
        values = [
            lead(scope, field_type(field, type_))
            if field.name in leads
            else aside(field_type(field, type_), _setting if field.no_derivative else operand)
            for field in scope.draft.structs[type_.name].fields
        ]
    elif isinstance(type_, ArrayType):
        values = [lead(scope, type_.element) for _ in range(scope.draft.shortest_array)]
        while len(values) < scope.bounds.array_elements and scope.maybe("longer-array"):
            values.append(aside(type_.element, operand))
    else:
        values = [lead(scope, element) for element in type_.elements]
    return assemble(type_, values)


def _setting(scope: Scope, type_: Type) -> Expression:
    """For a `@noDerivative` field. Seldom computed: a long initializer is slow to type-check."""
    computed = (type_ is INT or type_ is BOOL) and scope.maybe("computed-setting")
    return value(scope, type_, 0) if computed else constant(scope, type_)


def has_factor(scope: Scope, type_: Type) -> bool:
    """Generic code cannot make a value of its type parameter small: it must have been given one."""
    return not mentions_parameter(type_) or bool(_factors(scope, T))


def factor(scope: Scope, type_: Type) -> Expression:
    """A value that is small enough to multiply by. The caller has checked `has_factor`."""
    if type_ is INT or type_ is BOOL:
        return literal(scope, type_)
    sources = _factors(scope, type_)
    if sources and (type_ is T or scope.maybe("plain-factor")):
        source = scope.choices.pick([each for each in sources if each in scope.unread] or sources)
        if source.type == type_ and source in scope.unread:
            scope.unread.remove(source)
        return project(scope, source, type_)
    if isinstance(type_, Aggregate):
        return construct(scope, type_, factor, _idle_factor)
    return squash(scope, leaf(scope, type_))


def _idle_factor(scope: Scope, type_: Type) -> Expression:
    return factor(scope, type_) if mentions_parameter(type_) else literal(scope, type_)


def _factors(scope: Scope, type_: Type) -> list[Expression]:
    largest = scope.bounds.largest_factor
    return [
        each.variable
        for each in scope.bindings.values()
        if each.magnitude <= largest
        and holds(scope, each.variable.type, type_)
        and (type_ is T or not mentions_parameter(each.variable.type) or not is_numeric(type_))  # measure() adds
    ]


def squash(scope: Scope, source: Expression) -> Expression:
    """A smooth function of a number that is small enough to multiply by."""
    type_ = source.type
    if is_factor(scope, source):
        return source
    if not scope.has("maths"):
        return operate("div", source, positive(source))
    scalar = convert(source, type_.scalar) if isinstance(type_, TrackedType) else source
    return convert(operate(scope.choices.pick(_SQUASHES), scalar), type_)


def positive(source: Expression) -> Expression:
    """Well above 1, whatever the source: fit to divide by, and inside the domain of `log`, `sqrt` and `acosh`."""
    return operate("add", operate("mul", source, source), number(1.25, source.type))
