"""The scenarios, as a list of steps that every target's driver carries out in order.

A driver builds a step's inputs and seed, acts, records the output, destroys all that it made but the
pullback, and then logs a checkpoint. An output is flat: the differentiable numbers in parameter and field
order. The entry's outputs are its result, then the final values of its `inout` parameters. A tangent that
is the empty array is recorded as the zeros that it stands for.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import NamedTuple

# Output number i gets seed[i % len(seed)]. All are exact in Float. ZERO is the tangent type's own zero.
Seed = tuple[float, ...]
ONES: Seed = (1.0,)
MIXED: Seed = (-0.75, 1.5, 0.375)
ZERO: Seed = (0.0,)


class Action(IntEnum):
    ORIGINAL = 0  # call the undifferentiated function; output: its value
    MAKE = 1  # call the derivative function and keep its pullback in the slot; output: the value
    CALL = 2  # call the slot's pullback and keep it; output: the gradient
    CONSUME = 3  # call it as its last owner, which empties the slot; output: the gradient
    DROP = 4  # empty the slot; no output


@dataclass(frozen=True, slots=True)
class Step:
    scenario: str
    action: Action
    point: int  # the index of the point; for a pullback, the one at which it was made
    slot: int = 0  # 0 or 1
    seed: Seed = ONES
    forward: bool = False  # a differential in place of a pullback: it takes the seed to the outputs' tangents


class Contract(NamedTuple):
    """What a target promises. The scenarios that it excludes are not run."""

    reusable: bool = True  # false: each pullback must be called exactly once, as that is what frees its tape
    forward: bool = False  # it has differentials too
    translated: bool = False  # the target rewrites the program in another language, so a wrong original is its own


USUAL_CONTRACT = Contract()
CONSUMING_SCENARIO = "called once by its last owner"
_RELEASE_ORDERS = (
    ("two pullbacks alive, older released first", (0, 1)),
    ("two pullbacks alive, newer released first", (1, 0)),
)


@cache
def plan(point_count: int, contract: Contract = USUAL_CONTRACT) -> tuple[Step, ...]:
    """The original runs at every point first, as a control: a fault there is not one of differentiation."""
    points = range(point_count)
    pullback_steps = _pullback_steps if contract.reusable else _single_use_steps
    return (
        *(Step("original function only", Action.ORIGINAL, point) for point in points),
        *(step for point in points for step in pullback_steps(point, (point + 1) % point_count)),
        *(step for point in points for step in _differential_steps(point) if contract.forward),
    )


def _differential_steps(point: int) -> Iterator[Step]:
    for action, seed in ((Action.MAKE, ONES), (Action.CALL, MIXED), (Action.CALL, ZERO), (Action.CONSUME, ONES)):
        yield Step("forward mode", action, point, seed=seed, forward=True)


def _pullback_steps(point: int, other: int) -> Iterator[Step]:
    scenario = CONSUMING_SCENARIO
    yield Step(scenario, Action.MAKE, point)
    yield Step(scenario, Action.CONSUME, point)

    scenario = "pullback made, never called, dropped"
    yield Step(scenario, Action.MAKE, point)
    yield Step(scenario, Action.DROP, point)

    for scenario, seeds in (("called once", (ONES,)), ("called again", (ONES, MIXED, ZERO, ONES))):
        yield Step(scenario, Action.MAKE, point)
        yield from (Step(scenario, Action.CALL, point, seed=seed) for seed in seeds)
        yield Step(scenario, Action.DROP, point)

    # The two are made at different points, so that a tape which they share by mistake gives a wrong answer.
    made_at = (point, other)
    for scenario, order in _RELEASE_ORDERS:
        yield from (Step(scenario, Action.MAKE, made_at[slot], slot) for slot in (0, 1))
        for slot in order:
            yield Step(scenario, Action.CALL, made_at[slot], slot, MIXED)
            yield Step(scenario, Action.DROP, made_at[slot], slot)


def _single_use_steps(point: int, other: int) -> Iterator[Step]:
    for seed in (ONES, MIXED, ZERO):
        yield Step(CONSUMING_SCENARIO, Action.MAKE, point)
        yield Step(CONSUMING_SCENARIO, Action.CONSUME, point, seed=seed)
    made_at = (point, other)
    for scenario, order in _RELEASE_ORDERS:
        yield from (Step(scenario, Action.MAKE, made_at[slot], slot) for slot in (0, 1))
        yield from (Step(scenario, Action.CONSUME, made_at[slot], slot, MIXED) for slot in order)
