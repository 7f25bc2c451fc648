"""A trigger: the facts that a site must have for a fault to show there."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from fuzz.triage.facts import Survey, survey_of
from fuzz.triage.sites import Site
from oracles.language.case import Case, Header


@dataclass(frozen=True, slots=True)
class Trigger:
    noun: str
    facts: tuple[str, ...]
    cure: str | None = field(default=None, compare=False)  # the rewrite to try first at a site that matches

    @classmethod
    def parse(cls, text: str, cure: str | None = None) -> "Trigger":
        noun, *facts = (" ".join(part.split()) for part in text.split(";"))
        return cls(noun, tuple(filter(None, facts)), cure)

    def __str__(self) -> str:
        return "; ".join((self.noun, *self.facts))

    @property
    def in_words(self) -> str:
        *others, last = self.facts or [""]
        listed = f"{', '.join(others)} and {last}" if others else last
        return f"{self.noun} that {listed}" if listed else self.noun

    def covers(self, other: "Trigger") -> bool:
        """Whether it is the other with some facts left out."""
        return self.noun == other.noun and set(self.facts) < set(other.facts)


def triggers_in(header: Header) -> tuple[Trigger, ...]:
    return tuple(Trigger.parse(text, header.workaround) for text in header.triggers)


def without_covered(triggers: Iterable[Trigger]) -> tuple[Trigger, ...]:
    """Each once, and none that another covers."""
    every = list(dict.fromkeys(triggers))
    return tuple(each for each in every if not any(other.covers(each) for other in every))


def matches(survey: Survey, triggers: Iterable[Trigger]) -> Iterator[tuple[Site, Trigger]]:
    by_noun: dict[str, list[Trigger]] = {}
    for trigger in triggers:
        by_noun.setdefault(trigger.noun, []).append(trigger)
    for site in survey.sites if by_noun else ():
        for noun in site.nouns:
            for trigger in by_noun.get(noun, ()):
                if survey.has(site, trigger.facts):
                    yield site, trigger


def holds(survey: Survey, triggers: Iterable[Trigger]) -> bool:
    return any(matches(survey, triggers))


def case_holds(case: Case, triggers: Iterable[Trigger]) -> bool:
    return holds(survey_of(case.program), triggers)
