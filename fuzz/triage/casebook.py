"""The causes that an investigation knows. One that came from a file is run and studied only when that is needed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from fuzz.checking import Result
from fuzz.targets.base import Target
from fuzz.triage.causes import Cause
from fuzz.triage.discovery import examined, studied
from fuzz.triage.facts import survey_of
from fuzz.triage.symptoms import symptoms_of
from fuzz.triage.triggers import holds
from oracles.language.case import Case

# A study takes dozens of compilations, and a corpus has dozens of cases that fail alike. A variant of a case shares
# most of its facts, so a new cause has only this many studied for it, the likest first.
MOST_STUDIED = 4

# What this process has found out about causes that came from files, for each set of open targets.
_EXAMINED: WeakKeyDictionary[Target, dict[tuple[object, ...], Cause]] = WeakKeyDictionary()


class Casebook:
    def __init__(self, targets: Sequence[Target], causes: Iterable[Cause]) -> None:
        """The targets are of one family."""
        self.targets = {target.name: target for target in targets}
        self.causes = {cause.id: cause for cause in causes if cause.family == targets[0].family}
        self._examined = _EXAMINED.setdefault(targets[0], {})

    def held_and_absent(self, case: Case, target: str) -> tuple[list[Cause], list[Cause]]:
        """Those that bear on the target, by whether the case holds their triggers."""
        survey = survey_of(case.program)
        bearing = [(each, holds(survey, each.triggers)) for each in self.causes.values() if each.bears_on(target)]
        return [each for each, is_held in bearing if is_held], [each for each, is_held in bearing if not is_held]

    def suspects(self, case: Case, target: str) -> list[Cause]:
        held, _ = self.held_and_absent(case, target)
        return [cause for cause in map(self._with_symptoms, held) if cause.symptoms]

    def failing_as(self, failure: Result) -> list[Cause]:
        return explaining([self._with_symptoms(each) for each in list(self.causes.values())], failure)

    def comparable_with(self, new: Cause) -> list[Cause]:
        """Every cause, with as much found out as a comparison with the new one needs."""
        facts, kinds, alike = _facts_of(new.case), {each.kind for each in new.symptoms}, 0

        def likeness(cause: Cause) -> float:
            theirs = _facts_of(cause.case)
            return len(facts & theirs) / len(facts | theirs)

        given = [each for each in self.causes.values() if each.case.path or not each.study]
        for old in sorted(given, key=likeness, reverse=True):
            if alike < MOST_STUDIED or not old.triggers or old.is_held_by(new.case):
                symptoms = sorted(each for each in self._with_symptoms(old).symptoms if each.kind in kinds)
                alike += bool(symptoms)
                if symptoms and not self.causes[old.id].study:
                    self._study(self.causes[old.id], self.targets[symptoms[0].target])
        return list(self.causes.values())

    def _study(self, cause: Cause, target: Target) -> None:
        key = cause.case, *self.targets
        self._examined[key] = studied(self._examined[key], target)
        self._with_symptoms(cause)

    def _with_symptoms(self, cause: Cause) -> Cause:
        if cause.study is None:
            key = cause.case, *self.targets
            if key not in self._examined:
                self._examined[key] = examined(cause, list(self.targets.values()))
            found = self._examined[key]
            cause = self.causes[cause.id] = replace(
                cause, symptoms=cause.symptoms | found.symptoms, study=found.study, component=found.component
            )
        return cause


def explaining(causes: Iterable[Cause], failure: Result) -> list[Cause]:
    return [cause for cause in causes if symptoms_of([failure]) <= cause.symptoms]


def _facts_of(case: Case) -> set[str]:
    survey = survey_of(case.program)
    return {fact for site in survey.sites for fact in survey.facts(site)}
