"""The process in which a GradientTarget's own methods run. It sends each step's output, then how the run ended."""

import resource
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import cycle, islice
from multiprocessing.connection import Connection

import numpy as np

from fuzz.targets.crashes import crash_from
from fuzz.targets.gradients.target import GradientTarget, Pullback
from oracles.language.case import Point
from oracles.language.limits import allow_deep_trees
from oracles.language.program import Program
from oracles.observation import Ending, Observation
from oracles.scenarios import Action, plan


def _outputs(target: GradientTarget, program: Program, points: Sequence[Point]) -> Iterator[list[float]]:
    held: dict[int, tuple[Sequence[float], Pullback]] = {}
    for step in plan(len(points)):
        signal.setitimer(signal.ITIMER_PROF, target.step_seconds)  # nothing handles it, so it ends the process
        numbers: Sequence[float] = ()
        if step.action is Action.ORIGINAL:
            numbers = _listed(target.evaluate(program, points[step.point]))
        elif step.action is Action.MAKE:
            values, pullback = target.differentiate(program, points[step.point])
            numbers, _ = held[step.slot] = _listed(values), pullback
        else:
            values, pullback = held[step.slot] if step.action is Action.CALL else held.pop(step.slot)
            if step.action is not Action.DROP:
                numbers = _listed(pullback(list(islice(cycle(step.seed), len(values)))))
        yield list(numbers)


def _listed(numbers: Sequence[float]) -> list[float]:
    """A lone number will do for a list of one."""
    return [float(each) for each in np.ravel(numbers)]


def _serve(connection: Connection) -> None:
    family, configuration, options = connection.recv()
    target = family(configuration, options)
    connection.send(None)
    while True:
        outputs, ending = _outputs(target, *connection.recv()), Observation(Ending.FINISHED)
        try:
            for output in outputs:
                connection.send(output)
        except Exception as error:  # whatever goes wrong in the system under test is a verdict
            ending = crash_from(error)
        signal.setitimer(signal.ITIMER_PROF, 0)
        connection.send(ending)


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    allow_deep_trees()
    with suppress(EOFError, ConnectionError):  # whoever started it is gone
        _serve(Connection(int(sys.argv[1])))
