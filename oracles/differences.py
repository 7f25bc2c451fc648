"""The numeric oracle for programs that we can run but not read: extrapolated differences, with an error estimate.

Each input is moved both ways by a ladder of steps, each half the one before. Long steps suffer from curvature
and from branches nearby, short ones from rounding. The rungs show how much of each there is, and where the
two sides disagree however short the step, the point is a kink.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from oracles.expectation import Expectation, PointExpectation, Reals

# No round number, so that a step does not land on a threshold, or on a point where the arithmetic is exact.
_LONGEST_STEP = 0.1137
# For an input so near zero that the ladder would have to be longer, the shortest steps are left out.
_MOST_RUNGS = 64
# An estimate's error is judged by this many of its neighbours, since one may agree by chance.
_NEIGHBOURS = 3
# Of the shortest steps, this many show how much the program rounds.
_NOISY_RUNGS = 8
# A bound is this many times the estimated error, which is itself only a sample.
_SAFETY = 8.0
# An estimate whose bound is above this share of the slopes could not tell a wrong gradient from a right one.
_USEFUL = 0.05
# On a smooth function, what extrapolation leaves over falls 16-fold with each rung. This much is a break.
_ABRUPT = 64.0
# The rungs above the ladder, on which a slope shows that a large sum absorbs. Where the function is at work
# there are fewer, since a huge input may keep it busy for long.
_FAR_RUNGS, _FAR_RUNGS_IF_FLAT = 24, 64
# Rounding of the input and the output alone stays below this many units in the last place.
_PLAIN_NOISE = 4.0


@dataclass(frozen=True, slots=True)
class Precision:
    epsilon: float
    shortest_step: float  # relative to the input: some units in its last place


DOUBLE_PRECISION = Precision(2.0**-52, 2.0**-34)
SINGLE_PRECISION = Precision(2.0**-23, 2.0**-20)


@dataclass(frozen=True, slots=True)
class Probe:
    """One call of the original function, with one input number moved."""

    point: int
    direction: int = -1  # none
    offset: float = 0.0


# Gives the outputs of each probe, or None where the call did not return. Short steps come first.
Evaluator = Callable[[Sequence[Probe]], Sequence[Sequence[float] | None]]


def expect_by_differences(
    inputs: Sequence[Sequence[float]], evaluate: Evaluator, precision: Precision
) -> Expectation:
    """`inputs` has the numbers of each point. `precision` is the lowest that the program may compute in."""
    with np.errstate(all="ignore"):
        found = [
            _expect_at(at, np.asarray(numbers, float), evaluate, precision) for at, numbers in enumerate(inputs)
        ]
    return Expectation("differences", tuple(point for point, _ in found), lambda at: found[at][1])


def hidden_slopes(
    point: int, direction: int, number: float, evaluate: Evaluator, precision: Precision, *, rounds: bool
) -> Reals:
    """By output, how far a right slope along one input may lie from the estimate because of stairs.

    A sum that absorbs short steps has treads wider than the ladder, and its true slope shows only far beyond.
    If the program `rounds` on purpose, its true slope is that of a tread, which may be narrower than any step.
    """
    ladder = _ladder(number, precision)
    with np.errstate(all="ignore"):
        near = _climb(point, direction, number, ladder, evaluate, precision)
        slope, _, _ = near.estimate()
        rungs = _FAR_RUNGS_IF_FLAT if near.flat.all() else _FAR_RUNGS
        far = _climb(point, direction, number, ladder[0] * 2.0 ** np.arange(rungs, 0, -1), evaluate, precision)
        distance = np.abs(far.slopes - slope)
        # Far away a curve may level off to any slope, so beside one of its own only a slight change counts.
        slight = near.flat | (distance < np.cbrt(precision.epsilon) * np.abs(slope))
        hidden = np.where(slight & (far.bounds < _USEFUL * distance), distance + far.bounds, 0).max(axis=0)
        return np.where(rounds & (near.noise > _PLAIN_NOISE * near.nominal_noise), np.inf, hidden)


def _climb(
    point: int, direction: int, number: float, ladder: Reals, evaluate: Evaluator, precision: Precision
) -> "_Slopes":
    first, *moved = evaluate([Probe(point), *_probes(point, direction, ladder)])
    return _slopes(number, ladder, moved, np.asarray(first or (), float), precision)


def _probes(point: int, direction: int, ladder: Reals) -> list[Probe]:
    return [Probe(point, direction, sign * float(step)) for sign in (1, -1) for step in ladder[::-1]]


def _slopes(
    number: float, ladder: Reals, moved: Sequence[Sequence[float] | None], values: Reals, precision: Precision
) -> "_Slopes":
    """`moved` has the outputs of the ladder's probes."""
    # Where the result changes its length, there is nothing to compare.
    rows = np.array([each if each and len(each) == len(values) else values * np.nan for each in moved])
    above, below = rows.reshape(2, len(ladder), -1)[:, ::-1]
    return _Slopes(number, ladder, above - values, values - below, values, precision)


def _ladder(number: float, precision: Precision) -> Reals:
    """Longest first."""
    size = abs(number) if np.isfinite(number) and number else 1.0
    steps = _LONGEST_STEP * max(size, 1.0) / 2.0 ** np.arange(_MOST_RUNGS)
    return steps[steps >= precision.shortest_step * size]


def _expect_at(
    point: int, inputs: Reals, evaluate: Evaluator, precision: Precision
) -> tuple[PointExpectation, PointExpectation]:
    """What to compare with, and what must confirm a mismatch."""
    ladders = [_ladder(number, precision) for number in inputs]
    probes = [each for direction, ladder in enumerate(ladders) for each in _probes(point, direction, ladder)]
    first, *moved, again = evaluate([Probe(point), *probes, Probe(point)])
    values = np.asarray(first or (), float)
    jacobian, bounds = np.zeros((2, len(values), len(inputs)))
    noise = precision.epsilon * np.abs(values)
    doubts = []
    stairs = False
    if first is None or not np.isfinite(values).all() or not np.isfinite(inputs).all():
        doubts.append("the function has no finite value here")
    elif again is None or list(first) != list(again):
        doubts.append("the function gives different values from one call to the next")
    elif len(values):
        start = 0
        for direction, ladder in enumerate(ladders):
            slopes = _slopes(inputs[direction], ladder, moved[start : start + 2 * len(ladder)], values, precision)
            start += 2 * len(ladder)
            jacobian[:, direction], bounds[:, direction], kinked = slopes.estimate()
            noise = np.fmax(noise, slopes.noise)
            stairs |= precision is SINGLE_PRECISION and slopes.breaks_on_both_sides()
            if kinked:
                doubts.append(f"the function has a kink or a jump here, along input number {direction + 1}")
        # Reverse mode rounds too, and all of an output's slopes come out of the same sums.
        steepest = np.abs(jacobian).max(axis=1, initial=0, keepdims=True)
        # Terms that cancel exactly in the value, and so show us no size, need not cancel exactly in the gradient.
        bounds += _SAFETY * precision.epsilon * np.maximum(steepest, jacobian == 0)
        scale = np.maximum(steepest, np.abs(values)[:, None] / np.maximum(np.abs(inputs), 1))
        # An output that is zero, and flat, has no scale to be measured against.
        if not (bounds <= _USEFUL * scale + np.sqrt(precision.epsilon)).all():
            doubts.append("the differences do not settle here")
    expected = PointExpectation(values, _SAFETY * noise, jacobian, bounds, None, doubts[0] if doubts else None)
    if stairs and not doubts:
        return expected, replace(expected, doubt="a Float may swallow short steps here, and make stairs of a slope")
    return expected, expected


def _extrapolated(estimates: Reals, *orders: int) -> Reals:
    """Richardson's way: each order cancels the error term in that power of the step, and costs a rung."""
    for order in orders:
        estimates = estimates[1:] + (estimates[1:] - estimates[:-1]) / (2**order - 1)
    return estimates


def _worst_nearby(errors: Reals) -> Reals:
    worst: Reals = sliding_window_view(errors, _NEIGHBOURS, axis=0).max(axis=-1)
    return worst


class _Slopes:
    """The estimates of all outputs' slopes along one input. Arrays are rungs by outputs."""

    def __init__(
        self, number: float, ladder: Reals, rises: Reals, falls: Reals, values: Reals, precision: Precision
    ) -> None:
        steps = ladder[:, None]
        slopes = _extrapolated((rises + falls) / (2 * steps), 2, 4)
        gaps = _extrapolated((rises - falls) / steps, 1, 3)  # the slope on the right less that on the left
        changes = np.maximum(np.abs(np.diff(slopes, axis=0)), np.abs(np.diff(gaps, axis=0)) / 4)
        shortest = steps[-len(changes) :]

        # The moved input is rounded as well as the output.
        nominal = precision.epsilon * (np.abs(values) + abs(number) * np.abs(slopes[-_NOISY_RUNGS]))
        self.nominal_noise: Reals = nominal
        self.flat = ~(rises[-_NOISY_RUNGS:].any(axis=0) | falls[-_NOISY_RUNGS:].any(axis=0))
        self.noise: Reals = np.fmax(nominal, np.fmax.reduce((changes * shortest)[-_NOISY_RUNGS:], axis=0))
        self.errors = _worst_nearby(changes + self.noise / shortest)
        self.slopes, self.gaps = slopes[-len(self.errors) - 1 : -1], np.abs(gaps[-len(self.errors) - 1 : -1])
        self.bounds = np.nan_to_num(_SAFETY * self.errors + self.gaps, nan=np.inf, posinf=np.inf)
        self._steps, self._sides = steps, (rises, falls)

    def breaks_on_both_sides(self) -> bool:
        """Whether some output stops being smooth within the ladder's reach, both above and below."""
        broken = []
        for side in self._sides:
            changes = np.abs(np.diff(_extrapolated(side / self._steps, 1, 2), axis=0))
            roughness = np.nan_to_num(changes * self._steps[-len(changes) :])
            further_in = np.maximum.accumulate(roughness[::-1])[::-1][1:]
            broken.append((roughness[:-1] > _ABRUPT * np.maximum(further_in, self.noise)).any(axis=0))
        return bool(np.all(broken, axis=0).any())

    def estimate(self) -> tuple[Reals, Reals, bool]:
        """The slopes, their bounds, and whether there is a kink."""
        outputs = np.arange(self.slopes.shape[1])
        # A long step may jump over what a short one sees, so an estimate must agree with all shorter ones.
        known = np.isfinite(self.bounds)
        low = np.where(known, self.slopes - self.bounds, -np.inf)
        high = np.where(known, self.slopes + self.bounds, np.inf)
        agrees = np.maximum.accumulate(low[::-1]) <= np.minimum.accumulate(high[::-1])
        best = np.where(agrees[::-1], self.bounds, np.inf).argmin(axis=0)
        slope, bound = self.slopes[best, outputs], self.bounds[best, outputs]
        kinked = self.gaps[best, outputs] > _SAFETY * self.errors[best, outputs]

        # Long steps that settle, smoothly, on another slope show rounding coarser than the short steps.
        distance = np.abs(self.slopes - slope)
        rivals = (self.bounds < _USEFUL * np.abs(self.slopes)) & (distance > self.bounds + bound)
        bound = np.maximum(bound, np.where(rivals, distance + self.bounds, 0).max(axis=0))
        return slope, bound, bool(kinked.any())
