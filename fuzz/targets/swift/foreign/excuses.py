"""Reasons why a gradient may be right although the differences disagree with it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fuzz.targets.swift import jobs
from fuzz.targets.swift.foreign.blind_spots import has_singularities, rounds_numbers
from fuzz.targets.swift.foreign.outline import Outline
from fuzz.targets.swift.library import Library
from oracles.comparison import expected_gradient
from oracles.differences import Evaluator, Precision, hidden_slopes
from oracles.expectation import PointExpectation, Reals
from oracles.observation import Ending
from oracles.scenarios import Step

# A nudge is this many units in an input's last place: enough to leave a threshold, too few to change a slope.
_NUDGE = 16
# What a nudge must leave of a mismatch, at most, to have explained it.
_CURED = 0.01
_NAN_PAYLOAD = np.uint64((1 << 51) - 1)


@dataclass(frozen=True)
class Excuses:
    outline: Outline
    library: Library
    evaluate: Evaluator
    precision: Precision
    inputs: Sequence[Sequence[float]]  # by point

    def of(self, step: Step, output: Sequence[float], point: PointExpectation) -> str | None:
        """It must explain every number that differs."""
        seen = np.asarray(output, float)
        expected, bounds = expected_gradient(point, step.seed)
        if seen.shape != expected.shape:
            return None
        if self._on_a_branch(step, seen, expected, bounds):
            return "the point lies on the edge of a branch: right beside it, the gradient is right"
        by_design = is_computed_nan(seen) & has_singularities(self.outline)
        gaps = np.abs(seen - expected) - bounds
        weights = np.abs(np.resize(step.seed, len(point.values)))
        for direction in np.flatnonzero(~(gaps <= 0) & ~by_design).tolist():
            if not np.isfinite(gaps[direction]):
                return None
            number, rounds = self.inputs[step.point][direction], rounds_numbers(self.outline)
            hidden = hidden_slopes(step.point, direction, number, self.evaluate, self.precision, rounds=rounds)
            if not weights.all() or gaps[direction] > weights @ hidden:
                return None
        if by_design.any():
            return "the gradient is NaN, as by design where even an unused value has an infinite or NaN slope"
        return "rounding makes stairs of the function here, so the slope depends on the length of the step"

    def _on_a_branch(self, step: Step, seen: Reals, expected: Reals, bounds: Reals) -> bool:
        """A branch such as `if x == 0` may have a slope of its own while the values show no kink."""
        nudges = (0, _NUDGE * self.precision.epsilon)
        runs = [self.library.run_one(jobs.nudged_job(step, nudge)) for nudge in nudges]
        if any(run.ending is not Ending.FINISHED for run in runs):
            return False
        here, beside = (np.array(run.outputs[1]) for run in runs)
        if not np.array_equal(here, seen, equal_nan=True) or here.shape != beside.shape:
            return False
        mismatch = np.nan_to_num(np.abs(here - expected), nan=1, posinf=1)
        return bool((np.abs(beside - expected) <= bounds + _CURED * mismatch).all())


def is_computed_nan(numbers: Reals) -> NDArray[np.bool_]:
    """Arithmetic gives a NaN no payload. The driver's poison has one, as has its mark of a misshapen tangent."""
    computed: NDArray[np.bool_] = np.isnan(numbers) & (numbers.view(np.uint64) & _NAN_PAYLOAD == 0)
    return computed
