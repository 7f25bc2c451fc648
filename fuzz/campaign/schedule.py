"""Which programs go to a worker next, and what becomes of those that it did not finish."""

import math
import sys
import time
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable

from fuzz.campaign.settings import Settings
from fuzz.records.runs import Bookmark

# With fewer programs to a task, workers would wait on the coordinator for a noticeable part of their time. So
# many workers get larger tasks: the coordinator then hands out about as many a second as it does for a few dozen.
SMALLEST_TASK, WORKERS_TO_A_PROGRAM = 8, 4


class Schedule:
    def __init__(self, settings: Settings, started: float, bookmark: Bookmark) -> None:
        self._settings = settings
        self._started = started
        self.deadline = started + (settings.seconds or math.inf)
        self.next_index = bookmark.next_index  # none from here on has been handed out
        indices = settings.shard.indices(settings.programs)
        self._fresh = indices[bisect_left(indices, self.next_index) :]
        self._unfinished = set(bookmark.unfinished)
        self._resumed = sorted(self._unfinished)
        self._retries: deque[int] = deque()
        self._tried_alone: set[int] = set()
        self._finished = 0

    @property
    def waiting(self) -> int:
        """How many programs are yet to be handed out."""
        is_open = time.monotonic() < self.deadline
        return len(self._fresh) + len(self._resumed) + len(self._retries) if is_open else 0

    def close(self) -> None:
        """No more programs are handed out."""
        self._fresh, self._resumed = range(0), []
        self._retries.clear()

    def mark(self, bookmark: Bookmark) -> None:
        bookmark.next_index, bookmark.unfinished = self.next_index, set(self._unfinished)

    def take(self, batch_size: int, workers: int) -> tuple[int, ...]:
        if not self.waiting:
            return ()
        if self._retries:
            return (self._retries.popleft(),)
        wanted = max(batch_size, SMALLEST_TASK, workers // WORKERS_TO_A_PROGRAM)
        size = max(1, min(wanted, -(-self.waiting // workers), self._time_share(workers)))
        if self._resumed:
            indices, self._resumed = tuple(self._resumed[:size]), self._resumed[size:]
        else:
            indices, self._fresh = tuple(self._fresh[:size]), self._fresh[size:]
        self._unfinished.update(indices)
        self.next_index = max(self.next_index, indices[-1] + 1)
        return indices

    def finish(self, index: int) -> None:
        self._unfinished.remove(index)
        self._tried_alone.discard(index)
        self._finished += 1

    def take_back(self, indices: Iterable[int]) -> int | None:
        """Retry a broken task's programs one by one. Returns a program that has now broken its retry too."""
        for index in indices:
            if index in self._unfinished:
                if index in self._tried_alone:
                    return index
                self._tried_alone.add(index)
                self._retries.append(index)
        return None

    def _time_share(self, workers: int) -> int:
        """How many programs one worker can be expected to finish before the deadline."""
        if not self._settings.seconds:
            return sys.maxsize
        if not self._finished:
            return 1  # so that even a short run on a slow compiler checks something
        now = time.monotonic()
        return int(self._finished / workers * (self.deadline - now) / (now - self._started))
