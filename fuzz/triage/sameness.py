"""Whether two reduced cases show one fault. With no fix to try, it takes a cure or a trigger that they share."""

from fuzz.reduce.passes.spellings import SWEEPING
from fuzz.triage.causes import Cause, Study
from fuzz.triage.fitting import DECISIVE, Example, fit
from fuzz.triage.probing import Prober
from fuzz.triage.symptoms import Kind
from fuzz.triage.triggers import Trigger
from fuzz.triage.vocabulary import CALL, NOUNS, STATEMENT, VARIABLE

# A joint trigger that matches more of the two cases' near misses than this is not worth trying.
MOST_NEAR_MISSES_MATCHED = 0.25
# Where two faults are distinct, few of the programs between them fail.
PROBES_IN_A_ROUND, ROUNDS, FAILURES_NEEDED = 3, 2, 3

_FILLERS = frozenset((VARIABLE, "a literal", "a declaration", "an expression statement"))
_STRUCTURES = frozenset(nouns[0] for nouns in NOUNS.values() if STATEMENT in nouns or CALL in nouns) - _FILLERS


def plainly_same(old: Cause, new: Cause) -> bool:
    """What can be told without running anything."""
    assert new.study
    if old.family != new.family or (old.study and old.study.symptom.kind.rules_out(new.study.symptom.kind)):
        return False
    if old.study and (old.study.complaints or new.study.complaints):
        return bool(old.study.complaints & new.study.complaints)
    if _need_different_passes(old, new):
        return False
    if old.component or new.component:
        return old.component == new.component and new.study.symptom in old.symptoms
    if old.study and _are_cured_apart(old.study, new.study):
        return False
    if old.study and old.study.cores & new.study.cores and not _may_have_slid(old.study, new.study):
        return True
    shared = old.study.respellings & new.study.respellings if old.study else frozenset()
    if old.study and shared and not (shared.issubset(SWEEPING) and _need_other_constructs(old, new)):
        return old.study.symptom.kind is new.study.symptom.kind or old.is_held_by(new.case)
    if old.study and (_by_one_pass(old.study, new.study) or _in_one_manner(old, new)):
        return True
    if old.study and _crash_alike(old.study, new.study) and new.is_held_by(old.case):
        return True
    if new.study.symptom not in old.symptoms:
        return False
    # A known case without a trigger may be unreduced, so all that can be asked is whether it holds the new one.
    holds = old.is_held_by(new.case) if old.triggers else new.is_held_by(old.case)
    holds = holds or any(wide.covers(narrow) for wide in new.triggers for narrow in old.triggers)
    return holds and not _need_other_constructs(old, new)


def _need_other_constructs(old: Cause, new: Cause) -> bool:
    """Whether each needs a construct that the other does without, and one of those is a statement or a call.

    Both are reduced, so a variant would be an old shape with something more, or with values of another sort.
    """
    if not (old.study and new.study) or _crash_alike(old.study, new.study):
        return False
    ours, *olds = (
        each.constructs
        for each in (
            Example.of(new.case.program, True, 1),
            Example.of(old.case.program, True, 1),
            *old.study.shapes,
        )
    )
    only_new, only_old = ours.difference(_FILLERS, *olds), frozenset.intersection(*olds) - ours - _FILLERS
    return bool(only_new and only_old and (only_new | only_old) & _STRUCTURES)


def _crash_alike(old: Study, new: Study) -> bool:
    return new.symptom.kind is Kind.COMPILER and bool(new.signature) and old.signature == new.signature


def _are_cured_apart(old: Study, new: Study) -> bool:
    """Whether each has a respelling that the other lacks. Where wild memory decides, a cure may be chance."""
    is_steady = {old.symptom.kind, new.symptom.kind} <= {Kind.NUMBERS, Kind.LEAK}
    return is_steady and bool(old.respellings - new.respellings and new.respellings - old.respellings)


def _may_have_slid(old: Study, new: Study) -> bool:
    """With known triggers allowed, one wrong gradient may reduce to another. A cure of its own gives that away."""
    return new.symptom.kind is Kind.NUMBERS and bool(new.respellings) and not new.respellings & old.respellings


def _need_different_passes(old: Cause, new: Cause) -> bool:
    """Whether both are wrong code, and one shows on a target that lacks the pass which the other is blamed on."""
    if (
        not (old.study and new.study and _are_wrong_code(old.study, new.study))
        or old.study.blamed == new.study.blamed
    ):
        return False
    return any(each.target in other.spared for one, other in ((old, new), (new, old)) for each in one.symptoms)


def _are_wrong_code(old: Study, new: Study) -> bool:
    return Kind.COMPILER not in (old.symptom.kind, new.symptom.kind)


def _by_one_pass(old: Study, new: Study) -> bool:
    """Wrong code shows in many ways and shapes, so the optional pass that makes it says more than either.

    A crash names a pass too, but often one that every program needs, and that has many faults.
    """
    is_blamed_alike = bool(new.blamed) and old.blamed == new.blamed
    return _are_wrong_code(old, new) and is_blamed_alike and _may_look_alike(old, new)


def _in_one_manner(old: Cause, new: Cause) -> bool:
    """Few faults misuse memory in any one distinctive way, so two cases that nothing tells apart are one."""
    assert old.study and new.study
    kind, cures = new.study.symptom.kind, (old.study.respellings, new.study.respellings)
    is_alike = kind is old.study.symptom.kind and old.study.blamed == new.study.blamed
    return kind.is_distinctive and is_alike and not all(cures)


def _may_look_alike(old: Study, new: Study) -> bool:
    """A wild pointer may hit anything, so only the other distinctive ways tell two cases apart."""
    kinds = {old.symptom.kind, new.symptom.kind}
    return len(kinds) == 1 or not any(each.is_distinctive and each is not Kind.STRAY for each in kinds)


def joined(old: Cause, new: Cause, prober: Prober) -> Trigger | None:
    """A trigger that matches both cases, if fresh programs that hold it fail."""
    assert new.study
    if old.study is None or (old.study.respellings and new.study.respellings):
        return None
    if old.component or new.component or old.study.complaints or new.study.complaints:
        return None
    if _need_other_constructs(old, new) and old.is_held_by(new.case):
        return None
    blamed_alike = old.study.blamed == new.study.blamed
    if not (blamed_alike and _may_look_alike(old.study, new.study)) or not (
        new.study.blamed or new.study.symptom in old.symptoms
    ):
        return None
    near_misses = (*old.study.near_misses, *new.study.near_misses)
    ruled_out = [each for each in near_misses if not any(map(each.holds, (*old.triggers, *new.triggers)))]
    theirs = Example.of(old.case.program, True, DECISIVE)
    joint = fit(new.case.program, [theirs, *ruled_out], cost=0.5)
    matched = sum(each.holds(joint) for each in ruled_out)
    if not theirs.holds(joint) or matched > MOST_NEAR_MISSES_MATCHED * len(ruled_out):
        return None
    failures = 0
    for _ in range(ROUNDS):
        if not (failures := failures + sum(failed for _, failed in prober.probe(joint, PROBES_IN_A_ROUND))):
            break
    return joint if failures >= FAILURES_NEEDED else None
