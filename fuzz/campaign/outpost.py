"""Runs tasks inside a Dask worker. Each of its threads borrows a worker process of ours.

So a crash or a leak costs the Dask worker nothing, and its threads do not share an interpreter.
"""

import threading
from collections.abc import Collection
from dataclasses import dataclass

from fuzz.campaign.compilers import Compilers
from fuzz.campaign.crew import Event
from fuzz.campaign.messages import Failed, Ready
from fuzz.campaign.pool import Pool, Process
from fuzz.campaign.tasks import Task

# A coordinator that was killed says no goodbye, so a process that nobody borrows ends by itself.
IDLE_SECONDS = 20.0
TICK_SECONDS = 0.2

_lock = threading.Lock()
_idle: dict["_Station", threading.Timer] = {}
_running: dict[str, threading.Event] = {}  # by a task's key: set to stop it


@dataclass(frozen=True, slots=True)
class TaskResult:
    events: list[Event]  # the last is `Ready` if all went well
    peak_memory: int


class _Station:
    def __init__(self, campaign: str, compilers: Compilers) -> None:
        self.campaign = campaign
        self.pool = Pool(compilers, 1)
        self.ready: Process | None = None

    def run(self, task: Task, stop: threading.Event) -> list[Event]:
        events: list[Event] = []
        if self.ready:
            self.ready.assign(task)
        else:
            self.pool.start_worker()
        self.ready = None
        while self.pool:
            if stop.is_set():
                self.pool.dismiss_all()
            for worker, event in self.pool.listen(TICK_SECONDS):
                if isinstance(event, Ready) and worker.task is None:
                    worker.assign(task)
                    continue
                events.append(event)
                if isinstance(event, Ready | Failed):
                    self.ready = worker if isinstance(event, Ready) and not worker.overgrown else None
                    return events
        return events


def run_task(key: str, campaign: str, compilers: Compilers, task: Task) -> TaskResult:
    with _lock:
        station = next((each for each in _idle if each.campaign == campaign), None) or _Station(campaign, compilers)
        if timer := _idle.pop(station, None):
            timer.cancel()
        stop = _running[key] = threading.Event()
    try:
        return TaskResult(station.run(task, stop), station.pool.peak_memory)
    finally:
        _running.pop(key, None)
        _put_by(station)


def stop_tasks(keys: Collection[str]) -> None:
    """Each returns what it has reported so far."""
    for stop in filter(None, map(_running.get, keys)):
        stop.set()


def end_campaign(campaign: str) -> None:
    for station in [each for each in list(_idle) if each.campaign == campaign]:
        threading.Thread(target=_retire, args=[station]).start()  # the caller is Dask's event loop


def _put_by(station: _Station) -> None:
    if station.ready is None:
        station.pool.close()
        return
    timer = threading.Timer(IDLE_SECONDS, _retire, [station])
    timer.daemon = True
    with _lock:
        _idle[station] = timer
    timer.start()


def _retire(station: _Station) -> None:
    with _lock:
        timer = _idle.pop(station, None)
    if timer:
        timer.cancel()
        station.pool.close()
