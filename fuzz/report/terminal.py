"""A campaign's closing summary, as plain text: nothing in it is markup, and no path or command is wrapped."""

from collections.abc import Iterator, Mapping, Sequence

from fuzz.checking import Confirmation
from fuzz.records.summary import Figures, FindingEntry, FixedEntry, Reduced, Stop, Summary

# A longer list would push the figures off the screen. The folder and the JSON hold them all.
MAX_LISTED = 20
# A trigger is in doubt if fewer than one in this many of the programs that hold it fail.
ENOUGH_EXPLORED = 10

_STOPS = {
    Stop.FINDING: "Stopped at the first finding. ",
    Stop.INTERRUPTED: "Interrupted. ",
    Stop.ERRORS: "Gave up after too many harness errors. ",
}
_REDUCED = {Reduced.NO: ", not reduced", Reduced.PARTLY: ", partly reduced", Reduced.FULLY: ""}


def summary_text(summary: Summary) -> str:
    figures = summary.figures
    rows = [*_verdict_rows(figures), *_program_rows(figures), *_cost_rows(summary)]
    width = max(len(label) for label, _ in rows)
    checked = f"Checked {_some(figures.programs, 'program')} in {summary.seconds:.1f} s."
    new, known = summary.new_findings, [each for each in summary.findings if each.known]
    nothing = "Nothing new." if known else "No findings."
    lines = [
        _STOPS.get(summary.stopped, "") + checked,
        *(f"  {label:{width}}  {value}" for label, value in rows),
        *_listing(summary.unrepeatable, "failure", " that never showed again, not counted:"),
        *_listing(
            summary.unconfirmed, "failure", " that the run ended too soon to confirm; use `gradsmith check`:"
        ),
        *_doubtful_triggers(summary),
        *_fixed(summary.fixed),
        *_listing(known, "known fault", ":"),
        *_listing(new, "new finding" if known else "finding", ":"),
        *([] if new or summary.unconfirmed or figures.checked_nothing else ["", nothing]),
        "",
        f"To repeat: {summary.command}",
    ]
    return "\n".join(lines)


def _verdict_rows(figures: Figures) -> Iterator[tuple[str, str]]:
    for target, verdicts in figures.verdicts_by_target.items():
        yield target, _counts(verdicts)
    if figures.conclusive_share is not None:
        yield "conclusive", f"{figures.conclusive_share:.1%}"
    if figures.memory_unjudged:
        yield "memory not judged", f"in {_some(figures.memory_unjudged, 'run')}, whose verdicts are of numbers only"
    for message, count in list(figures.rejected.items())[:MAX_LISTED]:
        yield "rejected", f"{count:,}: {message}"
    if (rest := len(figures.rejected) - MAX_LISTED) > 0:
        yield "rejected", f"with {_some(rest, 'other message')}"
    for target, fired in figures.fired.items():
        yield f"fired on {target}", _counts(fired)


def _program_rows(figures: Figures) -> Iterator[tuple[str, str]]:
    yield "discarded", _counts(figures.discarded) or "none"
    if figures.median_statements is not None:
        yield "median size", f"{figures.median_statements:g} statements"
    if not (profiled := figures.profiled_programs):
        return
    sample = f" (a sample of {_some(profiled, 'program')})" if profiled < figures.programs else ""
    shares = ", ".join(f"{feature} {count / profiled:.0%}" for feature, count in figures.executed.items())
    yield "programs that ran", shares + sample
    if figures.affecting_share is not None:
        yield "affect the gradient", f"{figures.affecting_share:.1%} of executed floating-point statements{sample}"


def _cost_rows(summary: Summary) -> Iterator[tuple[str, str]]:
    rate = summary.figures.programs / summary.cpu_seconds if summary.cpu_seconds else 0
    yield "CPU time", f"{summary.cpu_seconds:.1f} s, {rate:.3g} programs per CPU-second"
    if summary.peak_worker_memory_mb:
        yield "peak worker memory", f"{summary.peak_worker_memory_mb:.0f} MB"
    if summary.workers_lost:
        yield "workers lost", str(summary.workers_lost)


def _listing(entries: Sequence[FindingEntry], noun: str, rest_of_title: str) -> Iterator[str]:
    if entries:
        yield f"\n{_some(len(entries), noun)}{rest_of_title}"
    for entry in entries[:MAX_LISTED]:
        shaky = entry.confirmation in (Confirmation.SOMETIMES, Confirmation.IN_BATCH)
        label = f" ({entry.confirmation})" if shaky else ""
        label += " (it had been fixed)" * entry.returned
        yield f"  {entry.verdict}{label} on {entry.target}, in {_some(entry.count, 'program')}"
        yield from (f"    {line}" for line in _details(entry) if line)
    if len(entries) > MAX_LISTED:
        yield f"  and {len(entries) - MAX_LISTED:,} more beside these"


def _fixed(entries: Sequence[FixedEntry]) -> Iterator[str]:
    if entries:
        yield f"\n{_some(len(entries), 'fault')} fixed:"
    for entry in entries[:MAX_LISTED]:
        yield f"  {entry.file}: {entry.title}" if entry.title else f"  {entry.file}"
    if len(entries) > MAX_LISTED:
        yield f"  and {len(entries) - MAX_LISTED:,} more beside these"


def _details(entry: FindingEntry) -> Iterator[str | None]:
    yield entry.title
    yield entry.signature
    yield entry.blamed and f"blamed pass: {entry.blamed}"
    yield entry.workaround and f"workaround: {entry.workaround}"
    size = "outside our subset" if entry.statements is None else _some(entry.statements, "statement")
    yield f"{entry.file} ({size}{_REDUCED[entry.reduced]})"
    yield from (f"shown by {member}" for member in entry.members)


def _doubtful_triggers(summary: Summary) -> Iterator[str]:
    doubtful = {
        name: each
        for name, each in summary.explored.items()
        if each.programs >= ENOUGH_EXPLORED and each.failed < each.programs / ENOUGH_EXPLORED
    }
    if doubtful:
        yield "\nThese faults are fixed or rare, or their triggers are too wide:"
    for name, each in doubtful.items():
        yield f"  {name}: {each.failed:,} of {each.programs:,} programs that held its trigger failed"


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
