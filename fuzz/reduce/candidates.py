"""From what a pass proposes to a case that is worth compiling: valid, in canonical form, and with a meaning."""

from dataclasses import replace

from fuzz.checking import Subject
from fuzz.reduce.drafts import DeadEndError, case_of, with_checkable_points
from fuzz.reduce.editing import without
from fuzz.reduce.naming import with_canonical_names
from fuzz.reduce.pruning import without_dead_code, without_unused_declarations
from fuzz.reduce.repair import initialize_variables, repair
from oracles.language.case import Case
from oracles.language.program import Program
from oracles.language.types import ScalarType, StructType, TrackedType
from oracles.language.validate import is_valid
from oracles.numeric import evaluate


def tidied(draft: Program) -> Program:
    return with_canonical_names(without_unused_declarations(draft))


def make_candidate(proposal: Program, before: Program, *, sweep: bool, tidy: bool) -> Case | None:
    """`sweep` takes out the code that the proposal leaves dead; `tidy` the declarations, and renames the rest."""
    try:
        draft = repair(proposal, before)
        if is_in_doubt := not _is_runnable(without_unused_declarations(draft)):
            draft = repair(initialize_variables(proposal), before)
        if sweep:
            draft = without_dead_code(draft)
        if is_in_doubt and not _is_runnable(without_unused_declarations(draft)):
            return None  # only a valid program can be renamed
        if tidy:
            draft = tidied(draft)
        return case_of(draft) if _is_runnable(draft) else None
    except DeadEndError:
        return None


def mended(proposal: Program, before: Program) -> Program | None:
    """A valid draft with no unused declarations, for a caller that needs no more."""
    try:
        for initialized in (False, True):
            draft = initialize_variables(proposal) if initialized else proposal
            if _is_runnable(repaired := without_unused_declarations(repair(draft, before))):
                case_of(repaired)  # its points may have no values
                return repaired
    except DeadEndError:
        pass
    return None


def _is_runnable(draft: Program) -> bool:
    """Valid, and within what a case file can say: not every type has extensions."""
    extended = [
        *(each.type for each in draft.conformances),
        *(each.owner for each in draft.functions if each.owner),
    ]
    if not all(isinstance(each, ScalarType | TrackedType | StructType) for each in extended):
        return False
    if not is_valid(with_checkable_points(draft)):
        return False
    entry = draft.entry_function
    outputs = [entry.result, *(each.type for each in entry.parameters if each.inout)]
    inputs = [each.type for each in entry.parameters]
    return all(any(map(draft.is_differentiable, types)) for types in (inputs, outputs))


def gate(case: Case, operations: int) -> Subject | None:
    """The case at those of its points where it is finite, does not trap, and ends within so many operations."""
    while case.points:
        evaluation = evaluate(case, operations)
        if evaluation.defect_point is None:
            return Subject(case, evaluation.expectation)
        case = replace(case, points=without(case.points, evaluation.defect_point))
    return None
