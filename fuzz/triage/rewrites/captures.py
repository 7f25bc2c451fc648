"""Code that runs later, written without capturing."""

from collections.abc import Iterator
from dataclasses import replace

from fuzz.reduce.editing import fresh_names, transform, variables_in, with_function, with_values, written_by
from fuzz.triage.sites import Site
from oracles.language import syntax as s
from oracles.language.program import Program
from oracles.language.walk import declared_names, descendants


def defer_at_the_end(site: Site) -> Iterator[Program]:
    """At a `defer` or inside one, if its block can be left only at its end."""
    deferred = next((each for each in site.and_around() if isinstance(each.node, s.Defer)), None)
    if deferred is None or deferred.parent is None:
        return
    block = tuple(each.node for each in deferred.parent.named(deferred.field))
    at = deferred.parent.named(deferred.field).index(deferred)
    rest: s.Block = block[at + 1 :]
    ending: s.Block = ()
    if rest and isinstance(last := rest[-1], s.Return | s.Break | s.Continue):
        rest, ending = rest[:-1], (last,)
        if isinstance(last, s.Return) and last.value:
            result = s.Variable(next(fresh_names(site.program)), last.value.type)
            rest, ending = (*rest, s.Declare(result.name, result.type, False, last.value)), (s.Return(result),)
    if not any(isinstance(each, s.Return | s.Break | s.Continue | s.Throw | s.Defer) for each in descendants(rest)):
        new = (*block[:at], *rest, *deferred.node.body, *ending)
        holder = deferred.parent.node
        changed = replace(holder, **{deferred.field: new})
        yield with_function(
            site.program, transform(site.function, lambda old, kept: changed if old is holder else kept)
        )


def captures_as_arguments(site: Site) -> Iterator[Program]:
    """At a nested function or inside one. What it writes stays captured."""
    inner = next(
        (each for each in site.and_around() if isinstance(each.node, s.Closure) and each.node.nested), None
    )
    if inner is None or inner.parent is None:
        return
    closure, name = inner.node, inner.parent.node.name
    own = {each for node in descendants(closure) for each in declared_names(node)}
    kept = written_by(closure, site.program)
    read = [each for each in variables_in(closure) if each.name not in own and each not in kept]
    fresh = fresh_names(site.program)
    parameters = {each.name: s.Variable(next(fresh), each.type) for each in read}
    type_ = replace(closure.type, parameters=(*closure.type.parameters, *(each.type for each in read)))
    names = (*closure.parameters, *(each.name for each in parameters.values()))

    def change(_: object, new: object) -> object:
        match new:
            case s.Declare(declared) if declared == name:
                return s.Declare(
                    name, type_, False, s.Closure(names, with_values(closure.body, parameters), type_, True)
                )
            case s.ValueCall(s.Variable(called), arguments, result) if called == name:
                return s.ValueCall(s.Variable(name, type_), (*arguments, *read), result)
        return new

    if read:
        yield with_function(site.program, transform(site.function, change))
