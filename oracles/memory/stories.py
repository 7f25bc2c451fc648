"""Tells people which object a finding is about, and what happened to it."""

from collections import Counter

import numpy as np

from oracles.memory.ledger import Indices, Ledger
from oracles.observation import Category, EventKind

_NOUNS = {
    Category.CLOSURE: "closure context",
    Category.LOOP_CONTEXT: "loop context",
    Category.LOOP_ENTRY: "loop entry",
    Category.ARRAY: "array buffer",
    Category.TRACKED: "Tracked box",
}
# So that a finding fits on a screen.
_EVENTS_AT_EACH_END = 6
_KINDS_LISTED = 4


def _site(ledger: Ledger, time: int) -> str:
    """Where in the program the event came from, or nothing if the target does not know."""
    site, sites = int(ledger.events["site"][time]), ledger.trace.sites
    return f" at {sites[site]}" if site < len(sites) and sites[site] else ""


def _noun(ledger: Ledger, time: int) -> str:
    return _NOUNS.get(ledger.events["category"][time], "block")


def _size(ledger: Ledger, birth: int) -> str:
    """A trace without sites may have an allocation's size in the place of its site."""
    size = 0 if ledger.trace.sites else int(ledger.events["site"][birth])
    return f" of {size:,} bytes" if size else ""


def subject(ledger: Ledger, time: int) -> str:
    """The object that an event is about."""
    number, block = int(ledger.events["object"][time]), ledger.blocks[time]
    if block == ledger.no_block:
        return f"{_noun(ledger, time)} #{number}" if number else "an address that is no block"
    born = int(ledger.born[block])
    site = _site(ledger, born)
    return f"{_noun(ledger, born)} #{number}" + (f" (made{site})" if site else "")


def history(ledger: Ledger, time: int) -> str:
    """Lines with the events of the object that this event is about, each after a line break."""
    number = ledger.events["object"][time]
    about = (ledger.events["object"] == number) & (ledger.kinds != EventKind.CHECKPOINT.value)
    times = np.flatnonzero(about) if number else np.array([time])
    retains, releases = (np.count_nonzero(ledger.kinds[times] == k) for k in (EventKind.RETAIN, EventKind.RELEASE))
    lines = [f"its events (retains: {retains}, releases: {releases}):"] if retains or releases else []
    omitted = len(times) - 2 * _EVENTS_AT_EACH_END
    if omitted > 1:
        first, last = times[:_EVENTS_AT_EACH_END], times[-_EVENTS_AT_EACH_END:]
        lines += [*_event_lines(ledger, first), f"  ... {omitted:,} more ...", *_event_lines(ledger, last)]
    else:
        lines += _event_lines(ledger, times)
    if ledger.trace.overflowed:
        lines.append("(the trace overflowed, so events may be missing)")
    return "".join(f"\n  {line}" for line in lines)


def _event_lines(ledger: Ledger, times: Indices) -> list[str]:
    return [
        f"  step {ledger.step_at(time)}: {EventKind(ledger.kinds[time]).name.lower()}{_site(ledger, time)}"
        for time in times.tolist()
    ]


def census(ledger: Ledger, blocks: Indices) -> str:
    """Lines that count the blocks by kind and origin, and follow the last one made: it tends to own the rest."""
    if not len(blocks):
        return "\n  (the trace overflowed, so it cannot say which)" if ledger.trace.overflowed else ""
    births = ledger.born[blocks]
    origins = Counter((_noun(ledger, time) + _size(ledger, time), _site(ledger, time)) for time in births.tolist())
    lines = [
        f"{count:,} x {noun}" + (f" made{site}" if site else "")
        for (noun, site), count in origins.most_common(_KINDS_LISTED)
    ]
    if len(origins) > _KINDS_LISTED:
        lines.append(f"and {len(origins) - _KINDS_LISTED} more kinds")
    newest = int(births[-1])
    lines.append(f"the newest is {subject(ledger, newest)}")
    return "".join(f"\n  {line}" for line in lines) + history(ledger, newest)
