"""The profile of a campaign, from the known cases and what the user asked for."""

from fuzz.generate.profile import Profile
from fuzz.triage.known import Known
from oracles.language.case import Case
from oracles.language.casefile import read_case
from oracles.language.errors import InputError
from oracles.language.features import features_of
from oracles.language.walk import count_statements
from oracles.numeric import evaluate

# They travel with every task, and a larger one would leave no room for the program round it.
MOST_PARENTS, LARGEST_PARENT = 200, 20


def profile_for(features: frozenset[str], known: Known, around: str | None = None) -> Profile:
    parents = [
        Case(each.program, each.points)
        for each in known.cases
        if count_statements(each.program) <= LARGEST_PARENT and features_of(each.program) <= features
    ]
    centre = _centre(around, features) if around else None
    return Profile(features, parents=tuple(parents[-MOST_PARENTS:]), around=centre)


def _centre(path: str, features: frozenset[str]) -> Case:
    case = read_case(path)
    if case.as_written:
        raise InputError(
            f"{path}: mutants cannot keep a hand-written derivative or `Tracked`; "
            "use the case that `gradsmith reduce` makes of it, which has the generated form if that fails too"
        )
    if lacking := features_of(case.program) - features:
        raise InputError(
            f"{path}: it uses {', '.join(sorted(lacking))}, which this run lacks; change --target or the features"
        )
    if (evaluation := evaluate(case)).defect:
        raise InputError(
            f"{path}: the oracle gives up on it ({evaluation.defect_detail}); change its `// at:` lines"
        )
    return Case(case.program, case.points, path=path)
