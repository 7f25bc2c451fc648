"""Of several programs, picks the one with the pairs of site facts that programs seldom have."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product

from fuzz.triage.facts import Survey, is_incidental
from fuzz.triage.probing import pooled_program
from fuzz.triage.triggers import Trigger, matches
from oracles.language.case import Case

SAMPLE = 120  # programs, which take about a CPU-second to count


def rarest(cases: Iterable[Case], features: frozenset[str], avoided: Sequence[Trigger]) -> Case:
    """A site that steering is going to rewrite counts for nothing."""
    counts = _counts(features)
    return max(
        cases,
        key=lambda case: sum(1 / (1 + counts[each]) for each in sorted(_pairs(Survey(case.program), avoided))),
    )


def _pairs(survey: Survey, avoided: Sequence[Trigger] = ()) -> set[tuple[str, str]]:
    """What an active site is, with each other thing that is true of it."""
    rewritten = {site for site, _ in matches(survey, avoided)}
    described = {survey.facts(site) for site in survey.analysed_sites() if site.varied and site not in rewritten}
    return {pair for noun, *facts in described for pair in product([noun], filter(_is_telling, facts))}


@cache
def _is_telling(fact: str) -> bool:
    return not is_incidental(fact)


@cache
def _counts(features: frozenset[str]) -> Counter[tuple[str, str]]:
    """They are those of a fixed sample, so that a program depends on no other that the campaign has run."""
    return Counter(pair for index in range(SAMPLE) for pair in _pairs(pooled_program(features, index)[1]))
