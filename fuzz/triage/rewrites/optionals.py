"""Optionals, spelled another way."""

from collections.abc import Iterator

from fuzz.reduce.editing import bound_by, fresh_names
from fuzz.triage.rewrites.control import runs_with_its_statement
from fuzz.triage.sites import Site
from oracles.language import syntax as s
from oracles.language.program import Program
from oracles.language.types import BOOL


def _saved(site: Site, optional: s.Expression) -> tuple[s.Declare, s.Expression, s.Expression]:
    """A variable for it, the test of that for nil, and its forced unwrapping."""
    variable = s.Variable(next(fresh_names(site.program)), optional.type)
    unwrapped = s.Operation("unwrap", (variable,), optional.type.wrapped)  # type: ignore[union-attr]
    return (
        s.Declare(variable.name, variable.type, False, optional),
        s.Operation("has_value", (variable,), BOOL),
        unwrapped,
    )


def binding_as_test(site: Site) -> Iterator[Program]:
    if isinstance(node := site.node, s.If | s.Guard) and (bound := bound_by(node)):
        saved, test, unwrapped = _saved(site, node.condition)
        declared = s.Declare(bound[0].name, bound[0].type, False, unwrapped)
        if isinstance(node, s.If):
            yield site.replaced((saved, s.If(test, (declared, *node.then), node.otherwise)))
        else:
            yield site.replaced((saved, s.Guard(test, node.otherwise), declared))


def coalescing_as_ternary(site: Site) -> Iterator[Program]:
    if isinstance(node := site.node, s.Coalesce) and runs_with_its_statement(site):
        saved, test, unwrapped = _saved(site, node.value)
        yield site.replaced(s.Ternary(test, unwrapped, node.fallback, node.type), before=(saved,))
