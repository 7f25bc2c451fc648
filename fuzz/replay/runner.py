"""Replays files, in this process or in several. Whatever goes wrong with one costs the others nothing."""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Generator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from multiprocessing.util import Finalize
from pathlib import Path

from fuzz.errors import HarnessError
from fuzz.replay.plan import Selection, plan_trials, read_corpus_case
from fuzz.replay.trials import Outcome, run_trial
from fuzz.replay.update import can_record, update_case
from fuzz.target_cache import TargetCache
from oracles.language.errors import InputError

_WORKER_TARGETS = TargetCache()


@dataclass(slots=True)
class Replayed:
    path: Path
    outcomes: list[Outcome] = field(default_factory=list)
    updated: bool = False
    error: str | None = None  # one line that starts with the file
    harness_failed: bool = False
    traceback: str = ""

    @property
    def surprises(self) -> list[Outcome]:
        """Those that the file does not account for now."""
        surprises = (outcome for outcome in self.outcomes if outcome.status.is_surprise)
        return [outcome for outcome in surprises if not (self.updated and can_record(outcome))]

    def fail(self, error: Exception) -> None:
        self.harness_failed |= not isinstance(error, InputError)
        message = str(error)
        if not isinstance(error, InputError | HarnessError):
            message, self.traceback = "the harness failed on this file", traceback.format_exc()
        self.error = message if message.startswith(str(self.path)) else f"{self.path}: {message}"


def replay_file(path: Path, selection: Selection, targets: TargetCache, *, update: bool = False) -> Replayed:
    replayed = Replayed(path)
    try:
        case = read_corpus_case(path)
        for trial in plan_trials(case, selection):
            try:
                replayed.outcomes.append(run_trial(case, trial, selection.options, targets))
            except Exception as error:
                replayed.fail(error)
        replayed.updated = update and not replayed.error and update_case(case, replayed.outcomes)
    except Exception as error:
        replayed.fail(error)
    return replayed


def replay_files(
    paths: Sequence[Path], selection: Selection, jobs: int, *, update: bool
) -> Generator[Replayed, None, None]:
    """In the order of the paths. Close the iterator to stop early."""
    if min(jobs, len(paths)) <= 1:
        with closing(TargetCache()) as targets:
            yield from (replay_file(path, selection, targets, update=update) for path in paths)
        return
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(min(jobs, len(paths)), initializer=_start_worker) as pool:
        try:
            futures = [pool.submit(_replay_in_worker, path, selection, update) for path in paths]
            yield from (future.result() for future in futures)
        except BrokenProcessPool:
            raise HarnessError("gradsmith: a worker was killed; the machine may be short of memory") from None
        except BaseException:
            # Targets clean up after a process that dies, and the pool has no way to stop a running task.
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _replay_in_worker(path: Path, selection: Selection, update: bool) -> Replayed:
    return replay_file(path, selection, _WORKER_TARGETS, update=update)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # the parent answers Ctrl-C for all
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Finalize(None, _WORKER_TARGETS.close, exitpriority=0)
    if parent := multiprocessing.parent_process():
        threading.Thread(target=partial(_end_with, parent), daemon=True).start()


def _end_with(parent: multiprocessing.process.BaseProcess) -> None:
    parent.join()
    os._exit(1)
