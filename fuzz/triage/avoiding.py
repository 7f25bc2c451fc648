"""Takes the sites that match triggers out of a case, and changes as little else as it can."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from fuzz.reduce.drafts import case_of, draft_of
from fuzz.triage.facts import survey_of
from fuzz.triage.rewrites import REWRITES, Reach, Rewrite
from fuzz.triage.sites import Site
from fuzz.triage.triggers import Trigger, matches
from oracles.language.case import Case
from oracles.language.program import Program
from oracles.language.walk import count_statements

Attempt = tuple[str, tuple[str, ...]]  # a rewrite, and the sort of site that it was made at

# Past this many, taking sites out one by one is slow, and wrecks more than one bold cut does.
MANY_MATCHES = 8
# Taking one trigger out may bring in another, but seldom twice.
ROUNDS = 4


class _Step(NamedTuple):
    attempt: Attempt
    draft: Program
    left: list[Site]


def avoid(case: Case, triggers: Sequence[Trigger]) -> Case:
    """The case itself if nothing in it matches. A trigger that cannot be taken out is left wherever it is."""
    if not triggers:
        return case
    draft = first = draft_of(case)
    removable = list(dict.fromkeys(triggers))
    for _ in range(ROUNDS):
        if not (held := dict.fromkeys(trigger for _, trigger in matches(survey_of(draft), removable))):
            break
        for trigger in held:
            if rest := _without(draft, trigger, [each for each in removable if each is not trigger]):
                draft = rest
            else:
                removable.remove(trigger)
    return case if draft is first else replace(case_of(draft), header=case.header)


def _without(draft: Program, trigger: Trigger, others: Sequence[Trigger]) -> Program | None:
    """By the known cure, at a site or further out, or else by a cut: a form that was not shown to cure may not."""
    sites = _matching(draft, [trigger])
    last: Attempt | None = None
    while sites:
        around = list(sites[0].and_around())
        cures = [(rewrite, place) for rewrite in REWRITES if rewrite.words == trigger.cure for place in around]
        cured = _steps(cures, trigger, len(sites))
        if (step := next((each for each in cured if not _brings_in(others, draft, each.draft)), None)) is None:
            cuts = [(rewrite, place) for place in around for rewrite in REWRITES if rewrite.reach is Reach.CUT]
            # The cut that took out the last site goes first, since the smaller ones would mostly fail again.
            steps = _steps(sorted(cuts, key=lambda cut: _attempt(*cut) != last), trigger, len(sites))
            if last is None and len(sites) > MANY_MATCHES:
                step = min(steps, key=lambda each: (len(each.left), -count_statements(each.draft)), default=None)
            else:
                step = next(steps, None)
            if step is None:
                return None
            last = step.attempt
        draft, sites = step.draft, step.left
    return draft


def _steps(attempts: Iterable[tuple[Rewrite, Site]], trigger: Trigger, before: int) -> Iterator[_Step]:
    """Those that leave fewer matches."""
    for rewrite, place in attempts:
        for draft in rewrite.drafts(place):
            if len(left := _matching(draft, [trigger])) < before:
                yield _Step(_attempt(rewrite, place), draft, left)


def _brings_in(triggers: Sequence[Trigger], old: Program, new: Program) -> bool:
    """Two cures may each write what the other avoids."""
    count = len(_matching(new, triggers)) if triggers else 0
    return count > 0 and count > len(_matching(old, triggers))


def _matching(draft: Program, triggers: Sequence[Trigger]) -> list[Site]:
    return [site for site, _ in matches(survey_of(draft), triggers)]


def _attempt(rewrite: Rewrite, place: Site) -> Attempt:
    return rewrite.words, place.nouns[-2:]
