"""One thing that an oracle saw go wrong, and where in the plan."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from oracles.scenarios import Action, Step
from oracles.verdicts import Verdict

_DOING = {
    Action.ORIGINAL: "calling the original function",
    Action.MAKE: "calling the derivative function",
    Action.CALL: "calling the {}",
    Action.CONSUME: "calling the {}",
    Action.DROP: "dropping the {}",
}


class Manner(Enum):
    """The ways of misusing memory that few faults have in common."""

    OVERRUN = auto()  # past the ends of a block
    STRAY = auto()  # at an address that is no block
    WRONG_SPACE = auto()  # freed in another memory space
    ON_REUSE = auto()  # only once a pullback is called a second time


@dataclass(frozen=True, slots=True)
class Symptom:
    verdict: Verdict
    step: int  # the first at which it showed
    description: str
    manner: Manner | None = None

    def explain(self, steps: Sequence[Step]) -> str:
        step = steps[self.step]
        doing = _DOING[step.action].format("differential" if step.forward else "pullback")
        where = f'{doing} at point {step.point + 1}, in the scenario "{step.scenario}"'
        return f"{self.verdict} on {where}: {self.description}"
