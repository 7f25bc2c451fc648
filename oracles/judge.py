"""From what a target observed and what the oracles expect, to one verdict."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from oracles.comparison import compare, expected_gradient
from oracles.expectation import Expectation
from oracles.memory import Costs, Ledger, Population, gradient_costs, memory_symptoms, population
from oracles.observation import Ending, MemoryModel, Observation
from oracles.scenarios import ZERO, Action, Step, plan
from oracles.symptoms import Manner, Symptom
from oracles.verdicts import Verdict

_NEVER_RAN = {
    Ending.UNSUPPORTED: (Verdict.UNSUPPORTED, "the target lacks a feature of the program"),
    Ending.REJECTED: (Verdict.REJECTED, "the compiler refused the program"),
    Ending.COMPILER_CRASHED: (Verdict.COMPILER_CRASH, "the compiler crashed"),
    Ending.COMPILER_TIMED_OUT: (Verdict.TIMEOUT, "the compiler went past its limit on time or memory"),
}
_EXPLAINS_A_CRASH = (Verdict.DOUBLE_FREE, Verdict.USE_AFTER_FREE, Verdict.BAD_ACCESS)
# Past this many operations at a point, a sound derivative may itself outgrow a target's limits on time and memory.
LONG_RUN = 2_000_000
_OF_MEMORY = (*_EXPLAINS_A_CRASH, Verdict.LEAK, Verdict.MEMORY_GROWTH)
_PRECEDENCE = list(Verdict)
MISTRANSLATED = "the target's translation is wrong even undifferentiated"


@dataclass(frozen=True, slots=True)
class Judgement:
    verdict: Verdict
    others: tuple[Verdict, ...] = ()  # further findings, in order of precedence
    step: int | None = None  # the index in `scenarios.plan` at which the verdict first showed
    explanation: str = ""
    signature: str = ""  # the target's, where the verdict is its crash, timeout or refusal
    specific_to_differentiation: bool = True  # false if the verdict shows in the undifferentiated function
    # The pullback of all ones at the first point, and the costs of that one consuming gradient.
    gradient: tuple[float, ...] | None = None
    oracle_gradient: tuple[float, ...] | None = None
    allocations: int | None = None
    refcount_ops: int | None = None
    closure_allocations: int | None = None
    closure_refcount_ops: int | None = None
    memory_judged: bool = False
    manner: Manner | None = None
    population: Population | None = None  # only where the verdict is of memory


def judge(
    observation: Observation, expectation: Expectation | None, memory_model: MemoryModel, point_count: int
) -> Judgement:
    """Without an expectation, only memory and the way that the run ended are judged."""
    oracle_gradient = tuple(expected_gradient(expectation.points[0])[0].tolist()) if expectation else None
    if expectation and (mistake := mistranslation(observation, expectation, memory_model)):
        explanation = f"{MISTRANSLATED}, so this says nothing of the compiler under test\n{mistake}"
        return Judgement(Verdict.INCONCLUSIVE, explanation=explanation, oracle_gradient=oracle_gradient)
    if observation.ending in _NEVER_RAN:
        verdict, what = _NEVER_RAN[observation.ending]
        explanation = _with_message(what, observation)
        return Judgement(
            verdict, explanation=explanation, signature=observation.signature, oracle_gradient=oracle_gradient
        )

    steps, outputs = plan(point_count, observation.contract), observation.outputs
    if observation.ending is Ending.FINISHED and len(outputs) != len(steps):
        raise ValueError(f"a finished run gave {len(outputs)} outputs for {len(steps)} steps")
    consuming = next(index for index, step in enumerate(steps) if step.action is Action.CONSUME)
    symptoms, doubts = compare(outputs, steps, expectation) if expectation else ([], [])
    costs = Costs()
    ledger = None if observation.trace is None else Ledger(observation.trace)
    if ledger:
        operations = [point.operations for point in expectation.points] if expectation else [None] * point_count
        symptoms += memory_symptoms(ledger, steps, memory_model, operations)
        costs = gradient_costs(ledger, consuming, memory_model)
    excuse = _excuse_for_ending(observation, steps, expectation)
    if not excuse:
        symptoms += _early_ending(observation, len(steps), symptoms)

    if symptoms:
        judgement = _finding(symptoms, steps, observation)
        if ledger and judgement.verdict in _OF_MEMORY:
            judgement = replace(judgement, population=population(ledger, judgement.step or 0))
    else:
        judgement = Judgement(Verdict.INCONCLUSIVE, explanation=excuse) if excuse else _no_finding(doubts)
    unwatched = "\nmemory was not judged: the target could not watch it" if observation.trace is None else ""
    return replace(
        judgement,
        explanation=(judgement.explanation + unwatched).strip(),
        gradient=tuple(map(float, outputs[consuming])) if consuming < len(outputs) else None,
        oracle_gradient=oracle_gradient,
        memory_judged=observation.trace is not None,
        **asdict(costs),
    )


def mistranslation(observation: Observation, expectation: Expectation, memory_model: MemoryModel) -> str:
    """What went wrong in a translated program before anything was differentiated, if anything did."""
    if not observation.contract.translated or observation.ending in (Ending.UNSUPPORTED, Ending.REJECTED):
        return ""
    count = len(expectation.points)
    originals = plan(count, observation.contract)[:count]
    symptoms, _ = compare(observation.outputs, originals, expectation)
    if observation.trace is not None:
        found = memory_symptoms(
            Ledger(observation.trace), plan(count, observation.contract), memory_model, [None] * count
        )
        symptoms += [each for each in found if each.step < count]
    if symptoms:
        return symptoms[0].explain(originals)
    if len(observation.outputs) < count:
        return _with_message(f"it did not finish at point {len(observation.outputs) + 1}", observation)
    return ""


def _with_message(what: str, observation: Observation) -> str:
    return f"{what}\n{observation.message}".rstrip()


def _excuse_for_ending(observation: Observation, steps: Sequence[Step], expectation: Expectation | None) -> str:
    """Why a run that ended early may have been compiled correctly, if there is a reason."""
    if observation.ending is Ending.FINISHED or len(observation.outputs) >= len(steps):
        return ""
    step = steps[len(observation.outputs)]
    point = expectation.points[step.point] if expectation else None
    if step.action is Action.ORIGINAL:
        if point and point.doubt and point.operations is not None:
            return f"the original stopped at point {step.point + 1}, where its path is in doubt: {point.doubt}"
    elif observation.ending is Ending.TIMED_OUT and (point is None or (point.operations or 0) > LONG_RUN):
        return f"the case does too much work at point {step.point + 1} to be differentiated within the limits"
    return ""


def _early_ending(observation: Observation, step_count: int, symptoms: Sequence[Symptom]) -> list[Symptom]:
    step = min(len(observation.outputs), step_count - 1)
    if observation.ending is Ending.TIMED_OUT:
        what = _with_message("the program went past its limit on time or memory", observation)
        return [Symptom(Verdict.TIMEOUT, step, what)]
    if observation.ending is Ending.CRASHED and not any(each.verdict in _EXPLAINS_A_CRASH for each in symptoms):
        return [Symptom(Verdict.RUNTIME_CRASH, step, _with_message("the program crashed", observation))]
    return []


def _finding(symptoms: Sequence[Symptom], steps: Sequence[Step], observation: Observation) -> Judgement:
    first, *others = ranked = sorted(symptoms, key=lambda symptom: _PRECEDENCE.index(symptom.verdict))
    lines = [symptom.explain(steps) for symptom in ranked]
    specific = steps[first.step].action is not Action.ORIGINAL
    if not specific:
        lines.append(f"the {first.verdict} is not specific to differentiation: the original function shows it")
    signature = observation.signature if first.verdict in (Verdict.TIMEOUT, Verdict.RUNTIME_CRASH) else ""
    other_verdicts = tuple(symptom.verdict for symptom in others)
    is_reuse = (
        steps[first.step].action is steps[first.step - 1].action is Action.CALL and steps[first.step].seed != ZERO
    )
    is_misuse = first.verdict in (*_EXPLAINS_A_CRASH, Verdict.RUNTIME_CRASH)
    manner = first.manner or (Manner.ON_REUSE if is_reuse and is_misuse else None)
    return Judgement(
        first.verdict, other_verdicts, first.step, "\n".join(lines), signature, specific, manner=manner
    )


def _no_finding(doubts: Sequence[str | None]) -> Judgement:
    """`doubts` has one entry per point, or none if there is no expectation."""
    if not doubts:
        return Judgement(Verdict.INCONCLUSIVE, explanation="there are no expected numbers to compare with")
    lines = [f"the numbers at point {n} were not judged: {doubt}" for n, doubt in enumerate(doubts, 1) if doubt]
    return Judgement(Verdict.INCONCLUSIVE if all(doubts) else Verdict.PASS, explanation="\n".join(lines))
