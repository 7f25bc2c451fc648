"""Calls, made another way."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from fuzz.reduce.editing import fresh_names, with_function, with_types
from fuzz.reduce.passes.calls import inlined, resolved
from fuzz.reduce.passes.cuts import own_returns
from fuzz.reduce.passes.signatures import as_free_function, with_parameters
from fuzz.triage.rewrites.control import runs_with_its_statement
from fuzz.triage.sites import Site
from oracles.language import syntax as s
from oracles.language.program import Function, Program, bind
from oracles.language.types import parameters_in


def callee_at(site: Site) -> Function | None:
    """A site that is a callee's own head stands for it too."""
    if isinstance(site.node, s.Call):
        return site.program.function_by_key[site.node.function]
    return site.function if site.parent is None and site.function.key != site.program.entry else None


def _unused_name(program: Program) -> str:
    taken = {word for function in program.functions for word in (function.key, function.name)}
    return next(name for number in count() if (name := f"helper{number}") not in taken)


def method_as_function(site: Site) -> Iterator[Program]:
    if (callee := callee_at(site)) and callee.owner:
        freed = as_free_function(callee, next(fresh_names(site.program)))
        yield with_function(site.program, replace(freed, name=_unused_name(site.program)))


def reverse_parameters(site: Site) -> Iterator[Program]:
    if (callee := callee_at(site)) and len(callee.parameters) > 1:
        if callee.owner:
            callee = replace(
                as_free_function(callee, next(fresh_names(site.program))), name=_unused_name(site.program)
            )
        yield with_parameters(with_function(site.program, callee), callee, range(len(callee.parameters))[::-1])


def toggle_annotation(site: Site) -> Iterator[Program]:
    if callee := callee_at(site):
        yield with_function(site.program, replace(callee, differentiable=not callee.differentiable))


def concrete_copy(site: Site) -> Iterator[Program]:
    call, program = site.node, site.program
    if isinstance(call, s.Call) and call.type_arguments and not any(map(parameters_in, call.type_arguments)):
        callee, name = program.function_by_key[call.function], _unused_name(program)
        copy = with_types(
            as_free_function(callee, next(fresh_names(program))), bind(callee.generics, call.type_arguments)
        )
        draft = site.replaced(replace(call, function=name, type_arguments=()))
        yield replace(draft, functions=(replace(copy, key=name, name=name, generics=()), *draft.functions))


def call_directly(site: Site) -> Iterator[Program]:
    return (site.replaced(call) for call in resolved(site.node, site.program))


def inline(site: Site) -> Iterator[Program]:
    callee, statement = callee_at(site), site.statement
    returns_early = callee is not None and any(each is not callee.body[-1] for each in own_returns(callee.body))
    if statement and runs_with_its_statement(site) and not returns_early:
        # The last of the forms gives each argument a variable, so it is the one that keeps the meaning.
        for block in list(inlined(statement.node, site.node, site.program, fresh_names(site.program)))[-1:]:
            yield statement.replaced(block)
