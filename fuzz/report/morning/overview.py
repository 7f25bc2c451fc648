"""A folder's findings, sorted by what a reader has to do about them."""

import re
from dataclasses import dataclass
from datetime import datetime

from fuzz.records.findings import SavedFinding
from fuzz.records.summary import FindingEntry, Reduced
from fuzz.records.totals import Totals
from oracles.verdicts import Verdict

_NO_MISUSE = "every object used only while it is alive, and freed once"
_EXPECTED = {
    Verdict.COMPILER_CRASH: "the program compiles",
    Verdict.TIMEOUT: "it ends within the limits on time and memory",
    Verdict.DOUBLE_FREE: _NO_MISUSE,
    Verdict.USE_AFTER_FREE: _NO_MISUSE,
    Verdict.BAD_ACCESS: "every access within a live block",
    Verdict.RUNTIME_CRASH: "the derivative runs to its end",
    Verdict.WRONG_VALUE: "the oracle's value",
    Verdict.WRONG_GRADIENT: "the oracle's gradient",
    Verdict.LEAK: "no object outlives the pullback",
    Verdict.MEMORY_GROWTH: "live objects in proportion to the work done",
}
# The oracles word a mismatch so.
_MISMATCH = re.compile(r"expected (.+?),? saw (.+)")


@dataclass(frozen=True)
class Item:
    entry: FindingEntry
    saved: SavedFinding | None  # None for a known fault whose case is in a corpus

    @property
    def title(self) -> str:
        return self.entry.title or f"{self.entry.verdict.replace('-', ' ')} on {self.entry.target}"

    @property
    def first_seen(self) -> datetime | None:
        return self.saved.record.first_seen if self.saved else None

    @property
    def expected_and_seen(self) -> tuple[str, str]:
        assert self.saved
        lead, verdict = self.saved.record.results[0], self.entry.verdict
        if verdict is Verdict.WRONG_GRADIENT and lead.gradient and lead.oracle_gradient:
            expected, seen = _numbers(lead.oracle_gradient), _numbers(lead.gradient)
            if expected != seen:
                return f"gradient {expected}", f"gradient {seen}"
        if not lead.signature and (found := _MISMATCH.search(lead.explanation)):
            return found[1], found[2]
        first_line = lead.explanation.partition("\n")[0]
        return _EXPECTED[verdict], lead.signature or first_line.partition('": ')[2] or first_line


@dataclass(frozen=True)
class Overview:
    totals: Totals
    new: list[Item]  # nobody has reported or accepted them, or they have come back
    acknowledged: list[Item]
    known: list[Item]  # those from elsewhere that the runs met
    unrepeatable: list[Item]


def overview_of(totals: Totals) -> Overview:
    summary = totals.summary
    items = [Item(each, totals.saved.get(each.id)) for each in (*summary.findings, *summary.unconfirmed)]
    new = [each for each in items if each.entry.returned or (each.saved and not each.entry.note)]
    new_ids = {each.entry.id for each in new}
    rest = [each for each in items if each.entry.id not in new_ids]
    return Overview(
        totals,
        sorted(new, key=_urgency),
        [each for each in rest if each.saved],
        [each for each in rest if not each.saved],
        [Item(each, totals.saved[each.id]) for each in summary.unrepeatable],
    )


def _urgency(item: Item) -> tuple[object, ...]:
    """What has come back, then the latest day's. Unreduced ones may be repeats of the others."""
    day = item.first_seen.toordinal() if item.first_seen else 0
    return not item.entry.returned, item.entry.reduced is Reduced.NO, -day, -item.entry.count


def _numbers(numbers: list[float | None]) -> str:
    return ", ".join("not finite" if each is None else f"{each:.13g}" for each in numbers)
