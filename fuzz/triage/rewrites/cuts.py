"""Rewrites that take something away. They are the last resort, and one of them fits nearly every site."""

from collections.abc import Iterator

from fuzz.reduce.editing import written_by
from fuzz.reduce.passes.control import flattened
from fuzz.reduce.passes.expressions import operands_in_place_of
from fuzz.reduce.passes.types import collapsed, without_field
from fuzz.triage.sites import Site
from oracles.language import syntax as s
from oracles.language.program import Program
from oracles.language.types import StructType
from oracles.language.walk import descendants, root_of


def remove_unread(site: Site) -> Iterator[Program]:
    """A write to a variable that no later statement names, outside loops."""
    if not isinstance(site.node, s.Assign | s.Append) or site.useful or site.parent is None or site.parent.parent:
        return
    later = tuple(each.node for each in site.parent.parts[site.parent.parts.index(site) + 1 :])
    variable = root_of(site.node.place)
    if written_by(site.node, site.program) == [variable] and variable not in descendants(later):
        yield site.replaced(())


def replace_expression(site: Site) -> Iterator[Program]:
    """An operand is preferred to a stand-in, since more of the program then stays active."""
    if isinstance(site.node, s.Expression):
        simpler = list(operands_in_place_of(site.node))
        yield from map(site.replaced, simpler[1:] + simpler[:1])


def flatten_statement(site: Site) -> Iterator[Program]:
    if site.is_statement:
        yield from map(site.replaced, (*flattened(site.node), ()))


def simplify_type(site: Site) -> Iterator[Program]:
    if type_ := getattr(site.node, "type", None):
        if isinstance(type_, StructType):
            struct = site.program.struct_by_name[type_.name]
            for position in range(len(struct.fields) if len(struct.fields) > 1 else 0):
                yield without_field(site.program, struct, position)
        yield from collapsed(site.program, type_)
