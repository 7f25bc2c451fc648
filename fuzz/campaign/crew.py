"""What a coordinator needs of its workers, whether they are on this machine or on a cluster."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from fuzz.campaign.messages import Failed, Ready
from fuzz.campaign.reports import Report
from fuzz.campaign.tasks import Task

# How long a worker gets to close its targets before it is killed.
SECONDS_TO_STOP = 3.0


@dataclass(frozen=True, slots=True)
class Died:
    how: str


Event = Report | Ready | Failed | Died


class Worker(ABC):
    task: Task | None = None
    overgrown = False
    give_up_at: float | None = None  # set once it has been told to stop

    @abstractmethod
    def assign(self, task: Task) -> None: ...

    @abstractmethod
    def stop(self) -> None: ...


Member = TypeVar("Member", bound=Worker)


class Crew(ABC, Generic[Member]):
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity  # how many workers there is room for
        self.peak_memory = 0
        self._workers: set[Member] = set()
        self._stopping: set[Member] = set()

    def __len__(self) -> int:
        return len(self._workers) + len(self._stopping)

    def working(self) -> Iterator[Member]:
        return (worker for worker in self._workers if worker.task)

    @abstractmethod
    def start_worker(self) -> None:
        """It will say when it is ready."""

    @abstractmethod
    def listen(self, timeout: float) -> Iterator[tuple[Member, Event]]:
        """What has happened. A dismissed worker's reports still arrive, but nothing about the worker itself."""

    def dismiss(self, worker: Member) -> None:
        worker.stop()
        self._workers.discard(worker)
        self._stopping.add(worker)

    def dismiss_all(self) -> None:
        for worker in list(self._workers):
            self.dismiss(worker)

    def close(self) -> None:
        self.dismiss_all()
        while self._stopping:
            for _ in self.listen(SECONDS_TO_STOP / 10):
                pass

    def _forget(self, worker: Member) -> None:
        self._workers.discard(worker)
        self._stopping.discard(worker)
