"""A campaign's progress, on standard error: a bar on a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import rich.progress
from rich.console import Console

# Drawing takes a few milliseconds of the coordinator's time.
SECONDS_BETWEEN_FRAMES = 0.25
# Often enough that a CI system does not take the job for dead.
SECONDS_BETWEEN_LOG_LINES = 30.0


@dataclass(frozen=True, slots=True)
class Progress:
    programs: int
    findings: int
    earlier_programs: int = 0  # checked before the run was resumed


@contextmanager
def progress_display(programs: int | None, seconds: float | None) -> Iterator[Callable[[Progress], None]]:
    """The bar fills with programs if their number is set, and with time if not. It paces its own drawing."""
    console = Console(stderr=True, markup=False, highlight=False)
    bar = rich.progress.Progress(
        rich.progress.BarColumn(),
        rich.progress.TimeElapsedColumn(),
        rich.progress.TextColumn("{task.description}", markup=False),
        console=console,
        auto_refresh=False,
        transient=True,
        disable=not console.is_interactive,
    )
    task = bar.add_task("starting", total=programs or seconds)
    interval = SECONDS_BETWEEN_FRAMES if console.is_interactive else SECONDS_BETWEEN_LOG_LINES
    started = shown = time.monotonic()

    def show(progress: Progress) -> None:
        nonlocal shown
        now = time.monotonic()
        if now - shown < interval:
            return
        shown, elapsed = now, now - started
        rate = (progress.programs - progress.earlier_programs) / elapsed
        text = f"programs: {progress.programs:,} ({rate:.1f}/s)  findings: {progress.findings:,}"
        if console.is_interactive:
            bar.update(task, completed=progress.programs if programs else elapsed, description=text, refresh=True)
        else:
            console.out(f"{elapsed:.0f} s  {text}")

    with bar:
        yield show
