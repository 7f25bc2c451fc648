"""Which programs go to a worker next, and what becomes of those that it did not finish."""

import math
import sys
import time
from collections import deque
from collections.abc import Iterable

from fuzz.campaign.settings import Settings

# With fewer programs to a task, workers would wait on the coordinator for a noticeable part of their time.
SMALLEST_TASK = 8


class Schedule:
    def __init__(self, settings: Settings, started: float) -> None:
        self._settings = settings
        self._started = started
        self.deadline = started + (settings.seconds or math.inf)
        self._fresh = settings.shard.indices(settings.programs)
        self._retries: deque[int] = deque()
        self._under_way: set[int] = set()
        self._tried_alone: set[int] = set()
        self._finished = 0
        self.next_index = 0  # none from here on has been handed out

    @property
    def waiting(self) -> int:
        """How many programs are yet to be handed out."""
        return len(self._fresh) + len(self._retries) if time.monotonic() < self.deadline else 0

    def close(self) -> None:
        """No more programs are handed out."""
        self._fresh = range(0)
        self._retries.clear()

    def take(self, batch_size: int) -> tuple[int, ...]:
        if not self.waiting:
            return ()
        if self._retries:
            indices: tuple[int, ...] = (self._retries.popleft(),)
        else:
            size = max(1, min(max(batch_size, SMALLEST_TASK), self._fair_share(), self._time_share()))
            indices, self._fresh = tuple(self._fresh[:size]), self._fresh[size:]
        self._under_way.update(indices)
        self.next_index = max(self.next_index, indices[-1] + 1)
        return indices

    def finish(self, index: int) -> None:
        self._under_way.remove(index)
        self._tried_alone.discard(index)
        self._finished += 1

    def take_back(self, indices: Iterable[int]) -> int | None:
        """Retry a broken task's programs one by one. Returns a program that has now broken its retry too."""
        for index in indices:
            if index in self._under_way:
                self._under_way.remove(index)
                if index in self._tried_alone:
                    return index
                self._tried_alone.add(index)
                self._retries.append(index)
        return None

    def _fair_share(self) -> int:
        return math.ceil(len(self._fresh) / self._settings.jobs)

    def _time_share(self) -> int:
        """How many programs one worker can be expected to finish before the deadline."""
        if not self._settings.seconds:
            return sys.maxsize
        if not self._finished:
            return 1  # so that even a short run on a slow compiler checks something
        now = time.monotonic()
        return int(self._finished / self._settings.jobs * (self.deadline - now) / (now - self._started))
