"""The task that reduces one finding, and its reports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from fuzz.campaign.findings import Finding, make_finding
from fuzz.checking import Result, check_batch
from fuzz.reduce import Budget, Failure, Listener, Memory, reduce_case
from fuzz.reduce.configurations import left_behind
from fuzz.report.summary import Reduced
from fuzz.targets.base import Target
from oracles.language.case import Case
from oracles.language.casefile import format_case, parse_case

_MEMORIES: WeakKeyDictionary[Target, Memory] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True)
class Shrunk:
    """The best case so far, not yet confirmed alone."""

    finding_id: str
    text: str


@dataclass(frozen=True, slots=True)
class Strayed:
    """A confirmed failure that is not the one being reduced."""

    finding: Finding
    programs: int  # 1 if the campaign's own program shows it, and 0 if only a candidate does


@dataclass(frozen=True, slots=True)
class Ended:
    finding_id: str
    reduced: Finding | None  # None if it would not fail again
    original: str


ReductionReport = Shrunk | Strayed | Ended


@dataclass(frozen=True, slots=True)
class Reduce:
    finding: Finding
    budget: Budget
    ignored: frozenset[Failure]  # strays of which the campaign has enough

    def run(self, targets: Sequence[Target], report: Callable[[ReductionReport], None]) -> None:
        finding = self.finding
        read = parse_case(finding.text)
        case = Case(read.program, read.points)
        target = next(each for each in targets if each.name == finding.lead.target)

        def on_smaller(smaller: Case, _: Result) -> None:
            report(Shrunk(finding.id, format_case(smaller)))

        def on_stray(other: Case, failure: Result) -> None:
            origin = f"a candidate met while reducing {finding.origin}"
            report(Strayed(make_finding(other, [failure], finding.options, origin), programs=0))

        listener = Listener(on_smaller, on_stray, self.ignored)
        reduction = reduce_case(
            case, finding.lead, target, self.budget, listener, _MEMORIES.setdefault(target, Memory())
        )
        if reduction is None:
            report(Ended(finding.id, None, finding.text))
            return
        siblings = [each for each in targets if each.family == target.family and each is not target]
        [others] = check_batch([reduction.subject], siblings)
        failures = [reduction.result, *(each for each in others if each.is_finding)]
        for failure in left_behind(finding.results[1:], failures):
            report(Strayed(make_finding(case, [failure], finding.options, finding.origin), programs=1))
        extent = Reduced.FULLY if reduction.finished else Reduced.PARTLY
        reduced = make_finding(reduction.case, failures, finding.options, finding.origin, extent)
        report(Ended(finding.id, reduced, finding.text))
