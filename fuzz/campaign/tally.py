"""The figures of one run. They are all counters, so they stay small however long it goes on."""

import statistics
from collections import Counter, defaultdict

from fuzz.campaign.tasks import Checked
from fuzz.report.summary import Figures
from oracles.verdicts import Verdict

# These are reported even when no program executed them.
HEADLINE_FEATURES = ("loop", "branch", "generic call")


class Tally:
    def __init__(self) -> None:
        self.programs = 0
        self.end = 0  # one past the highest index checked
        self._verdicts: defaultdict[str, Counter[Verdict]] = defaultdict(Counter)  # by target
        self._fired: defaultdict[str, Counter[str]] = defaultdict(Counter)  # by target
        self._sizes: Counter[int] = Counter()
        self._discarded: Counter[str] = Counter()
        self._rejected: Counter[str] = Counter()
        self._executed = Counter(dict.fromkeys(HEADLINE_FEATURES, 0))
        self._profiled = self._floating_statements = self._affecting_statements = self._memory_unjudged = 0

    def add(self, checked: Checked) -> None:
        facts = checked.facts
        self.programs += 1
        self.end = max(self.end, facts.index + 1)
        if facts.statements is not None:
            self._sizes[facts.statements] += 1
        self._discarded.update(facts.discarded)
        if execution := facts.execution:
            self._profiled += 1
            self._executed.update(execution.features)
            self._floating_statements += execution.floating_statements
            self._affecting_statements += execution.affecting_statements
        for outcome in checked.outcomes:
            self._verdicts[outcome.target][outcome.verdict] += 1
            self._memory_unjudged += outcome.memory_unjudged
            if outcome.fired:
                self._fired[outcome.target].update(set(outcome.fired))
            if outcome.rejection is not None:
                self._rejected[outcome.rejection] += 1

    def figures(self) -> Figures:
        verdicts = sum(self._verdicts.values(), Counter[Verdict]())
        conclusive = (
            sum(count for verdict, count in verdicts.items() if verdict.is_finding) + verdicts[Verdict.PASS]
        )
        return Figures(
            programs=self.programs,
            verdicts=_in_order(verdicts),
            verdicts_by_target={target: _in_order(counts) for target, counts in self._verdicts.items()},
            median_statements=statistics.median(self._sizes.elements()) if self._sizes else None,
            conclusive_share=_share(conclusive, verdicts.total()),
            memory_unjudged=self._memory_unjudged,
            discarded=dict(self._discarded.most_common()),
            rejected=dict(self._rejected.most_common()),
            profiled_programs=self._profiled,
            executed=dict(sorted(self._executed.items())),
            affecting_share=_share(self._affecting_statements, self._floating_statements),
            fired={target: dict(sorted(counts.items())) for target, counts in self._fired.items()},
        )


def _in_order(counts: Counter[Verdict]) -> dict[str, int]:
    return {str(verdict): counts[verdict] for verdict in Verdict if counts[verdict]}


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
