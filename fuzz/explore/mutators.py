"""Small changes at one site. Each gives no program where it does not apply, and need not give a valid one."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from fuzz.explore.splicing import variables_at
from fuzz.generate.choices import Choices
from fuzz.generate.nodes import THRESHOLDS, compare, is_numeric, number, operate, whole
from fuzz.reduce.editing import copy_of, fresh_names, transform, with_function
from fuzz.reduce.stand_ins import StandIns
from fuzz.triage.flow import written_places
from fuzz.triage.rewrites import REWRITES, Reach
from fuzz.triage.sites import Site
from oracles.language import syntax as s
from oracles.language.program import INLINING, Function, Generic, Parameter, Program
from oracles.language.rules import Rules
from oracles.language.types import DOUBLE, FLOAT, ArrayType, OptionalType, TrackedType, TupleType, TypeParameter

Mutator = Callable[[Site, Choices], Iterable[Program]]
_T = TypeParameter("T")


def _is_read(site: Site) -> bool:
    """Whether it is a value with a derivative, and no part of a place that is written."""
    if not isinstance(site.node, s.Expression) or any(
        each.parent and each in written_places(each.parent) for each in site.and_around()
    ):
        return False
    return Rules(site.program, site.function.generics).conforms(site.node.type, "Differentiable")


def _other(site: Site, choices: Choices) -> s.Expression:
    """A value of the site's type: a constant now and then."""
    at_hand = variables_at(site)
    return StandIns(site.program).make(site.node.type, at_hand[choices.below(len(at_hand) + 1) :])


def _condition(site: Site, choices: Choices) -> s.Expression:
    value = StandIns(site.program).make(DOUBLE, variables_at(site))
    return compare(choices.pick(("lt", "gt")), value, number(choices.pick(THRESHOLDS), DOUBLE))


def nest(site: Site, choices: Choices) -> Iterator[Program]:
    """A statement goes into a loop or a branch."""
    if site.is_statement and not isinstance(site.node, s.Declare | s.Destructure):
        body = (site.node,)
        yield site.replaced(
            (s.For(None, whole(0), whole(2), body) if choices.below(2) else s.If(_condition(site, choices), body),)
        )


def repeat(site: Site, choices: Choices) -> Iterator[Program]:
    if site.is_statement:
        yield site.replaced((*copy_of((site.node,), fresh_names(site.program)), site.node))


def change_value(site: Site, choices: Choices) -> Iterator[Program]:
    """It gives way to another, or is joined with one."""
    if _is_read(site):
        old, other = site.node, _other(site, choices)
        options: list[s.Expression] = [other, s.Ternary(_condition(site, choices), old, other, old.type)]
        if is_numeric(old.type):
            options += [operate("mul", old, other), operate("add", other, old)]
        yield site.replaced(choices.pick(options))


def pass_through(site: Site, choices: Choices) -> Iterator[Program]:
    """A value goes into an aggregate and out again."""
    if _is_read(site):
        old, type_, other = site.node, site.node.type, _other(site, choices)
        options: tuple[s.Expression, ...] = (
            s.Subscript(s.MakeArray((other, old), ArrayType(type_)), whole(1), type_),
            s.Element(s.MakeTuple((other, old), TupleType((type_, type_))), 1, type_),
            s.Operation("unwrap", (s.MakeOptional((old,), OptionalType(type_)),), type_),
        )
        yield site.replaced(choices.pick(options))


def pass_to_callee(site: Site, choices: Choices) -> Iterator[Program]:
    """A value goes through a new generic function."""
    if _is_read(site):
        name, first, second = f"pick{len(site.program.functions)}", Parameter("a", _T), Parameter("b", _T)
        body, generics = (s.Return(s.Variable(second.name, _T)),), (Generic(_T.name, ("Differentiable",)),)
        callee = Function(name, name, (first, second), _T, body, generics, differentiable=choices.below(2) == 1)
        draft = site.replaced(s.Call(name, (site.node.type,), (_other(site, choices), site.node), site.node.type))
        yield replace(draft, functions=(callee, *draft.functions))


def change_attribute(site: Site, choices: Choices) -> Iterator[Program]:
    if (function := site.function).key != site.program.entry:
        options = (replace(function, inlining=choices.pick(INLINING)), replace(function, custom_derivative=True))
        yield with_function(site.program, choices.pick(options))


def change_numbers(site: Site, choices: Choices) -> Iterator[Program]:
    """Every Double becomes a Float, or a counted object."""
    type_ = FLOAT if choices.below(2) else TrackedType(DOUBLE)

    def change(old: object, new: object) -> object:
        if isinstance(old, s.Literal) and old.type == DOUBLE:
            return number(old.value, type_)
        return type_ if old == DOUBLE else new

    if site.parent is None:
        yield transform(site.program, change)


def respell(site: Site, choices: Choices) -> Iterator[Program]:
    """In any of the ways that triage knows."""
    options = [
        each for rewrite in REWRITES if rewrite.reach is not Reach.CUT for each in islice(rewrite.propose(site), 1)
    ]
    yield from [choices.pick(options)] if options else []


MUTATORS: tuple[Mutator, ...] = (
    nest,
    repeat,
    change_value,
    pass_through,
    pass_to_callee,
    change_attribute,
    change_numbers,
    respell,
)
