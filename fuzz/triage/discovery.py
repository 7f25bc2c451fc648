"""From a failure that nothing known explains to its cause: reduced, with a trigger, a workaround and a pass."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from fuzz.case_files import CASE
from fuzz.checking import Result, Subject, check_batch, judge_observation
from fuzz.digests import digest
from fuzz.reduce import Budget, Failure, Listener, Memory, header_for, reduce_case
from fuzz.reduce.candidates import gate
from fuzz.targets.base import Target
from fuzz.triage.avoiding import avoid
from fuzz.triage.causes import Cause, Study
from fuzz.triage.experiments import SECONDS_A_STEP, Experiment, cures, experiments, nouns_respelled
from fuzz.triage.fitting import Example
from fuzz.triage.learning import learn_trigger, trial_examples, widen_trigger
from fuzz.triage.probing import Prober
from fuzz.triage.rewrites import Reach
from fuzz.triage.symptoms import Kind, kind_of, shows, signature_of, symptoms_of
from fuzz.triage.triggers import Trigger, case_holds
from oracles.language import syntax as s
from oracles.language.case import Case, Header
from oracles.language.casefile import format_case, parse_case
from oracles.language.printer import print_declarations
from oracles.language.walk import count_statements, descendants
from oracles.numeric import LARGE_BUDGET
from oracles.observation import Observation
from oracles.verdicts import Verdict

# A larger known case has not been reduced, and experiments on it would be slow and say little.
MOST_STATEMENTS_STUDIED = 15
# Each experiment changes one thing and keeps the meaning, so it says more than a trial. So does the
# unreduced case, which the trigger had better match.
EXPERIMENT_WEIGHT = 2
# A case that is already reduced takes a few dozen.
CORE_CANDIDATES = 200

_EARLY_WAYS_OUT = (s.Throw, s.Break, s.Continue)
_WAYS = (*_EARLY_WAYS_OUT, s.For, s.While, s.Repeat, s.Do, s.Defer)

_MEMORIES: WeakKeyDictionary[Target, Memory] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True)
class Discovery:
    cause: Cause  # its case states the title, the trigger and the workaround
    failures: tuple[Result, ...]  # the first is the one that was kept
    finished: bool  # false if the budget for reduction ran out
    cured: Case | None  # the case with the workaround

    @property
    def blamed(self) -> str | None:
        return self.cause.study.blamed if self.cause.study else None


def discover(
    case: Case,
    failure: Result,
    targets: Sequence[Target],
    known: Sequence[Trigger],
    budget: Budget,
    listener: Listener,
    kin_of: Callable[[Cause], Cause | None],
) -> Discovery | None:
    """No candidate holds a known trigger, so the reducer cannot slide to a known cause. None if it never fails.

    `kin_of` gets the cause before it has a trigger, and gives a studied one of which it is plainly a variant.
    """
    target = next(each for each in targets if each.name == failure.target)
    trials: list[tuple[Case, Result]] = []
    reduction = reduce_case(
        case,
        failure,
        target,
        budget,
        replace(listener, on_trial=lambda *trial: trials.append(trial)),
        _MEMORIES.setdefault(target, Memory()),
        admits=lambda candidate: not case_holds(candidate, known),
        loosely=True,
    )
    if reduction is None:
        return None
    subject, kept = reduction.subject, reduction.result
    tried = [
        each for each in experiments(subject, kept, target) if not (each.failed and case_holds(each.case, known))
    ]
    evidence = [Example.of(case.program, True, EXPERIMENT_WEIGHT), *trial_examples(trials, kept), *_examples(tried)]
    [others] = check_batch([subject], [each for each in targets if each is not target])
    [symptom] = symptoms_of([kept])
    failures = (kept, *(each for each in others if (kind := kind_of(each)) and not kind.rules_out(symptom.kind)))
    cause = Cause(
        f"{kept.verdict}-{digest(target.options.setting(target.family), print_declarations(subject.case.program))}",
        target.family,
        subject.case,
        (),
        frozenset(each.target for each in others if each.verdict is Verdict.PASS),
        symptoms_of(failures),
        _study(
            subject, kept, target, tried, evidence, _core(subject.case, kept, target) if known else subject.case
        ),
        target.component(subject.case),
    )
    prober, kin, likely = Prober(target, kept, known), kin_of(cause), nouns_respelled(tried)
    if (
        kin
        and (held := [each for each in kin.triggers if case_holds(subject.case, [each])])
        and cause.symptoms <= kin.symptoms
    ):
        trigger = held[0]
    elif kin:
        trigger = widen_trigger(subject.case, evidence, kin, prober, likely)
    else:
        trigger = learn_trigger(subject.case, evidence, prober, likely)
    cure = _best_cure(tried, trigger)
    trigger = replace(trigger, cure=cure.rewrite.words if cure else None)

    title = f"{kept.verdict.replace('-', ' ')}: {trigger.in_words}"
    words = Header(description=(title,), workaround=trigger.cure)
    header = replace(header_for(words, failures, target.options), triggers=(str(trigger),))
    cause = replace(cause, case=replace(subject.case, header=header), triggers=(trigger,))
    saved = Subject(parse_case(format_case(cause.case), CASE), subject.expectation)
    failures = (_as_saved(kept, saved, target), *failures[1:])
    return Discovery(cause, failures, reduction.finished, cure.case if cure else None)


def _as_saved(failure: Result, saved: Subject, target: Target) -> Result:
    """Its explanation with the names and line numbers of the file, where the reducer's tree had older ones."""
    [[again]] = check_batch([saved], [target], confirm=False)
    return replace(failure, judgement=again.judgement) if Failure.of(again) == Failure.of(failure) else failure


def examined(cause: Cause, targets: Sequence[Target]) -> Cause:
    """With the symptoms that its case shows today. A fault that has been fixed has none, and explains nothing."""
    subject = _subject(cause)
    [results] = check_batch([subject], targets, confirm=False) if subject else [[]]
    own = (each for each, target in zip(results, targets, strict=False) if _is_own(each, cause, target))
    return replace(cause, symptoms=symptoms_of(own), component=targets[0].component(cause.case))


def _is_own(result: Result, cause: Cause, target: Target) -> bool:
    """A failure that the case does not state, and that stays when its trigger goes, is another fault's."""
    stated = {(each.target, each.verdict) for each in cause.case.header.expect}
    if not result.is_finding or stated & {(name, result.verdict) for name in (target.name, target.family)}:
        return True
    rest = avoid(cause.case, cause.triggers)
    if rest is cause.case or not (subject := _subject(replace(cause, case=rest))):
        return True
    [[without]] = check_batch([subject], [target], confirm=False)
    return not shows(without, result)


def studied(cause: Cause, target: Target) -> Cause:
    """For one that came from a file. Its near misses are those of one more round of reduction."""
    subject = _subject(cause)
    if subject is None or count_statements(cause.case.program) > MOST_STATEMENTS_STUDIED:
        return cause
    [[failure]] = check_batch([subject], [target], confirm=False)
    if not failure.is_finding:
        return cause
    trials: list[tuple[Case, Result]] = []
    tried = experiments(subject, failure, target)
    core = _core(subject.case, failure, target, Listener(on_trial=lambda *trial: trials.append(trial)))
    if cause.triggers and not cause.is_held_by(core):  # it slid to another fault
        core = subject.case
    evidence = [*trial_examples(trials, failure), *_examples(tried)]
    return replace(cause, study=_study(subject, failure, target, tried, evidence, core))


def _core(case: Case, failure: Result, target: Target, listener: Listener | None = None) -> Case:
    """Known triggers hold a variant of their fault back from the shape that it would reduce to."""
    memory = _MEMORIES.setdefault(target, Memory())
    reduction = reduce_case(case, failure, target, Budget(CORE_CANDIDATES, SECONDS_A_STEP), listener, memory)
    return reduction.case if reduction else case


def _subject(cause: Cause) -> Subject | None:
    return gate(Case(cause.case.program, cause.case.points), LARGE_BUDGET)


def _examples(tried: Sequence[Experiment]) -> list[Example]:
    return [Example.of(each.case.program, each.failed, EXPERIMENT_WEIGHT) for each in tried]


def _best_cure(tried: Sequence[Experiment], trigger: Trigger) -> Experiment | None:
    """Steering needs one that takes the trigger away, too."""
    return min(cures(tried), key=lambda each: case_holds(each.case, [trigger]), default=None)


def _respellings(tried: Sequence[Experiment]) -> frozenset[str]:
    rewrites = [each.rewrite for each in cures(tried) if each.rewrite.reach <= Reach.REDECLARING]
    return frozenset(each.words for each in rewrites if each.reach is rewrites[0].reach)


def _study(
    subject: Subject,
    failure: Result,
    target: Target,
    tried: Sequence[Experiment],
    evidence: Sequence[Example],
    core: Case,
) -> Study:
    [symptom] = symptoms_of([failure])
    near_misses = tuple(dict.fromkeys(each for each in evidence if not each.failed and each.weight >= 1))
    shape = Example.of(subject.case.program, True, 1)
    blamed, complaints = blame(subject, failure, target), complaints_of(subject.case, failure, target)
    return Study(
        symptom,
        _respellings(tried),
        blamed,
        near_misses,
        (shape,),
        complaints,
        frozenset((*cores_of(core, failure), *cores_of(subject.case, failure))),
        signature_of(failure),
    )


def cores_of(core: Case, failure: Result) -> Iterator[str]:
    """The same parts in another order are one fault, and at other types too if they crash with one signature."""
    nodes = [node for function in core.program.functions for node in descendants(function)]
    yield digest(print_declarations(core.program))
    yield digest(kind_of(failure), sorted(f"{type(node).__name__} {getattr(node, 'type', '')}" for node in nodes))
    # A leak on an early way out needs that way. What is worked out on it only has to leave an object behind.
    if kind_of(failure) is Kind.LEAK and any(isinstance(node, _EARLY_WAYS_OUT) for node in nodes):
        yield digest(Kind.LEAK, sorted({type(node).__name__ for node in nodes if isinstance(node, _WAYS)}))
    if kind_of(failure) is Kind.COMPILER and (signature := signature_of(failure)):
        yield digest(signature, sorted(type(node).__name__ for node in nodes))


def complaints_of(case: Case, failure: Result, target: Target) -> frozenset[str]:
    kind = kind_of(failure)
    return frozenset() if kind is Kind.COMPILER else target.complaints(case, of_leaks=kind is Kind.LEAK)


def blame(subject: Subject, failure: Result, target: Target) -> str | None:
    def still_fails(observation: Observation) -> bool:
        result = judge_observation(observation, subject.expectation, len(subject.case.points), target)
        return shows(result, failure) is not False

    return target.blame(subject.case, still_fails)
