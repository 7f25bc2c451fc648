"""A cause: a reduced case with its triggers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from fuzz.targets.registry import family_of
from fuzz.triage.fitting import Example
from fuzz.triage.symptoms import Symptom
from fuzz.triage.triggers import Trigger, case_holds, without_covered
from oracles.language.case import Case

# Those of several variants. A study travels with every task that explains a finding.
MOST_NEAR_MISSES = 200
# Where a component, a complaint, a pass or a manner decides a failure, shapes may be without end. This many are
# kept, and the rest only counted.
ENOUGH_SHAPES = 3


@dataclass(frozen=True, slots=True)
class Study:
    """What experiments on a reduced case showed."""

    symptom: Symptom  # the one that they were about
    respellings: frozenset[str]  # those that cure it
    blamed: str | None  # a pass of the compiler
    near_misses: tuple[Example, ...]
    shapes: tuple[Example, ...] = ()  # its reduced case, and those of its variants
    complaints: frozenset[str] = frozenset()  # of the compiler's verifier
    cores: frozenset[str] = frozenset()  # a digest of what each shape reduces to if it may hold known triggers
    signature: str = ""  # of a crash

    @property
    def has_enough_shapes(self) -> bool:
        return len(self.shapes) >= ENOUGH_SHAPES

    def joined(self, variant: "Study") -> "Study":
        near_misses = tuple(dict.fromkeys((*self.near_misses, *variant.near_misses)))[-MOST_NEAR_MISSES:]
        shapes = tuple(dict.fromkeys((*self.shapes, *variant.shapes)))
        complaints, cores = self.complaints | variant.complaints, self.cores | variant.cores
        return replace(self, near_misses=near_misses, shapes=shapes, complaints=complaints, cores=cores)


@dataclass(frozen=True, slots=True)
class Cause:
    """One that is read from a file has no symptoms or study until they are needed."""

    id: str
    family: str
    case: Case
    triggers: tuple[Trigger, ...]  # any one of them will do
    spared: frozenset[str] = frozenset()  # the targets on which it is known not to show
    symptoms: frozenset[Symptom] = frozenset()
    study: Study | None = None
    component: str | None = None  # of the compiler, if the target names one

    def bears_on(self, target: str) -> bool:
        return family_of(target) == self.family and target not in self.spared

    def is_held_by(self, case: Case) -> bool:
        return case_holds(case, self.triggers)

    def says_more_than(self, earlier: "Cause") -> bool:
        return (self.triggers, self.symptoms) != (earlier.triggers, earlier.symptoms)

    def widened(self, variant: "Cause") -> "Cause":
        """With the triggers and symptoms of another case that has turned out to be the same fault."""
        study = self.study.joined(variant.study) if self.study and variant.study else self.study
        kept = (each for each in self.triggers if not (study and _is_superseded(each, variant.triggers, study)))
        triggers = without_covered((*kept, *variant.triggers))
        symptoms = self.symptoms | variant.symptoms
        spared = self.spared.difference(each.target for each in symptoms)
        return replace(self, triggers=triggers, spared=spared, symptoms=symptoms, study=study)


def _is_superseded(old: Trigger, new: Sequence[Trigger], study: Study) -> bool:
    """Whether the new ones match all that it does, of the shapes that it was learned from and their near misses."""
    matched = (each for each in (*study.shapes, *study.near_misses) if each.holds(old))
    is_learned = any(each.holds(old) for each in study.shapes)
    return old not in new and is_learned and all(any(map(each.holds, new)) for each in matched)


def triggers_of(causes: Iterable[Cause]) -> list[Trigger]:
    return [trigger for cause in causes for trigger in cause.triggers]
