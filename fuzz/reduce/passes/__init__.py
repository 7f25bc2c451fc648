"""The reduction passes. Each is a function that proposes simpler drafts, the boldest first.

A proposal need not be valid, smaller or mean the same: the search mends it, and checks all three.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from fuzz.reduce.passes import (
    calls,
    constants,
    control,
    cuts,
    expressions,
    generics,
    signatures,
    spellings,
    types,
    variables,
)
from oracles.language.program import Program


class Pass(NamedTuple):
    propose: Callable[[Program], Iterable[Program]]
    sweep: bool = False  # whether the code that a proposal leaves dead goes with it


# Within a tier, those that remove the most for each candidate come first.
TIERS = (
    (
        Pass(constants.shrink_large_integers),
        Pass(cuts.drop_dead_code),
        Pass(types.simplify_storage),
        Pass(cuts.isolate_statements),
        Pass(cuts.return_early, sweep=True),
        Pass(cuts.drop_functions),
        Pass(cuts.drop_statements, sweep=True),
        Pass(cuts.drop_statements),
        Pass(control.flatten),
        Pass(signatures.drop_unused_parameters),
        Pass(expressions.hoist_operands, sweep=True),
        Pass(spellings.respell_all),
        Pass(generics.make_functions_concrete),
        Pass(calls.resolve_calls),
        Pass(calls.inline_calls),
        Pass(variables.split_tuples),
        Pass(variables.inline_variables),
        Pass(expressions.hoist_operands),
        Pass(types.collapse_types),
        Pass(types.drop_fields),
    ),
    (
        Pass(constants.keep_one_point),
        Pass(cuts.return_a_part),
        Pass(cuts.return_early),
        Pass(control.simplify_control),
        Pass(variables.assign_once),
        Pass(variables.simplify_statements),
        Pass(signatures.lift_into_parameters),
        Pass(signatures.drop_parameters),
        Pass(signatures.drop_closure_parameters),
        Pass(signatures.simplify_results),
        Pass(signatures.simplify_functions),
        Pass(spellings.respell_each),
        Pass(generics.make_structs_concrete),
        Pass(generics.loosen_bounds),
        Pass(types.drop_elements),
        Pass(types.simplify_fields),
        Pass(expressions.shorten_arrays),
        Pass(expressions.replace_with_leaves),
        Pass(expressions.simplify_operations),
        Pass(constants.simplify_literals),
        Pass(constants.simplify_points),
    ),
    (
        Pass(signatures.order_parameters),
        Pass(control.order_statements),
        Pass(expressions.order_operands),
    ),
)
