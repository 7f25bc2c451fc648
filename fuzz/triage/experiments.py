"""Experiments on a reduced case: rewrite one site at a time, and see which rewrites cure it."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from fuzz.checking import Result, Subject, check_batch
from fuzz.reduce.candidates import gate, tidied
from fuzz.reduce.drafts import case_of, draft_of
from fuzz.targets.base import Target
from fuzz.triage.facts import Survey
from fuzz.triage.rewrites import REWRITES, Reach, Rewrite
from fuzz.triage.sites import Site
from fuzz.triage.symptoms import shows
from oracles.language import syntax as s
from oracles.language.case import Case
from oracles.language.casefile import format_case
from oracles.language.program import Program
from oracles.language.types import REALS
from oracles.numeric import DEFAULT_BUDGET

# A reduced case has a few dozen. The limit is for one whose reduction was cut short.
MOST_EXPERIMENTS = 80
# For each step that follows reduction: experiments, a second reduction, and probes. They take seconds, unless each
# failure is a hang that has to be waited out.
SECONDS_A_STEP = 60.0
# A failure that shows in half of its runs gets through this many one time in sixteen.
CONTROL_RUNS = 4


def _activated(site: Site) -> Iterator[Program]:
    if isinstance(site.node, s.Literal) and site.node.type in REALS:
        fitting = (each for each in site.function.parameters if each.type == site.node.type)
        yield from (site.replaced(s.Variable(each.name, each.type)) for each in fitting)


# The reducer only ever makes values constant, so its trials cannot show that being constant matters.
_ACTIVATING = Rewrite("put a parameter in place of the literal", Reach.CUT, _activated)


@dataclass(frozen=True, slots=True)
class Experiment:
    rewrite: Rewrite
    site: Site
    case: Case
    failed: bool
    same_meaning: bool


def experiments(subject: Subject, failure: Result, target: Target) -> list[Experiment]:
    """Those that had a clear outcome, the least intrusive first."""
    variants = islice(_variants(subject.case, target), MOST_EXPERIMENTS)
    deadline = time.monotonic() + SECONDS_A_STEP
    tried: list[Experiment] = []
    while batch := list(islice(variants, max(1, target.batch_size))):
        results = check_batch([variant for *_, variant in batch], [target], confirm=False)
        tried += (
            Experiment(rewrite, site, variant.case, failed, _means_the_same(variant, subject))
            for (rewrite, site, variant), [result] in zip(batch, results, strict=True)
            if (failed := shows(result, failure)) is not None
        )
        if time.monotonic() > deadline:
            break
    if cures(tried) and not _is_steady(subject, failure, target, deadline):
        return [each for each in tried if each.failed]
    return tried


def _is_steady(subject: Subject, failure: Result, target: Target, deadline: float) -> bool:
    """If the case itself passes now and then, a rewrite that passes shows nothing."""
    turns = (each for each in range(CONTROL_RUNS) if time.monotonic() < deadline)
    runs = (check_batch([subject], [target], confirm=False) for _ in turns)
    return all(shows(result, failure) is not False for [[result]] in runs)


def cures(tried: Sequence[Experiment]) -> list[Experiment]:
    return [each for each in tried if not each.failed and each.same_meaning and each.rewrite is not _ACTIVATING]


def nouns_respelled(tried: Sequence[Experiment]) -> frozenset[str]:
    """Of the sites that a sister construct cures. The fault is likelier there than next to them."""
    sites = (each.site for each in cures(tried) if each.rewrite.reach is Reach.RESPELLING)
    return frozenset(site.nouns[0] for site in sites)


def _variants(case: Case, target: Target) -> Iterator[tuple[Rewrite, Site, Subject]]:
    survey, seen = Survey(draft_of(case)), {format_case(case)}
    for rewrite in (*(each for each in REWRITES if each.reach is not Reach.CUT), _ACTIVATING):
        for site in survey.analysed_sites():
            for draft in islice(rewrite.drafts(site), 1):
                variant = gate(case_of(tidied(draft)), DEFAULT_BUDGET)
                if (
                    variant
                    and variant.features <= target.features
                    and (text := format_case(variant.case)) not in seen
                ):
                    seen.add(text)
                    yield rewrite, site, variant


def _means_the_same(variant: Subject, original: Subject) -> bool:
    """By the oracle, at the case's points. Fields that move take their numbers with them, so order is ignored."""

    def numbers(subject: Subject) -> list[float]:
        points = subject.expectation.points if subject.expectation else ()
        return sorted(number for each in points for number in (*each.values, *each.jacobian.flat))

    new, old = numbers(variant), numbers(original)
    return len(new) == len(old) and bool(np.allclose(new, old))
