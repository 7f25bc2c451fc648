"""A cause: a reduced case with its triggers."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from fuzz.targets.registry import family_of
from fuzz.triage.facts import Survey
from fuzz.triage.fitting import Example
from fuzz.triage.symptoms import Symptom
from fuzz.triage.triggers import Trigger, holds, without_covered
from oracles.language.case import Case


@dataclass(frozen=True, slots=True)
class Study:
    """What experiments on a reduced case showed."""

    symptom: Symptom  # the one that they were about
    respellings: frozenset[str]  # those that cure it
    blamed: str | None  # a pass of the compiler
    near_misses: tuple[Example, ...]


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

    def bears_on(self, target: str) -> bool:
        return family_of(target) == self.family and target not in self.spared

    def is_held_by(self, case: Case) -> bool:
        return holds(Survey(case.program), self.triggers)

    def says_more_than(self, earlier: "Cause") -> bool:
        return (self.triggers, self.symptoms) != (earlier.triggers, earlier.symptoms)

    def widened(self, variant: "Cause") -> "Cause":
        """With the triggers and symptoms of another case that has turned out to be the same fault."""
        triggers = without_covered((*self.triggers, *variant.triggers))
        symptoms = self.symptoms | variant.symptoms
        spared = self.spared.difference(each.target for each in symptoms)
        return replace(self, triggers=triggers, spared=spared, symptoms=symptoms)


def triggers_of(causes: Iterable[Cause]) -> list[Trigger]:
    return [trigger for cause in causes for trigger in cause.triggers]
