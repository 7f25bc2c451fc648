"""Takes the sites that match triggers out of a case, and changes as little else as it can."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fuzz.reduce.drafts import case_of, draft_of
from fuzz.triage.facts import Survey
from fuzz.triage.rewrites import REWRITES, Reach, Rewrite
from fuzz.triage.sites import Site
from fuzz.triage.triggers import Trigger, matches
from fuzz.triage.vocabulary import nouns_of
from oracles.language.case import Case
from oracles.language.program import Program

Match = tuple[Site, Trigger]
Attempt = tuple[str, tuple[str, ...]]  # a rewrite, and the sort of site that it was made at


def avoid(case: Case, triggers: Sequence[Trigger]) -> Case:
    """The case itself if nothing in it matches. A trigger that cannot be taken out is left wherever it is."""
    found = first = _matches(draft := draft_of(case), triggers) if triggers else []
    last: dict[Trigger, Attempt] = {}
    while found:
        site, trigger = found[0]
        for attempt, draft in _drafts(site, trigger, last.get(trigger)):
            if len(left := _matches(draft, triggers)) < len(found):
                found, last[trigger] = left, attempt
                break
        else:
            return avoid(case, [each for each in triggers if each is not trigger])
    return replace(case_of(draft), header=case.header) if first else case


def _matches(draft: Program, triggers: Sequence[Trigger]) -> list[Match]:
    return list(matches(Survey(draft), triggers))


def _drafts(site: Site, trigger: Trigger, last: Attempt | None) -> Iterator[tuple[Attempt, Program]]:
    """The known cure, here or further out. Then cuts: a form that no experiment showed to cure may not.

    The cut that took out the last such site goes first, since the smaller ones would mostly fail again.
    """
    around = list(site.and_around())
    cures = [(rewrite, place) for rewrite in REWRITES if rewrite.words == trigger.cure for place in around]
    cuts = [(rewrite, place) for place in around for rewrite in REWRITES if rewrite.reach is Reach.CUT]
    cuts.sort(key=lambda cut: _attempt(*cut) != last)
    return (
        (_attempt(rewrite, place), draft) for rewrite, place in (*cures, *cuts) for draft in rewrite.drafts(place)
    )


def _attempt(rewrite: Rewrite, place: Site) -> Attempt:
    return rewrite.words, nouns_of(place.node)[-2:]
