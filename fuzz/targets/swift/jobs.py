"""Writes what the driver is to do with a program, as the 8-byte words that Steps.swift reads."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby

from oracles.differences import Probe
from oracles.language.case import Case, Value
from oracles.language.program import Program
from oracles.language.types import BOOL, INT, ArrayType, StructType, TupleType, Type
from oracles.scenarios import USUAL_CONTRACT, Action, Contract, Seed, Step, plan

_WORD = 8
_EVERY_DIRECTION = -2  # as in Ports.swift
_INPUTS_ACTION = len(Action)  # the driver's own: its output is the numbers of the point


def scenarios(point_count: int, contract: Contract) -> list[list[Step]]:
    """The plan, cut wherever no pullback is alive."""
    cuts: list[int] = []
    alive = 0
    for step in plan(point_count, contract):
        cuts.append(cuts[-1] + (alive == 0) if cuts else 0)
        alive += (step.action is Action.MAKE) - (step.action in (Action.CONSUME, Action.DROP))
    paired = zip(cuts, plan(point_count, contract), strict=True)
    return [[step for _, step in run] for _, run in groupby(paired, key=lambda pair: pair[0])]


def case_job(case: Case, contract: Contract) -> bytes:
    types = [parameter.type for parameter in case.program.entry_function.parameters]
    points = [
        _list(_section(_value(value, type_, case.program)) for value, type_ in zip(point, types, strict=True))
        for point in case.points
    ]
    return _int(True) + _list(points) + _plan(len(case.points), contract)


def plan_job(point_count: int) -> bytes:
    """For glue that holds its own points, as are all that follow."""
    return _int(True) + _list([]) + _plan(point_count, USUAL_CONTRACT)


def inputs_job(point_count: int) -> bytes:
    return _cold_job(_step(_INPUTS_ACTION, Probe(point)) for point in range(point_count))


def probes_job(probes: Sequence[Probe]) -> bytes:
    return _cold_job(_step(Action.ORIGINAL, probe) for probe in probes)


def nudged_job(step: Step, nudge: float) -> bytes:
    """Its second output is the step's gradient, with every input moved by about this share of itself."""
    probe = Probe(step.point, _EVERY_DIRECTION, nudge)
    return _cold_job(_step(action, probe, seed=step.seed) for action in (Action.MAKE, Action.CALL))


def _cold_job(steps: Iterable[bytes]) -> bytes:
    """Only its numbers matter, so it has no warm-ups."""
    return _int(False) + _list([]) + _list(_list([step]) for step in steps)


@cache
def _plan(point_count: int, contract: Contract) -> bytes:
    return _list(
        _list(_step(step.action, Probe(step.point), step.slot, step.seed, forward=step.forward) for step in steps)
        for steps in scenarios(point_count, contract)
    )


def _step(action: int, probe: Probe, slot: int = 0, seed: Seed = (), *, forward: bool = False) -> bytes:
    return struct.pack("=5qd", action, probe.point, slot, forward, probe.direction, probe.offset) + _list(
        map(_real, seed)
    )


def _value(value: Value, type_: Type, program: Program) -> bytes:
    def parts(values: Sequence[Value], types: Sequence[Type]) -> Iterator[bytes]:
        return (_value(part, each, program) for part, each in zip(values, types, strict=True))

    if not isinstance(value, tuple):
        return _int(int(value)) if type_ in (INT, BOOL) else _real(value)
    if isinstance(type_, ArrayType):
        return _list(parts(value, [type_.element] * len(value)))
    assert isinstance(type_, TupleType | StructType)
    return b"".join(parts(value, type_.elements if isinstance(type_, TupleType) else program.field_types(type_)))


def _int(number: int) -> bytes:
    return struct.pack("=q", number)


def _real(number: float) -> bytes:
    return struct.pack("=d", number)


def _list(items: Iterable[bytes]) -> bytes:
    listed = list(items)
    return _int(len(listed)) + b"".join(listed)


def _section(words: bytes) -> bytes:
    return _int(len(words) // _WORD) + words
