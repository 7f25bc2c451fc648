"""Made-up runs of the plan, right unless a test spoils them."""

import numpy as np

from oracles.expectation import Expectation, PointExpectation
from oracles.judge import judge
from oracles.observation import EVENT, BlockState, Category, Ending, EventKind, MemoryModel, Observation, Trace
from oracles.scenarios import Action, plan

POINTS = 2
STEPS = plan(POINTS)
MODEL = MemoryModel(logs_refcounts=True, knows_closures=True, objects_per_pullback=2, objects_per_operation=1)
SITES = ("", "loss, line 3", "loss, line 7")


def point(number, doubt=None, operations=10):
    """Two outputs of three inputs."""
    jacobian = np.array([[1.0, 2.0, 3.0], [-4.0, 0.5, 0.0]]) * (number + 1)
    values = np.array([5.0, 6.0]) + number
    return PointExpectation(values, np.full(2, 1e-12), jacobian, np.full((2, 3), 1e-12), operations, doubt)


EXPECTATION = Expectation("dual numbers", (point(0), point(1)))


def step_of(scenario, action, occurrence=0):
    return [i for i, step in enumerate(STEPS) if step.scenario == scenario and step.action is action][occurrence]


def right_outputs(points=EXPECTATION.points):
    outputs = []
    for step in plan(len(points)):
        at = points[step.point]
        if step.action in (Action.ORIGINAL, Action.MAKE):
            outputs.append(at.values.tolist())
        elif step.action is Action.DROP:
            outputs.append([])
        else:
            outputs.append((np.resize(step.seed, len(at.values)) @ at.jacobian).tolist())
    return outputs


class Heap:
    """A runtime that flags nothing by itself, so that the oracle has to work from allocs and frees."""

    def __init__(self):
        self.events, self.made, self.live = [], 0, 0

    def log(self, kind, block, state=BlockState.LIVE, category=Category.BLOCK, space=0, site=2):
        self.events.append((kind, state, category, space, site, block))

    def alloc(self, category=Category.ARRAY, space=0):
        self.made += 1
        self.live += 1
        self.log(EventKind.ALLOC, self.made, BlockState.UNKNOWN, category, space, site=1)
        return self.made

    def free(self, block, space=0):
        self.live -= 1
        self.log(EventKind.FREE, block, space=space)


def trace(spoil=None, at=None, overflowed_from=None):
    """Each pullback is one closure context, and each step has one temporary. `spoil(heap)` runs in step `at`."""
    heap, slots, whole = Heap(), {}, None
    for index, step in enumerate(STEPS):
        if index == overflowed_from:
            whole = len(heap.events)
        temporary = heap.alloc()
        heap.log(EventKind.RELEASE, temporary)
        heap.free(temporary)
        if step.action is Action.MAKE:
            slots[step.slot] = heap.alloc(Category.CLOSURE)
            heap.log(EventKind.RETAIN, slots[step.slot])
        elif step.action in (Action.CONSUME, Action.DROP):
            heap.log(EventKind.RELEASE, slots[step.slot])
            heap.free(slots[step.slot])
        if spoil and index in (at if isinstance(at, tuple) else (at,)):
            spoil(heap)
        heap.log(EventKind.CHECKPOINT, heap.live, site=index)
    events = np.array(heap.events, EVENT)
    if whole is not None:
        flagged = (events["state"] != BlockState.LIVE) & (events["kind"] != EventKind.ALLOC)
        events = events[(np.arange(len(events)) < whole) | (events["kind"] == EventKind.CHECKPOINT) | flagged]
    return Trace(events, whole is not None, SITES)


def judged(outputs=None, ending=Ending.FINISHED, expectation=EXPECTATION, model=MODEL, **fields):
    fields.setdefault("trace", trace())
    observation = Observation(ending, right_outputs() if outputs is None else outputs, **fields)
    return judge(observation, expectation, model, POINTS)
