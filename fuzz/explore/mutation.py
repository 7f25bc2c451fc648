"""Programs that are made from a case, since faults lie next to old faults."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from fuzz.explore.mutators import MUTATORS
from fuzz.explore.splicing import is_number_read, spliced
from fuzz.generate import generate_case
from fuzz.generate.choices import Choices
from fuzz.generate.profile import Profile
from fuzz.reduce.candidates import mended
from fuzz.reduce.drafts import DeadEndError, case_of, draft_of
from fuzz.triage.facts import Survey
from fuzz.triage.sites import Site
from oracles.language.case import Case
from oracles.language.features import features_of
from oracles.language.program import Program
from oracles.language.walk import count_statements

MOST_MUTATIONS = 4
# Most mutators fit few sites.
TRIES_OF_A_MUTATION = 30
# A host or a guest that is generated has at least this many statements.
SMALLEST_PART = 6


def mutant(parent: Case, choices: Choices, profile: Profile) -> Case:
    """With a few small changes."""
    for _ in range(choices.between(1, MOST_MUTATIONS)):
        parent = _changed(parent, lambda site: choices.pick(MUTATORS)(site, choices), choices, profile)
    return parent


def within_new_program(guest: Case, choices: Choices, profile: Profile) -> Case:
    """Together they are of the usual size."""
    host = _generated(choices, profile, less=count_statements(guest.program) + len(guest.points[0]) + 1)
    return _splice(host, guest.program, choices, profile)


def neighbour(parent: Case, choices: Choices, profile: Profile) -> Case:
    """A mutant by itself, as the callee of a little new code, or as its caller."""
    case, way = mutant(parent, choices, profile), choices.below(3)
    if not way:
        return case
    other = _generated(choices, profile, less=profile.bounds.most_statements)
    host, guest = (case, other) if way == 1 else (other, case)
    return joined if (joined := _splice(host, guest.program, choices, profile)) is not host else case


def _generated(choices: Choices, profile: Profile, less: int) -> Case:
    fewest, most = (
        max(SMALLEST_PART, each - less)
        for each in (profile.bounds.fewest_statements, profile.bounds.most_statements)
    )
    bounds = replace(profile.bounds, fewest_statements=fewest, most_statements=most)
    return generate_case(choices, replace(profile, bounds=bounds))


def _splice(host: Case, guest: Program, choices: Choices, profile: Profile) -> Case:
    def propose(site: Site) -> Iterable[Program]:
        return spliced(site, guest, choices) if site.useful and is_number_read(site) else ()

    return _changed(host, propose, choices, profile)


def _changed(case: Case, propose: Callable[[Site], Iterable[Program]], choices: Choices, profile: Profile) -> Case:
    """The case itself if no try gives a valid program that keeps to the features."""
    draft = draft_of(case)
    sites = Survey(draft).analysed_sites()
    for _ in range(TRIES_OF_A_MUTATION):
        with suppress(DeadEndError):
            for new in filter(None, map(partial(mended, before=draft), propose(choices.pick(sites)))):
                if features_of((made := case_of(new)).program) <= profile.features:
                    return made
    return case
