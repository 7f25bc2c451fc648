"""The plainer spellings that the reducer knows, made at one site."""

from collections.abc import Iterator

from fuzz.reduce.passes.spellings import Change, respelled
from fuzz.triage.rewrites.calls import callee_at
from fuzz.triage.sites import Site
from oracles.language import syntax as s
from oracles.language.program import Program
from oracles.language.types import VOID, FunctionType, StructType


def plainer(change: Change, site: Site) -> Iterator[Program]:
    """Of the site and of the declarations that it uses; and then everywhere, for what only changes all at once."""
    if used := {id(each) for each in _used_at(site) if change(each) is not each}:
        yield respelled(site.program, change, used.__contains__)
        yield respelled(site.program, change, lambda _: True)


def _used_at(site: Site) -> Iterator[object]:
    node = site.node
    yield node
    if callee := callee_at(site):
        yield from (callee, *callee.generics, *callee.parameters)
        yield from (each.type for each in callee.parameters if isinstance(each.type, FunctionType))
    for type_ in (getattr(node, "type", VOID), node.base.type if isinstance(node, s.Member) else VOID):
        if isinstance(type_, StructType):
            struct = site.program.struct_by_name[type_.name]
            yield from (struct, *struct.fields)
