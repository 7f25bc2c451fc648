"""All the rules. Within a sort, the simplest comes first."""

from fuzz.generate.families import (
    aggregates,
    arithmetic,
    array_functions,
    arrays,
    branches,
    calls,
    captures,
    classes,
    conditions,
    derivatives,
    errors,
    existentials,
    function_values,
    generics,
    integers,
    jumps,
    loops,
    maths,
    methods,
    optionals,
    switches,
    variables,
    vectors,
)
from fuzz.generate.rules import StatementRule, ValueRule

_FAMILIES = (
    *(variables, arithmetic, aggregates, integers, conditions, maths, branches, loops, jumps),
    *(arrays, calls, methods, generics, function_values),
    *(optionals, errors, captures, derivatives),
    *(switches, classes, array_functions, vectors, existentials),
)
_MEMBERS = [member for family in _FAMILIES for member in vars(family).values()]

STATEMENT_RULES = tuple(member for member in _MEMBERS if isinstance(member, StatementRule))
VALUE_RULES = tuple(member for member in _MEMBERS if isinstance(member, ValueRule))
