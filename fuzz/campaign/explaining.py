"""The task that explains one finding: by known causes, or by reducing it to new ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fuzz.campaign.findings import Finding, finding_for, make_finding
from fuzz.campaign.reports import Credited, Discovered, Ended, Send, Shrunk, Strayed
from fuzz.checking import Result
from fuzz.records.summary import Reduced
from fuzz.reduce import Budget, Failure, Listener, cvise
from fuzz.reduce.files import reduce_file
from fuzz.targets.base import Target
from fuzz.targets.registry import family_of
from fuzz.triage.causes import Cause
from fuzz.triage.investigation import Attributed, Audited, Investigation
from oracles.language.case import Case, ForeignCase
from oracles.language.casefile import format_case, parse_any_case


@dataclass(frozen=True, slots=True)
class Explain:
    finding: Finding
    causes: tuple[Cause, ...]
    budget: Budget
    ignored: frozenset[Failure]  # strays of which the campaign has enough
    doubted: frozenset[str] = frozenset()  # the ids of causes whose failures are reduced all the same

    def run(self, targets: Sequence[Target], report: Send) -> None:
        finding = self.finding
        family = [each for each in targets if each.family == family_of(finding.lead.target)]
        case = parse_any_case(finding.text, finding.member or "<text>")
        if isinstance(case, Case):
            report(Ended(finding.id, self._investigate(case, finding.results, family, report)))
        else:
            report(Ended(finding.id, self._reduce_as_text(case, family, report)))

    def _investigate(self, case: Case, failures: Sequence[Result], targets: Sequence[Target], report: Send) -> bool:
        finding = self.finding

        def on_smaller(smaller: Case, _: Result) -> None:
            report(Shrunk(finding.id, format_case(smaller)))

        def on_stray(other: Case, failure: Result) -> None:
            origin = f"a candidate met while reducing {finding.origin}"
            report(Strayed(make_finding(other, [failure], finding.options, origin)))

        listener = Listener(on_smaller, on_stray, ignored=self.ignored)
        investigation = Investigation(targets, self.causes, self.budget, listener, self.doubted)
        known = frozenset(cause.id for cause in self.causes)
        for step in investigation.run(Case(case.program, case.points), failures):
            if isinstance(step, Attributed):
                report(Credited(finding.id, step.cause_id))
            elif isinstance(step, Audited):
                report(step)
            else:
                reduced = finding_for(step.discovery, finding.options, finding.origin)
                report(Discovered(finding.id, reduced, step.twin_id, known))
                known |= {reduced.id}
        return investigation.is_complete

    def _reduce_as_text(self, case: ForeignCase, targets: Sequence[Target], report: Send) -> bool:
        """A file outside our subset has no sites, unless reduction brings it inside."""
        finding = self.finding
        if not (self.budget.candidates and cvise.is_installed()):
            return False
        reduction = reduce_file(case, targets, self.budget, lambda best: report(Shrunk(finding.id, best.text)))
        smaller, failures = parse_any_case(reduction.reduced.text), reduction.reduced.failures
        if isinstance(smaller, Case) and self._investigate(smaller, failures, targets, report):
            return True
        extent = Reduced.FULLY if reduction.finished else Reduced.PARTLY
        reduced = make_finding(smaller, failures, finding.options, finding.origin, by_signature=True)
        report(
            Discovered(finding.id, replace(reduced, id=f"{reduced.id}-reduced", reduced=extent), None, frozenset())
        )
        return True
