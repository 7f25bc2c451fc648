"""Tells the author of a target what it gets wrong. Faults of the compiler behind it are no concern here."""

import re
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path

import psutil

from fuzz.checking import Subject, judge_observation
from fuzz.generate import generate_case
from fuzz.generate.choices import seeded_choices
from fuzz.generate.profile import Bounds, Profile
from fuzz.generate.swarm import PREREQUISITES
from fuzz.targets.base import Target, TargetOptions
from oracles.judge import mistranslation
from oracles.language.casefile import format_case, parse_case
from oracles.language.errors import InputError
from oracles.language.features import EXTRAS, FEATURES, STORAGES
from oracles.numeric import evaluate
from oracles.observation import EVENT, Ending, EventKind, MemoryModel, Observation
from oracles.scenarios import plan
from oracles.verdicts import Verdict

# No compiler gets these wrong, and they use no feature. Their parameters and points differ, so that a mix-up shows.
_PLAIN = (
    "// at: 0.5, 3.0\n// at: -2.0, 0.25\nfunc f(_ x: Double, _ y: Double) -> Double { return x * x - y }",
    "// at: 2, 1.5, true, -4.0\n"
    "func f(_ n: Int, _ x: Double, _ b: Bool, _ y: Double) -> Double { return x * y + Double(n) }",
)
_OPENING = "`__init__` takes a configuration and options, and may raise only TargetUnavailableError"
_SMALL = Bounds(fewest_statements=8, most_statements=12)
_ATTEMPTS = 200  # at a program that uses a feature
_SEED = -2  # no campaign's


@dataclass(frozen=True, slots=True)
class Problem:
    check: str
    message: str
    case: str | None = None  # the text of one that shows it


def problems_of(family: type[Target], configuration: str, options: TargetOptions) -> list[Problem]:
    """Later checks wait until earlier ones pass, since they would only repeat them."""
    before = set(psutil.Process().children(recursive=True))
    opened: list[Target] = []

    def opening() -> Iterator[str]:
        opened.append(family(configuration, options))
        yield from _declarations(opened[0])

    found = list(_run("declarations", opening))
    for target in opened:
        try:
            found = found or _plain_programs(target) or _features(target)
        finally:
            found += _run("closing", partial(_closing, target, before))
    return found


def _run(name: str, check: Callable[[], Iterator[str]], subject: Subject | None = None) -> Iterator[Problem]:
    case = format_case(subject.case) if subject else None
    try:
        yield from (Problem(name, message, case) for message in check())
    except InputError:
        raise
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(frame.filename).name}:{frame.lineno}"
        advice = (
            _OPENING if name == "declarations" else "a compiler's failure belongs in the Observation's `ending`"
        )
        yield Problem(name, f"it raised {type(error).__name__} at {place} ({error}); {advice}", case)


def _declarations(target: Target) -> Iterator[str]:
    if missing := [each for each in ("features", "memory_model") if not hasattr(target, each)]:
        yield f"set {' and '.join(f'`{each}`' for each in missing)}"
        return
    if odd := [each for each in target.configurations if not re.fullmatch(r"[\w-]+", each)]:
        yield f"an `// expect:` line cannot name the configuration {odd[0]!r}; use letters, digits and hyphens"
    if not target.usual_configurations or not set(target.usual_configurations) <= set(target.configurations):
        yield "`usual_configurations` must be a tuple of one or more keys of `configurations`"
    if not isinstance(target.features, frozenset):
        yield "`features` must be a frozenset"
    elif unknown := sorted(target.features - FEATURES.keys() - EXTRAS.keys()):
        yield f"`features` has {', '.join(unknown)}; choose from: {', '.join(FEATURES | EXTRAS)}"
    if not isinstance(target.version, str) or len(target.version.splitlines()) != 1:
        yield "`version` must be a string of one line"
    if not isinstance(target.memory_model, MemoryModel):
        yield "`memory_model` must be a MemoryModel"
    if target.batch_size < 1:
        yield "`batch_size` must be 1 or more"


def _plain_programs(target: Target) -> list[Problem]:
    cases = (replace(parse_case(f"// entry: f\n{text}"), source=None) for text in _PLAIN)
    subjects = [Subject(case, evaluate(case).expectation) for case in cases]

    def alone(subject: Subject) -> Iterator[str]:
        yield from _must_pass(target.observe_alone(subject.case), subject, target)

    def together() -> Iterator[str]:
        batch = subjects * 2
        if len(seen := target.observe([each.case for each in batch])) != len(batch):
            yield f"it gave {len(seen)} observations for {len(batch)} cases; give one for each, in order"
            return
        for observation, subject in zip(seen, batch, strict=True):
            for message in _must_pass(observation, subject, target):
                yield f"a case that passes alone does not in a batch; is the order kept, and no state? {message}"
                return

    found = [problem for each in subjects for problem in _run("observe_alone", partial(alone, each), each)]
    return found[:1] or list(_run("observe", together))


def _must_pass(observation: Observation, subject: Subject, target: Target) -> Iterator[str]:
    if message := next(_malformed(observation, subject), None):
        yield message
        return
    result = judge_observation(observation, subject.expectation, len(subject.case.points), target)
    if result.judgement and result.verdict is not Verdict.PASS:
        yield f"a plain program came out as {result.verdict}: {result.judgement.explanation}"


def _malformed(seen: Observation, subject: Subject) -> Iterator[str]:
    if not isinstance(seen, Observation):
        yield f"it gave a {type(seen).__name__} in place of an Observation"
        return
    steps = len(plan(len(subject.case.points), seen.contract))
    if seen.ending is Ending.FINISHED and len(seen.outputs) != steps:
        yield f"it gave {len(seen.outputs)} outputs for the {steps} steps of `plan`; a DROP has an empty one"
    if seen.trace is not None and seen.trace.events.dtype != EVENT:
        yield "the events of a trace must have the dtype `EVENT`"
    elif seen.trace is not None and seen.ending is Ending.FINISHED:
        checkpoints = int((seen.trace.events["kind"] == EventKind.CHECKPOINT.value).sum())
        if checkpoints != steps:
            yield f"its trace has {checkpoints} checkpoints for {steps} steps; log one after each, or give no trace"
    if seen.ending is Ending.COMPILER_CRASHED and not seen.signature:
        yield "a compiler's crash needs a `signature`, or the reducer slides from one crash to another"


def _features(target: Target) -> list[Problem]:
    def check(subject: Subject) -> Iterator[str]:
        [seen] = target.observe([subject.case])
        yield from _malformed(seen, subject)
        assert subject.expectation
        if seen.ending is Ending.UNSUPPORTED:
            yield f"it declares this, but calls a program unsupported: {seen.message}"
        elif seen.contract.translated or seen.ending is Ending.FINISHED:
            as_translated = replace(seen, contract=seen.contract._replace(translated=True))
            if mistake := mistranslation(as_translated, subject.expectation, target.memory_model):
                yield f"the undifferentiated program goes wrong; mend that, or drop the feature: {mistake}"

    found: list[Problem] = []
    blamed: set[str] = set()
    for feature in (each for each in FEATURES | STORAGES if each in target.features):
        if (subject := _using(feature, target.features - blamed)) is not None:
            problems = list(_run(f"feature {feature}", partial(check, subject), subject))
            found += problems
            blamed.update([feature] * bool(problems))
    return found


def _using(feature: str, allowed: frozenset[str]) -> Subject | None:
    """A small program with the feature and, if the generator can do without them, no others."""
    needed = ["array", feature] if feature in STORAGES else [feature]
    for each in needed:
        needed += PREREQUISITES.get(each, ())
    choices: Sequence[frozenset[str]] = [allowed.intersection(needed), allowed]
    for features, index in product(choices, range(_ATTEMPTS)):
        case = generate_case(seeded_choices(_SEED, index), Profile(features, bounds=_SMALL))
        if feature in (*Subject(case, None).features, case.program.storage) and (
            known := evaluate(case).expectation
        ):
            return Subject(case, known)
    return None


def _closing(target: Target, before: set[psutil.Process]) -> Iterator[str]:
    target.close()
    if left := set(psutil.Process().children(recursive=True)) - before:
        yield f"`close` left {len(left)} of its processes; end each and wait for it"
