"""Where a run's CPU time went."""

import resource
from collections import Counter
from collections.abc import Mapping

CHECKING, EXPLAINING, ERRANDS = "checking programs", "reducing and triage", "running earlier cases"
IN_PYTHON, IN_COMPILERS = "in Python", "in compilers and compiled code"
OVERHEAD = "coordinating, and work that was cut off"


class Spending:
    def __init__(self, earlier: Mapping[str, float]) -> None:
        """`earlier` is that of the run which this one resumes."""
        self._earlier = earlier
        self._reported: Counter[str] = Counter()
        self._children_before = _cpu_seconds()[1]

    def add(self, by_activity: Mapping[str, float]) -> None:
        self._reported.update(by_activity)

    def by_activity(self) -> dict[str, float]:
        """The system counts a worker only once it has ended, and never one on another machine."""
        own, children = _cpu_seconds()
        unreported = max(0.0, children - self._children_before - self._reported.total())
        spent = self._reported.copy()
        spent.update({OVERHEAD: own + self._children_before + unreported})
        spent.update(self._earlier)
        return dict(spent)


def _cpu_seconds() -> tuple[float, float]:
    """Of this process, and of its children that have ended."""
    own, children = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return own.ru_utime + own.ru_stime, children.ru_utime + children.ru_stime
