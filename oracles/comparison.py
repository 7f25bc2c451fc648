"""Compares the values and gradients of a run with the expected ones."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from oracles.expectation import Expectation, PointExpectation, Reals
from oracles.scenarios import ONES, Action, Seed, Step
from oracles.symptoms import Symptom
from oracles.verdicts import Verdict

_MISMATCHES_LISTED = 4  # enough to show a pattern, such as two tangents swapped
# A `// gradient:` line is good to about 1e-9; this leaves room for its last digit to be rounded.
_STATED_GRADIENT_TOLERANCE = 1e-8


def expected_gradient(point: PointExpectation, seed: Seed = ONES) -> tuple[Reals, Reals]:
    """The pullback of the seed, and its bounds."""
    weights = _weights(seed, len(point.jacobian))
    with np.errstate(all="ignore"):  # the bounds of a doubtful point may be infinite
        return weights @ point.jacobian, np.abs(weights) @ point.jacobian_bounds


def agrees_with_stated(point: PointExpectation, stated: Sequence[float]) -> bool:
    """`stated` is a `// gradient:` line."""
    gradient, bounds = expected_gradient(point)
    tolerance = bounds + _STATED_GRADIENT_TOLERANCE * np.maximum(1, abs(gradient))
    return len(stated) == len(gradient) and not _outside(np.array(stated), gradient, tolerance)


@cache
def _weights(seed: Seed, count: int) -> Reals:
    return np.resize(np.array(seed), count)


def _seed(step: Step) -> Seed | None:
    """None if the step's output is a value."""
    return step.seed if step.action is Action.CALL or step.action is Action.CONSUME else None


def expected_output(point: PointExpectation, step: Step) -> tuple[Reals, Reals]:
    if (seed := _seed(step)) is None:
        return point.values, point.value_bounds
    if step.forward:  # a differential is the pullback of the transposed Jacobian
        point = replace(point, jacobian=point.jacobian.T, jacobian_bounds=point.jacobian_bounds.T)
    return expected_gradient(point, seed)


def compare(
    outputs: Sequence[Sequence[float]], steps: Sequence[Step], expectation: Expectation
) -> tuple[list[Symptom], list[str | None]]:
    """The first wrong value and the first wrong gradient that high precision confirms; and each point's doubt."""
    confirming = cache(expectation.precise or expectation.points.__getitem__)
    doubts = [point.doubt for point in expectation.points]
    symptoms: dict[Verdict, Symptom] = {}
    for index in _suspects(outputs, steps, expectation.points):
        step = steps[index]
        verdict = Verdict.WRONG_VALUE if _seed(step) is None else Verdict.WRONG_GRADIENT
        if verdict in symptoms:
            continue
        point = confirming(step.point)
        doubts[step.point] = point.doubt
        if not point.doubt and (mismatch := _mismatch(np.asarray(outputs[index], float), point, step)):
            symptoms[verdict] = Symptom(verdict, index, mismatch)
    return list(symptoms.values()), doubts


def _suspects(
    outputs: Sequence[Sequence[float]], steps: Sequence[Step], points: Sequence[PointExpectation]
) -> list[int]:
    """The steps whose outputs lie outside the bounds, found in one comparison of them all."""
    known: dict[tuple[int, Seed | None, bool], tuple[Reals, Reals]] = {}
    misshapen, compared, wanted = [], [], []
    for index, (step, output) in enumerate(zip(steps, outputs, strict=False)):
        if step.action is Action.DROP or points[step.point].doubt:
            continue
        key = (step.point, _seed(step), step.forward)
        if key not in known:
            known[key] = expected_output(points[step.point], step)
        if len(output) == len(known[key][0]):
            compared.append(index)
            wanted.append(known[key])
        else:
            misshapen.append(index)
    if not compared:
        return misshapen
    expected, bounds = (np.concatenate(column) for column in zip(*wanted, strict=True))
    outside = _outside(np.concatenate([outputs[index] for index in compared]), expected, bounds)
    if not len(outside):
        return misshapen
    owners = np.repeat(compared, [len(outputs[index]) for index in compared])
    return sorted({*misshapen, *owners[outside].tolist()})


def _outside(seen: Reals, expected: Reals, bounds: Reals) -> list[int]:
    """NaN lies outside any bound."""
    with np.errstate(all="ignore"):
        return np.flatnonzero(~(np.abs(seen - expected) <= bounds)).tolist()


def _mismatch(seen: Reals, point: PointExpectation, step: Step) -> str | None:
    expected, bounds = expected_output(point, step)
    what = "the value"
    if seed := _seed(step):
        noun = "directional derivative" if step.forward else "gradient"
        what = f"the {noun} for the seed {_seed_text(seed, point.jacobian.shape[step.forward])}"
    if len(seen) != len(expected):
        return f"{what} has length {len(seen)}, expected {len(expected)}"
    outside = _outside(seen, expected, bounds)
    if not outside:
        return None
    lines = [f"{what} is wrong in {len(outside)} of {len(seen)} places"]
    lines += [
        f"  [{i}] expected {float(expected[i])!r} +/- {bounds[i]:.2g}, saw {float(seen[i])!r}"
        for i in outside[:_MISMATCHES_LISTED]
    ]
    return "\n".join(lines)


def _seed_text(seed: Seed, count: int) -> str:
    return ", ".join(f"{weight:g}" for weight in seed[: count or 1]) + (", ..." if count > len(seed) else "")
