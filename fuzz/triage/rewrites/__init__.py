"""Rewrites of one site. Each is a function from a site to drafts, and gives none where it does not apply.

They serve as experiments on a reduced case, to take known triggers out of a program, and as workarounds.
"""

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum, auto
from functools import partial
from typing import NamedTuple

from fuzz.reduce.candidates import mended
from fuzz.reduce.passes.spellings import PLAINER
from fuzz.triage.rewrites import calls, captures, control, cuts, optionals, spellings, values
from fuzz.triage.sites import Site
from oracles.language.features import STORAGES
from oracles.language.program import Program


class Reach(IntEnum):
    RESPELLING = auto()  # the same meaning in a sister construct; few faults have any one of these as a cure
    REDECLARING = auto()  # a respelling that cures some faults by the way, so it counts only where no other does
    RESHAPING = auto()  # the same meaning, but several things about the site change at once
    CUT = auto()  # another meaning, so it is never offered as a workaround


class Rewrite(NamedTuple):
    words: str  # as a `// workaround:` line has it
    reach: Reach
    propose: Callable[[Site], Iterable[Program]]

    def drafts(self, site: Site) -> Iterator[Program]:
        """The proposals that can be made valid."""
        return filter(None, (mended(proposal, site.program) for proposal in self.propose(site)))


# The least intrusive come first.
REWRITES = (
    Rewrite("write the `repeat` loop with `while`", Reach.RESPELLING, control.repeat_as_while),
    Rewrite("write the `for` loop with `while`", Reach.RESPELLING, control.for_as_while),
    Rewrite("test the loop's condition inside its body", Reach.RESPELLING, control.condition_inside),
    Rewrite("write the `guard` with `if`", Reach.RESPELLING, control.guard_as_if),
    Rewrite("write the ternary with `if`", Reach.RESPELLING, control.ternary_as_if),
    Rewrite("declare the struct's constant fields last", Reach.RESPELLING, values.constant_fields_last),
    Rewrite("spell out the compound assignment", Reach.RESPELLING, values.plain_assignment),
    Rewrite("concatenate in place of `append`", Reach.RESPELLING, values.append_as_concatenation),
    Rewrite("build the array with `append`", Reach.RESPELLING, values.array_by_appending),
    Rewrite("`append` in a loop in place of concatenating", Reach.RESPELLING, values.concatenation_by_appending),
    Rewrite("read the tuple's elements one by one", Reach.RESPELLING, values.elements_one_by_one),
    Rewrite("make the method a free function", Reach.RESPELLING, calls.method_as_function),
    Rewrite("reverse the callee's parameters", Reach.RESPELLING, calls.reverse_parameters),
    Rewrite("add or remove the callee's `@differentiable`", Reach.RESPELLING, calls.toggle_annotation),
    Rewrite("call a concrete copy of the generic function", Reach.RESPELLING, calls.concrete_copy),
    Rewrite("make the generic struct concrete", Reach.RESPELLING, values.concrete_struct),
    Rewrite("test for nil, and then unwrap with `!`", Reach.RESPELLING, optionals.binding_as_test),
    Rewrite("write `??` with a ternary", Reach.RESPELLING, optionals.coalescing_as_ternary),
    Rewrite("run the deferred code at the end of its block", Reach.RESPELLING, captures.defer_at_the_end),
    Rewrite("pass the nested function what it captures", Reach.RESPELLING, captures.captures_as_arguments),
    Rewrite("write the array function as a loop", Reach.RESPELLING, values.array_function_as_loop),
    Rewrite("write the repeats as an array literal", Reach.RESPELLING, values.repeats_as_literal),
    *(Rewrite(words, Reach.RESPELLING, partial(spellings.plainer, change)) for words, change in PLAINER.items()),
    Rewrite("declare it with `var`", Reach.REDECLARING, values.let_as_var),
    Rewrite("let the variable's first value seem to depend on an input", Reach.REDECLARING, values.varying_start),
    Rewrite("copy the value into a `var` first", Reach.RESHAPING, values.through_a_variable),
    Rewrite("return the value in place of assigning it", Reach.RESHAPING, control.return_in_place),
    Rewrite("call the function directly", Reach.RESHAPING, calls.call_directly),
    Rewrite("inline the call", Reach.RESHAPING, calls.inline),
    *(
        Rewrite(f"use an array that {words}", Reach.RESHAPING, partial(values.with_storage, name))
        for name, words in STORAGES.items()
    ),
    Rewrite("remove the code whose result is never read", Reach.RESHAPING, cuts.remove_unread),
    Rewrite("replace the expression", Reach.CUT, cuts.replace_expression),
    Rewrite("flatten or drop the statement", Reach.CUT, cuts.flatten_statement),
    Rewrite("simplify the type", Reach.CUT, cuts.simplify_type),
)
