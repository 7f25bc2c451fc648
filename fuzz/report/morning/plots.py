"""The coordinates of the page's two kinds of plot. The template draws them as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from fuzz.records.summary import Reduced
from fuzz.records.totals import Totals
from oracles.memory import Population

WIDTH, HEIGHT = 600, 120


@dataclass(frozen=True, slots=True)
class Plot:
    points: str  # as a polyline takes them
    top: int  # the value at its upper edge
    left: str
    right: str
    mark: float | None = None  # where to draw an upright line


def live_objects(population: Population) -> Plot:
    counts = [count for pair in zip(population.most, population.least, strict=True) for count in pair]
    points = [(0.0, 0), *(((at + 1) / len(counts), count) for at, count in enumerate(counts))]
    mark = WIDTH * population.failing_from / len(population.most)
    return _plot(points, "first allocation", "end of the run", mark)


def findings_over_time(totals: Totals) -> Plot | None:
    """Of the reduced ones, since the others may be repeats."""
    seen = sorted(each.record.first_seen for each in totals.saved.values() if each.record.reduced is not Reduced.NO)
    if not (seen and totals.runs):
        return None
    start, end = min(totals.runs[0].began, seen[0]), max(datetime.fromisoformat(totals.summary.updated), seen[-1])
    shares = [(each - start).total_seconds() / max(1.0, (end - start).total_seconds()) for each in seen]
    steps = [(share, count + rise) for count, share in enumerate(shares) for rise in (0, 1)]
    return _plot([(0, 0), *steps, (1, len(seen))], f"{start:%Y-%m-%d %H:%M}", f"{end:%Y-%m-%d %H:%M} UTC")


def _plot(points: Sequence[tuple[float, int]], left: str, right: str, mark: float | None = None) -> Plot:
    top = max(1, *(count for _, count in points))
    return Plot(
        " ".join(f"{WIDTH * x:.1f},{HEIGHT * (1 - count / top):.1f}" for x, count in points), top, left, right, mark
    )
