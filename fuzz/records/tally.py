"""The figures of a run. They are all counters, so they stay small however long it goes on, and they add up."""

import statistics
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, fields

from fuzz.records.summary import Figures
from oracles.verdicts import Verdict

# These are reported even when no program executed them.
HEADLINE_FEATURES = ("loop", "branch", "generic call")


@dataclass(slots=True)
class Tally:
    programs: int = 0
    verdicts: dict[str, Counter[Verdict]] = field(default_factory=dict)  # by target
    fired: dict[str, Counter[str]] = field(default_factory=dict)  # by target
    sizes: Counter[int] = field(default_factory=Counter)
    features: Counter[str] = field(default_factory=Counter)
    discarded: Counter[str] = field(default_factory=Counter)
    rejected: Counter[str] = field(default_factory=Counter)
    memory_unjudged: int = 0
    profiled: int = 0
    executed: Counter[str] = field(default_factory=Counter)
    floating_statements: int = 0
    affecting_statements: int = 0

    @classmethod
    def total(cls, parts: Iterable["Tally"]) -> "Tally":
        total = cls()
        for part in parts:
            for name in (each.name for each in fields(cls)):
                ours, theirs = getattr(total, name), getattr(part, name)
                if isinstance(ours, int | Counter):
                    setattr(total, name, ours + theirs)
                else:
                    ours.update({target: ours.get(target, Counter()) + counts for target, counts in theirs.items()})
        return total

    def figures(self) -> Figures:
        verdicts = sum(self.verdicts.values(), Counter[Verdict]())
        conclusive = (
            sum(count for verdict, count in verdicts.items() if verdict.is_finding) + verdicts[Verdict.PASS]
        )
        return Figures(
            programs=self.programs,
            verdicts=_in_order(verdicts),
            verdicts_by_target={target: _in_order(counts) for target, counts in self.verdicts.items()},
            median_statements=statistics.median(self.sizes.elements()) if self.sizes else None,
            conclusive_share=_share(conclusive, verdicts.total()),
            memory_unjudged=self.memory_unjudged,
            discarded=dict(self.discarded.most_common()),
            rejected=dict(self.rejected.most_common()),
            features=dict(sorted(self.features.items())),
            profiled_programs=self.profiled,
            executed={name: self.executed[name] for name in sorted({*self.executed, *HEADLINE_FEATURES})},
            affecting_share=_share(self.affecting_statements, self.floating_statements),
            fired={target: dict(sorted(counts.items())) for target, counts in self.fired.items()},
        )


def _in_order(counts: Counter[Verdict]) -> dict[str, int]:
    return {str(verdict): counts[verdict] for verdict in Verdict if counts[verdict]}


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
