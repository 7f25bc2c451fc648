"""Learns a reduced case's trigger: from the reducer's trials, from experiments, and from fresh programs."""

from collections.abc import Iterable, Sequence

from fuzz.checking import Result
from fuzz.triage.causes import Cause
from fuzz.triage.fitting import COST_OF_A_FACT, DECISIVE, Example, fit
from fuzz.triage.probing import Prober
from fuzz.triage.symptoms import shows
from fuzz.triage.triggers import Trigger
from oracles.language.case import Case

# A large program that passes says less than a near miss: the site may be there and never run, or come to nothing.
LARGE_PASS = 0.4
# A reduction's successive failures are much alike, so each says little that the others do not.
EARLIER_FAILURE = 0.6
# The last trials are the nearest to the reduced case, and a table of more would be slow to fit.
MOST_TRIALS = 250

# What a fact costs in each successive guess. Only a bold one can be shown that facts are not needed.
COSTS = (4.0, 2.0, COST_OF_A_FACT)
PROBES_OF_A_GUESS = 5
# A variant proves the triggers so far too narrow, and cost a reduction. Matching one is worth this share of all the
# near misses, so a cause has few variants before one trigger matches them all.
VARIANT_SHARE = 0.15
LEAST_VARIANT_WEIGHT = 6.0
# What a variant's trigger gains by having the noun of the first. That may be wrong, so a few facts outweigh it.
FIRST_NOUN = 4.0
# A wider trigger is given up if this many fresh programs hold it, and all pass.
FEWEST_TO_REFUTE, MOST_REFUTATIONS = 3, 2


def trial_examples(trials: Sequence[tuple[Case, Result]], failure: Result) -> list[Example]:
    """Those after the reducer's last success are one cut away from the reduced case."""
    outcomes = [(case, shows(result, failure)) for case, result in trials[-MOST_TRIALS:]]
    last = max((number for number, (_, failed) in enumerate(outcomes) if failed), default=-1)
    return [
        Example.of(case.program, failed, EARLIER_FAILURE if failed else 1 if number > last else LARGE_PASS)
        for number, (case, failed) in enumerate(outcomes)
        if failed is not None
    ]


def learn_trigger(case: Case, evidence: Iterable[Example], prober: Prober, likely: frozenset[str]) -> Trigger:
    """Each guess is tried on fresh programs that hold it."""
    examples, tried = list(evidence), set()
    for cost in COSTS:
        if (guess := fit(case.program, examples, cost, likely)) not in tried:
            tried.add(guess)
            outcomes = prober.probe(guess, PROBES_OF_A_GUESS)
            examples += [Example.of(each.program, failed, 1 if failed else LARGE_PASS) for each, failed in outcomes]
    return fit(case.program, examples, likely=likely)


def widen_trigger(
    case: Case, evidence: Iterable[Example], kin: Cause, prober: Prober, likely: frozenset[str]
) -> Trigger:
    """For a variant of a cause: one that matches the earlier shapes too, unless fresh programs refute that.

    It is anchored where the cure applies, if there is one. Then sites that it matches in error are only respelled.
    If not, it is rather anchored as the cause's first trigger is: the rest of a variant may only dodge that.
    """
    assert kin.study
    anchors = likely or frozenset(each.noun for each in kin.triggers[:1])
    odds = DECISIVE if likely else FIRST_NOUN
    examples = [*evidence, *kin.study.near_misses]
    weight = max(LEAST_VARIANT_WEIGHT, VARIANT_SHARE * sum(each.weight for each in examples if not each.failed))
    shapes = [each._replace(weight=weight) for each in kin.study.shapes]
    for _ in range(MOST_REFUTATIONS):
        guess = _with_shared_facts(fit(case.program, [*examples, *shapes], COSTS[1], anchors, odds), case, kin)
        if guess.noun in likely and guess.facts and len(shapes) > 1:  # a right one may seldom fail
            return guess
        outcomes = prober.probe(guess, PROBES_OF_A_GUESS)
        if len(outcomes) < FEWEST_TO_REFUTE or any(failed for _, failed in outcomes):
            return guess
        examples += [Example.of(each.program, False, weight * len(shapes) / 2) for each, _ in outcomes]
    return fit(case.program, examples, likely=anchors, odds=odds)


def _with_shared_facts(guess: Trigger, case: Case, kin: Cause) -> Trigger:
    """A bare noun would switch a construct off. It keeps those facts of an earlier trigger that hold here too."""
    earlier = next((each.facts for each in kin.triggers if each.noun == guess.noun), ())
    variant = Example.of(case.program, True, 1)
    for fact in () if guess.facts else earlier:
        if variant.holds(narrower := Trigger(guess.noun, (*guess.facts, fact))):
            guess = narrower
    return guess
