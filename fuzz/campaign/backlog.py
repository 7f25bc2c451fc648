"""Findings to explain and earlier cases to run again: which is next, and how much of the workers' time they get."""

import heapq
import math
import time
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable

from fuzz.campaign.explaining import Explain
from fuzz.campaign.findings import Finding
from fuzz.campaign.revisiting import Recheck, Revisit
from fuzz.reduce import Budget, Failure
from fuzz.triage.causes import Cause

# Work under way at the deadline gets this long. With the time to stop workers, a run ends within 10 s of it.
OVERTIME_SECONDS = 5.0
# Some twenty times what a finding on Swift usually takes. Only one whose every candidate is slow gets there.
SECONDS_EACH = 300.0
# Findings go before programs, since each cause that is learned spares many failures. But they get only this many
# times as long as checking has had, or else the floor, in workers' seconds, so that a flood cannot stall a run.
TIMES_CHECKING = 4
SECONDS_FLOOR = 300.0
# One fault strays into the same few verdicts in every reduction. Without signatures, this many of each are kept.
STRAYS_OF_A_KIND = 3
# A new trigger may hide other faults. So many of its failures are reduced, if no other waits.
AUDITS_EACH = 3
# Counting the workers' time more often than this would cost a large campaign's coordinator too much.
SECONDS_BETWEEN_CHARGES = 0.05


class Backlog:
    def __init__(self, deadline: float, *, reduce: bool = True, unlimited: bool = False) -> None:
        """The deadline is infinite if the run has none. Without `reduce`, findings are only attributed."""
        self.errands: deque[Recheck | Revisit] = deque()
        self._candidates = Budget().candidates if reduce else 0
        self.unlimited = unlimited
        # A reduction must leave time to confirm its result.
        self._last_start, self._last_end = deadline, deadline + OVERTIME_SECONDS / 2
        self._queues: defaultdict[Failure | None, list[tuple[int, str, Finding]]] = defaultdict(list)
        self._size = 0
        self._added: set[str] = set()
        self._taken: Counter[Failure | None] = Counter()
        self._strays: Counter[Failure | None] = Counter()
        self._audits: Counter[str] = Counter()
        self._retried: set[object] = set()
        self._reducing = self._on_errands = self._checking = 0.0  # workers' seconds
        self._charged = time.monotonic()

    @property
    def waiting(self) -> int:
        """How many tasks can still be handed out."""
        is_open = time.monotonic() < self._last_start and self._allowance > 0
        return self._size + len(self.errands) if is_open else 0

    def charge(self, tasks: Iterable[object]) -> None:
        """Count the time since the last call against the tasks that are under way."""
        if (elapsed := time.monotonic() - self._charged) >= SECONDS_BETWEEN_CHARGES:
            self._charged += elapsed
            under_way = Counter(map(type, tasks))
            self._reducing += elapsed * under_way.pop(Explain, 0)
            self._on_errands += elapsed * (under_way.pop(Recheck, 0) + under_way.pop(Revisit, 0))
            self._checking += elapsed * under_way.total()

    def add(self, finding: Finding) -> bool:
        """Returns false if it has been here before."""
        if finding.id in self._added:
            return False
        self._added.add(finding.id)
        heapq.heappush(self._queues[Failure.of(finding.lead)], (finding.statements or 0, finding.id, finding))
        self._size += 1
        return True

    def note_stray(self, finding: Finding) -> None:
        self._strays[Failure.of(finding.lead)] += 1

    def note_audit(self, cause_id: str) -> None:
        self._audits[cause_id] += 1

    def take(
        self, causes: Collection[Cause] = (), *, programs_wait: bool = False
    ) -> Explain | Recheck | Revisit | None:
        """Errands get no more time than checking, so that a short run with many known faults still checks."""
        if not self.waiting:
            return None
        if self._size:
            return self._next_finding(causes)
        return None if programs_wait and self._on_errands > self._checking else self.errands.popleft()

    def _next_finding(self, causes: Collection[Cause]) -> Explain:
        """The smallest finding of the kind that has had the fewest turns, so that a flood buries no rare one."""
        kind = min((kind for kind, queue in self._queues.items() if queue), key=self._taken.__getitem__)
        _, _, finding = heapq.heappop(self._queues[kind])
        self._taken[kind] += 1
        self._size -= 1
        enough = (kind for kind, count in self._strays.items() if count >= STRAYS_OF_A_KIND)
        signed = (kind for kind in self._queues if kind and kind.signature)
        budget = Budget(self._candidates, min(SECONDS_EACH, self._last_end - time.monotonic()))
        unproven = (each.id for each in causes if not each.case.path and self._audits[each.id] < AUDITS_EACH)
        doubted = frozenset(() if self.unlimited or self._size else unproven)
        return Explain(finding, tuple(causes), budget, frozenset(filter(None, (*enough, *signed))), doubted)

    def take_back(self, task: Explain | Recheck | Revisit) -> None:
        """Its worker died. It gets one more try."""
        name = task.finding.id if isinstance(task, Explain) else task
        if name in self._retried:
            return
        self._retried.add(name)
        if isinstance(task, Explain):
            self._added.remove(task.finding.id)
            self.add(task.finding)
        else:
            self.errands.appendleft(task)

    @property
    def _allowance(self) -> float:
        if self.unlimited:
            return math.inf
        return max(SECONDS_FLOOR, TIMES_CHECKING * self._checking) - self._reducing
