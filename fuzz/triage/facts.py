"""What can be said of a site, in words that complete "a variable that ...". None is about any one compiler."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise

from fuzz.reduce.editing import callee_of
from fuzz.triage.flow import analyse, written_places
from fuzz.triage.sites import Site, sites_of
from fuzz.triage.vocabulary import (
    ACCESSES,
    BRANCH,
    CALL,
    CONTROL,
    COUNTED,
    GENERIC,
    JUMP,
    LOOP,
    ROLES,
    STATEMENT,
    VALUE,
    nouns_of,
    type_facts,
)
from oracles.language import syntax as s
from oracles.language.primitives import C_MATHS
from oracles.language.program import SUBSCRIPT, Function, FunctionKind, Program
from oracles.language.types import FunctionType, StructType, Throws
from oracles.language.walk import declared_names

Facts = tuple[str, ...]

ACTIVE, CONSTANT, HEAP = "is active", "is constant", "leaves a heap object for the pullback"
_ACTIVE_CALL = "an active call"
# What is said of a whole function, or of what precedes a site. More would mostly be coincidence.
_LANDMARKS = (
    LOOP,
    BRANCH,
    CONTROL,
    "an early exit",
    _ACTIVE_CALL,
    "several active calls",
    "a counted value",
    "a `throw`",
    "a throwing call",
)
_NONLINEAR = frozenset(("mul", "div", "minimum", "maximum", *C_MATHS))
# These say how the code round a site happens to be written, which reduction settles one way or another.
_INCIDENTAL = re.compile(
    r"has an? \w+ that (is an? |names |has type |is not )|is an? (operand|argument|element|base|target) of "
    r"|holds an? (use of|literal|variable|declaration|operation|part of)|comes after |has \w+ (varying )?arguments"
)
# How the facts start that come from round a site, and from inside it or its callee. All others are its own.
_OF_CONTEXT = re.compile(r"is in |comes after |runs in a loop")
_OF_INSIDE = re.compile(r"has an? \w+ that |holds |calls |passes |mixes |has .* arguments?\b")


@cache
def _by_source(facts: Facts) -> list[tuple[int, set[str]]]:
    """Each group with its place among a site's sources of facts."""
    groups: dict[int, set[str]] = {}
    for fact in facts:
        groups.setdefault(2 if _OF_INSIDE.match(fact) else 1 if _OF_CONTEXT.match(fact) else 0, set()).add(fact)
    return sorted(groups.items())


def is_incidental(fact: str) -> bool:
    return _INCIDENTAL.match(fact) is not None


class Survey:
    """The sites of one program. Facts are worked out when they are asked for, since few usually are."""

    def __init__(self, program: Program) -> None:
        self.sites = sites_of(program)
        self._tops = {site.function.key: site for site in self.sites if site.parent is None}
        self._is_analysed = False
        self._qualities, self._holdings = cache(self._find_qualities), cache(self._find_holdings)
        self._context, self._earlier = cache(self._find_context), cache(self._find_earlier)
        self._inside = cache(self._find_inside)
        self._sources = (cache(self._find_own), self._context, self._inside)
        self._type_facts = cache(lambda type_: tuple(type_facts(type_, program)))
        self._declarations, self._does_work = cache(_declarations), cache(_does_work)
        self._looping: Callable[[], set[str]] = cache(self._called_in_loops)
        self._calls = cache(self._find_calls)

    def analysed_sites(self) -> list[Site]:
        if not self._is_analysed:
            analyse(self.sites)
            self._is_analysed = True
        return self.sites

    def facts(self, site: Site) -> Facts:
        """Its nouns come first, and then the facts, the nearest to it first."""
        self.analysed_sites()
        return (
            *site.nouns,
            *self._qualities(site),
            *self._inside(site),
            *_role(site),
            *self._context(site),
        )

    def has(self, site: Site, facts: Facts) -> bool:
        """Whether these are among its `facts`. It works out no more than it must, the cheapest first."""
        self.analysed_sites()
        for source, wanted in _by_source(facts):  # noqa: SIM110 - it is the hottest loop of steering
            if not wanted.issubset(self._sources[source](site)):
                return False
        return True

    def _find_own(self, site: Site) -> Facts:
        return (*self._qualities(site), *_role(site))

    def _find_inside(self, site: Site) -> Facts:
        return (*self._of_call(site), *self._of_parts(site))

    def _find_qualities(self, site: Site) -> Facts:
        node, found = site.node, list(_flow(site))
        typed = site.parts[0].node if isinstance(node, s.Assign | s.Append) else node
        if type_ := getattr(typed, "type", None):
            found += self._type_facts(type_)
        if ACTIVE in found and (_saves_operands(node) or self._callee_saves(site)):
            found.append("saves values for the pullback")
            found += [HEAP] * (COUNTED in found or CALL in nouns_of(node))
        found += _of_throwing_call(site) if ACTIVE in found and _throws(site) else ()
        if isinstance(node, s.Variable):
            declaration = self._declarations(self._tops[site.function.key]).get(node.name)
            found += _of_variable(declaration)
            found += ["is captured"] * _is_captured(site, declaration)
        elif isinstance(node, s.Declare):
            found.append("declares a `var`" if node.mutable else "declares a `let`")
        elif isinstance(node, s.Assign) and node.primitive:
            found.append("is compound")
        elif isinstance(node, s.Member) and isinstance(whole := node.base.type, StructType):
            found += ACCESSES.get(site.program.struct_by_name[whole.name].field(node.name).access, ())
        found += ["is written with `if`"] * getattr(node, "as_if", False)
        found += ["is on an enum"] * (getattr(node, "switch", None) is s.Switch.ON_ENUM)
        found += ["unwraps an Optional"] * bool(getattr(node, "binds", None))
        return tuple(found)

    def _callee_saves(self, site: Site) -> bool:
        """An unknown callee is taken to."""
        if not isinstance(site.node, s.Call):
            return CALL in site.nouns
        return self._does_work(self._tops[site.node.function])

    def _of_call(self, site: Site) -> Iterator[str]:
        node = site.node
        if isinstance(node, s.Call | s.RequirementCall) and (callee := callee_of(node, site.program)):
            yield from _of_callee(callee)
            left_out = (
                part.varied for part, each in zip(site.parts, callee.parameters, strict=True) if each.outside_wrt
            )
            yield from ["passes a varying argument that `wrt:` leaves out"] * any(left_out)
            others = [each for each in self._calls().get(callee.key, ()) if each is not site]
            yield from ["calls a function that is called again"] * bool(others)
            differs = any(_varying(each) != _varying(site) for each in others)
            yield from ["calls a function that is called again with other arguments varying"] * differs
            if top := self._tops.get(callee.key):
                yield from (f"calls a function that holds {each}" for each in self._landmarks(top))
        elif isinstance(node, Function):
            yield from (f"holds {each}" for each in self._holdings(site))

    def _of_parts(self, site: Site) -> Iterator[str]:
        operands = [part for part in site.parts if not part.is_statement]
        for part in operands:
            role = ROLES[part.field]
            yield from (f"has {role} that is {noun}" for noun in part.nouns[:-1])
            yield from (f"has {role} that {quality}" for quality in self._qualities(part))
        yield from _of_order([part for part in operands if part.field in ("arguments", "elements")])
        if CONTROL in site.nouns or isinstance(site.node, s.Closure):
            yield from (f"holds {each}" for each in self._holdings(site))

    def _find_holdings(self, site: Site) -> dict[str, int]:
        """What lies inside it, in the order in which it first comes. Only active calls are counted."""
        held: dict[str, int] = {}
        calls = 0
        for part in site.parts:
            own, inner = dict.fromkeys(self._as_held(part), 1), self._holdings(part) if part.parts else {}
            calls += own.get(_ACTIVE_CALL, 0) + inner.get(_ACTIVE_CALL, 0)
            held |= own
            held |= inner
        if calls > 1:
            held |= {_ACTIVE_CALL: calls, "several active calls": 1}
        return held

    def _as_held(self, site: Site) -> Iterator[str]:
        nouns, qualities = site.nouns, self._qualities(site)
        yield from (noun for noun in nouns if noun not in (VALUE, STATEMENT))
        if JUMP in nouns and site.parent and site.parent.is_statement:
            yield "an early exit"
        if site.varied:
            yield from ["a throwing call"] * _throws(site)
            yield from [_ACTIVE_CALL] * (CALL in nouns)
            yield from ["a counted value"] * (COUNTED in qualities)
            yield from ["a generic value"] * (
                GENERIC in qualities or bool(getattr(site.node, "type_arguments", ()))
            )

    def _landmarks(self, site: Site) -> list[str]:
        return [each for each in _LANDMARKS if each in self._holdings(site)]

    def _find_context(self, site: Site) -> Facts:
        parent = site.parent
        if parent is None:
            return tuple(self._of_function(site))
        inside = [f"is in {noun}" for noun in parent.nouns[:-1]]
        if LOOP in parent.nouns:
            inside += [f"is in a loop that holds {each}" for each in self._landmarks(parent)]
            inside.append("runs in a loop")
        elif not (parent.is_statement and site.is_statement) and not isinstance(parent.node, s.Ternary | s.Closure):
            inside = []
        inside += ["is in a `catch`"] * (site.field == "handler")
        after = [f"comes after {each}" for each in self._earlier(parent).get(site, ())]
        return tuple(dict.fromkeys((*inside, *after, *self._context(parent))))

    def _find_earlier(self, parent: Site) -> dict[Site, list[str]]:
        """For each statement directly inside, the landmarks among those before it in its block."""
        seen: dict[str, set[str]] = {}
        earlier = {}
        for part in parent.parts:
            if part.is_statement:
                before = seen.setdefault(part.field, set())
                earlier[part] = [each for each in _LANDMARKS[:4] if each in before]
                before.update(part.nouns, self._holdings(part))
        return earlier

    def _of_function(self, top: Site) -> Iterator[str]:
        function = top.function
        yield from (f"is in a function that holds {each}" for each in self._landmarks(top))
        yield from ["is in a callee"] * (function.key != top.program.entry)
        yield from ["is in a throwing function"] * bool(function.throws)
        yield from ["is in a function with a custom derivative"] * function.custom_derivative
        yield from ["is in generic code"] * bool(function.generics)
        yield from ["is in a method"] * (function.kind is not FunctionKind.FREE)
        yield from ["is in a function with an `inout` parameter"] * any(each.inout for each in function.parameters)
        yield from ["runs in a loop"] * (function.key in self._looping())

    def _find_calls(self) -> dict[str, list[Site]]:
        """By callee, those that depend on an input."""
        calls: dict[str, list[Site]] = {}
        for site in self.sites:
            if isinstance(site.node, s.Call) and any(_varying(site)):
                calls.setdefault(site.node.function, []).append(site)
        return calls

    def _called_in_loops(self) -> set[str]:
        calls = [site for site in self.sites if isinstance(site.node, s.Call)]
        found = {call.node.function for call in calls if any(LOOP in each.nouns for each in call.and_around())}
        while more := {call.node.function for call in calls if call.function.key in found} - found:
            found |= more
        return found


_RECENT: deque[Survey] = deque(maxlen=4)


def survey_of(program: Program) -> Survey:
    """A program is asked about one trigger after another. Hashing it would cost more than that saves."""
    if not (survey := next((each for each in tuple(_RECENT) if each.sites[0].program is program), None)):
        _RECENT.append(survey := Survey(program))
    return survey


def _varying(call: Site) -> list[bool]:
    return [part.varied for part in call.parts]


def _role(site: Site) -> Facts:
    if not (site.parent and site.field in ROLES):
        return ()
    roles = _roles_in(site.field, site.parent.nouns)
    return (*roles, "is written") if site in written_places(site.parent) else roles


@cache
def _roles_in(field: str, nouns: Facts) -> Facts:
    return tuple(f"is {ROLES[field]} of {noun}" for noun in nouns[:-1] if noun != CONTROL)


def _flow(site: Site) -> Iterator[str]:
    if CONTROL in site.nouns and site.is_statement:
        return
    yield "depends on an input" if site.varied else CONSTANT
    if site.varied and site.field != "parameters":
        yield ACTIVE if site.useful else "is never read"
        yield from ["may go unread"] * (not site.always_useful)
        yield from ["is used again"] * site.used_again


def _throws(site: Site) -> bool:
    if isinstance(site.node, s.ValueCall):
        return getattr(site.node.callee.type, "throws", False)
    return isinstance(site.node, s.Call) and site.program.function_by_key[site.node.function].throws is not None


def _of_throwing_call(site: Site) -> Iterator[str]:
    statement = site.statement
    assert statement and statement.parent
    is_last = site.parent is statement and statement.parent.named(statement.field)[-1] is statement
    yield from ["is not returned at once"] * (not (is_last and isinstance(statement.node, s.Return)))
    yield from ["may throw before the end of its block"] * (not is_last)


def _saves_operands(node: object) -> bool:
    """Whether it is an operation whose derivative depends on the values."""
    return isinstance(node, s.Operation | s.Assign) and node.primitive in _NONLINEAR


def _does_work(top: Site) -> bool:
    """Whether a function's pullback must remember anything: values, a path, a length or another pullback."""
    return any(
        CONTROL in (nouns := each.nouns)
        or (
            each.varied
            and (CALL in nouns or _saves_operands(each.node) or isinstance(each.node, s.Subscript | s.Append))
        )
        for each in top.and_below()
    )


def _declarations(top: Site) -> dict[str, Site]:
    return {name: site for site in top.and_below() if site.parent for name in declared_names(site.node)}


def _is_captured(use: Site, declaration: Site | None) -> bool:
    """A parameter of the function has no declaration."""
    inner = next((each for each in use.and_around() if isinstance(each.node, s.Closure | s.Defer)), None)
    return inner is not None and (declaration is None or inner not in declaration.and_around())


def _of_variable(declaration: Site | None) -> Iterator[str]:
    if declaration is None or isinstance(declaration.node, s.Closure):
        yield from ("names a parameter", "is not a local `var`")
    elif getattr(declaration.node, "mutable", False):
        yield "is a local `var`"
        yield from ["starts as a constant"] * (not declaration.varied)
    else:
        yield from ("is a `let`", "is not a local `var`")


def _of_callee(callee: Function) -> Iterator[str]:
    yield from ["calls a generic function"] * bool(callee.generics)
    yield from ["calls a method"] * (callee.kind is not FunctionKind.FREE)
    yield "calls an annotated function" if callee.differentiable else "calls an unannotated function"
    yield from ["calls a throwing function"] * bool(callee.throws)
    yield from ["calls a function with typed throws"] * (callee.throws is Throws.TYPED)
    yield from ["calls a function with a custom derivative"] * callee.custom_derivative
    yield from [f"calls a function marked `@inline({callee.inlining})`"] * bool(callee.inlining)
    yield from ["calls a function with a generic error"] * (callee.throws is Throws.GENERIC)
    yield from ["calls a function with a `wrt:`"] * any(each.outside_wrt for each in callee.parameters)
    yield from ["calls a function with `where` in its attribute"] * callee.conditional
    yield from ["calls a function with a fixed tangent type"] * any(each.tangent for each in callee.generics)
    yield from ["calls a function whose type is its own tangent"] * any(
        each.own_tangent for each in callee.generics
    )
    if callee.accessor:
        yield from ("calls an accessor", f"calls a {callee.accessor.value}ter")
        yield from ["calls a subscript"] * (callee.name == SUBSCRIPT)
    yield from ["passes a plain closure"] * any(
        isinstance(each.type, FunctionType) and each.type.plain for each in callee.parameters
    )
    inouts = [each.inout for each in callee.parameters]
    yield from ["passes an `inout`"] * any(inouts)
    yield from ["passes its first argument `inout`"] * any(inouts[:1])
    yield from ["passes several `inout`s"] * (sum(inouts) > 1)


def _of_order(arguments: Sequence[Site]) -> Iterator[str]:
    steps = set(pairwise(each.varied for each in arguments))
    yield from ["mixes constant and varying arguments"] * ({(False, True), (True, False)} & steps != set())
    yield from ["has a constant before a varying argument"] * ((False, True) in steps)
    yield from ["has a constant after a varying argument"] * ((True, False) in steps)
    yield from ["has several varying arguments"] * (sum(each.varied for each in arguments) > 1)
    yield from ["has two arguments of one type"] * (len({each.node.type for each in arguments}) < len(arguments))
    yield from ["has over two arguments"] * (len(arguments) > 2)
