"""Takes the sites that match triggers out of a case, and changes as little else as it can."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fuzz.reduce.drafts import case_of, draft_of
from fuzz.triage.facts import Survey
from fuzz.triage.rewrites import REWRITES, Reach, Rewrite
from fuzz.triage.sites import Site
from fuzz.triage.triggers import Trigger, matches
from oracles.language.case import Case
from oracles.language.program import Program

Match = tuple[Site, Trigger]


def avoid(case: Case, triggers: Sequence[Trigger]) -> Case:
    """The case itself if nothing in it matches. A trigger that cannot be taken out is left wherever it is."""
    found = first = _matches(draft := draft_of(case), triggers) if triggers else []
    while found:
        for draft in _drafts(*found[0]):
            if len(left := _matches(draft, triggers)) < len(found):
                found = left
                break
        else:
            return avoid(case, [each for each in triggers if each is not found[0][1]])
    return replace(case_of(draft), header=case.header) if first else case


def _matches(draft: Program, triggers: Sequence[Trigger]) -> list[Match]:
    return list(matches(Survey(draft), triggers))


def _drafts(site: Site, trigger: Trigger) -> Iterator[Program]:
    """The known cure, here or further out. Then cuts: a form that no experiment showed to cure may not."""
    around = list(site.and_around())
    attempts: list[tuple[Rewrite, Site]] = [
        *((rewrite, place) for rewrite in REWRITES if rewrite.words == trigger.cure for place in around),
        *((rewrite, place) for place in around for rewrite in REWRITES if rewrite.reach is Reach.CUT),
    ]
    return (draft for rewrite, place in attempts for draft in rewrite.drafts(place))
