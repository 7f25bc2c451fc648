"""What a corpus says of its known faults: a table of them, and a bug report for each."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from fuzz.campaign.filing import files_of
from fuzz.campaign.findings import make_finding
from fuzz.case_files import find_cases, write_whole
from fuzz.checking import Result
from fuzz.checking_files import check_case
from fuzz.records.findings import read_finding
from fuzz.reduce.configurations import ranked
from fuzz.reduce.text import with_header
from fuzz.replay.plan import read_corpus_case, stated_by_target
from fuzz.report.morning import BUG_REPORTS, bug_reports_in
from fuzz.report.morning.escaping import inline
from fuzz.report.morning.overview import Item
from fuzz.report.morning.rendering import bug_report
from fuzz.target_cache import TargetCache
from fuzz.targets.base import TargetOptions, TargetUnavailableError
from oracles.language.case import Case, ForeignCase, Header
from oracles.language.casefile import parse_any_case
from oracles.language.errors import InputError
from oracles.verdicts import Verdict

TABLE = "faults.md"


@dataclass(frozen=True, slots=True)
class StatedFault:
    name: str  # the case's place in the corpus
    case: Case | ForeignCase
    verdicts: dict[str, Verdict]  # by target

    @property
    def title(self) -> str:
        return " ".join(self.case.header.description) or self.name


def stated_faults(corpus: Path) -> Iterator[StatedFault]:
    for path in find_cases([corpus]):
        case = read_corpus_case(path)
        stated = {target: Verdict(each.verdict) for target, each in stated_by_target(case).items()}
        if verdicts := {target: each for target, each in stated.items() if each.is_finding}:
            place = path.relative_to(corpus) if corpus.is_dir() else Path(path.name)
            yield StatedFault(place.with_suffix("").as_posix(), case, verdicts)


def table(faults: Sequence[StatedFault]) -> str:
    rows = ["Case | Fault | Verdict | Configurations | Upstream", " | ".join(["---"] * 5)]
    for fault in faults:
        verdicts, targets = ", ".join(dict.fromkeys(fault.verdicts.values())), ", ".join(fault.verdicts)
        rows.append(
            " | ".join(map(inline, (fault.name, fault.title, verdicts, targets, fault.case.header.issue or "")))
        )
    head = f"# Known faults\n\n`gradsmith report` made this table of {len(faults)} from the cases of a corpus.\n\n"
    return head + "".join(f"| {row} |\n" for row in rows)


def failures_of(fault: StatedFault, targets: TargetCache) -> Sequence[Result]:
    """Those that show here and now, each with its stand-alone program."""
    results: list[Result] = []
    header = Header(entry=fault.case.header.entry, gradient=fault.case.header.gradient)
    bare = parse_any_case(with_header(fault.case.source or "", header), fault.name)
    for name in fault.verdicts:
        with suppress(TargetUnavailableError), targets.using(name, TargetOptions()) as target:
            results += check_case(bare, [target])
    return ranked(each for each in results if each.is_finding)


def write_corpus_reports(corpus: Path, destination: Path) -> tuple[dict[str, Path], list[str]]:
    """The files written, and the faults that have no report, as they do not show on this machine."""
    faults, unseen = list(stated_faults(corpus)), []
    if not faults:
        raise InputError(
            f"{corpus}: it is no campaign's folder, and no case in it has an `// expect:` of a finding"
        )
    write_whole(destination / TABLE, table(faults).encode())
    with closing(TargetCache()) as targets:
        for fault in faults:
            if failures := failures_of(fault, targets):
                write_whole(destination / BUG_REPORTS / f"{fault.name}.md", _report(fault, failures).encode())
            else:
                unseen.append(fault.name)
    return {"markdown": destination / TABLE} | bug_reports_in(destination), unseen


def _report(fault: StatedFault, failures: Sequence[Result]) -> str:
    finding = make_finding(fault.case, failures, TargetOptions(), fault.name)
    with tempfile.TemporaryDirectory(prefix="gradsmith-") as folder:
        for name, text in files_of(finding, "", datetime.now(UTC)).items():
            write_whole(Path(folder, name), text.encode())
        saved = read_finding(Path(folder))
        return bug_report(
            Item(replace(saved.entry(), title=fault.title, workaround=saved.header.workaround), saved)
        )
