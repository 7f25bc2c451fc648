"""From what a pass proposes to a case that is worth compiling: valid, in canonical form, and with a meaning."""

from dataclasses import replace

from fuzz.checking import Subject
from fuzz.reduce.drafts import DeadEndError, case_of
from fuzz.reduce.editing import without
from fuzz.reduce.naming import with_canonical_names
from fuzz.reduce.pruning import without_dead_code, without_unused_declarations
from fuzz.reduce.repair import initialize_variables, repair
from oracles.language.case import Case
from oracles.language.program import Program
from oracles.language.validate import is_valid
from oracles.numeric import evaluate


def tidied(draft: Program) -> Program:
    return with_canonical_names(without_unused_declarations(draft))


def make_candidate(proposal: Program, before: Program, *, sweep: bool, tidy: bool) -> Case | None:
    """`sweep` takes out the code that the proposal leaves dead; `tidy` the declarations, and renames the rest."""
    try:
        draft = repair(proposal, before)
        if not _is_runnable(case_of(without_unused_declarations(draft)).program):
            draft = repair(initialize_variables(proposal), before)
        if sweep:
            draft = without_dead_code(draft)
        case = case_of(tidied(draft) if tidy else draft)
    except DeadEndError:
        return None
    return case if _is_runnable(case.program) else None


def _is_runnable(program: Program) -> bool:
    if not is_valid(program):
        return False
    entry = program.entry_function
    outputs = [entry.result, *(each.type for each in entry.parameters if each.inout)]
    inputs = [each.type for each in entry.parameters]
    return all(any(map(program.is_differentiable, types)) for types in (inputs, outputs))


def gate(case: Case, operations: int) -> Subject | None:
    """The case at those of its points where it is finite, does not trap, and ends within so many operations."""
    while case.points:
        evaluation = evaluate(case, operations)
        if evaluation.defect_point is None:
            return Subject(case, evaluation.expectation)
        case = replace(case, points=without(case.points, evaluation.defect_point))
    return None
