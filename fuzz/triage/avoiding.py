"""Takes the sites that match triggers out of a case, and changes as little else as it can."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from fuzz.reduce.drafts import case_of, draft_of
from fuzz.triage.facts import Survey
from fuzz.triage.rewrites import REWRITES, Reach, Rewrite
from fuzz.triage.sites import Site
from fuzz.triage.triggers import Trigger, matches
from fuzz.triage.vocabulary import nouns_of
from oracles.language.case import Case
from oracles.language.program import Program
from oracles.language.walk import count_statements

Match = tuple[Site, Trigger]
Attempt = tuple[str, tuple[str, ...]]  # a rewrite, and the sort of site that it was made at

# Past this many, taking sites out one by one is slow, and wrecks more than one bold cut does.
MANY_MATCHES = 8


class _Step(NamedTuple):
    attempt: Attempt
    is_cut: bool
    draft: Program
    left: list[Match]


def avoid(case: Case, triggers: Sequence[Trigger]) -> Case:
    """The case itself if nothing in it matches. A trigger that cannot be taken out is left wherever it is."""
    found = first = _matches(draft := draft_of(case), triggers) if triggers else []
    last: dict[Trigger, Attempt] = {}
    while found:
        site, trigger = found[0]
        steps = _steps(site, triggers, trigger, last.get(trigger), len(found))
        step = next(steps, None)
        if step is None:
            return avoid(case, [each for each in triggers if each is not trigger])
        if step.is_cut and trigger not in last and sum(each is trigger for _, each in found) > MANY_MATCHES:
            step = min((step, *steps), key=lambda each: (len(each.left), -count_statements(each.draft)))
        draft, found, last[trigger] = step.draft, step.left, step.attempt
    return replace(case_of(draft), header=case.header) if first else case


def _matches(draft: Program, triggers: Sequence[Trigger]) -> list[Match]:
    return list(matches(Survey(draft), triggers))


def _steps(
    site: Site, triggers: Sequence[Trigger], trigger: Trigger, last: Attempt | None, before: int
) -> Iterator[_Step]:
    """Those that leave fewer matches: the known cure, here or further out, and then cuts.

    A form that no experiment showed to cure may not. The cut that took out the last such site goes first.
    """
    around = list(site.and_around())
    cures = [(rewrite, place) for rewrite in REWRITES if rewrite.words == trigger.cure for place in around]
    cuts = [(rewrite, place) for place in around for rewrite in REWRITES if rewrite.reach is Reach.CUT]
    cuts.sort(key=lambda cut: _attempt(*cut) != last)
    for rewrite, place in (*cures, *cuts):
        for draft in rewrite.drafts(place):
            if len(left := _matches(draft, triggers)) < before:
                yield _Step(_attempt(rewrite, place), rewrite.reach is Reach.CUT, draft, left)


def _attempt(rewrite: Rewrite, place: Site) -> Attempt:
    return rewrite.words, nouns_of(place.node)[-2:]
