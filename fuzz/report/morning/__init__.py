"""What a team reads in the morning: a page, JUnit XML, a Markdown summary and bug reports, all from one folder."""

from pathlib import Path

from fuzz.case_files import write_whole
from fuzz.records.summary import Reduced
from fuzz.records.totals import read_totals
from fuzz.report.morning.junit import junit_xml
from fuzz.report.morning.overview import overview_of
from fuzz.report.morning.rendering import bug_report, markdown_summary, page

BUG_REPORTS = "bug-reports"


def write_reports(folder: Path, destination: Path) -> dict[str, Path]:
    """It takes no lock, so it can report on a campaign that is still running."""
    overview = overview_of(read_totals(folder))
    files = {}
    for kind, name, render in (
        ("html", "report.html", page),
        ("junit", "junit.xml", junit_xml),
        ("markdown", "summary.md", markdown_summary),
    ):
        files[kind] = destination / name
        write_whole(files[kind], render(overview).encode(errors="backslashreplace"))
    for item in (
        each
        for each in (*overview.new, *overview.acknowledged)
        if each.saved and each.entry.reduced is not Reduced.NO
    ):
        write_whole(
            destination / BUG_REPORTS / f"{item.entry.id}.md", bug_report(item).encode(errors="backslashreplace")
        )
    return files | bug_reports_in(destination)


def bug_reports_in(destination: Path) -> dict[str, Path]:
    return {"bug_reports": folder} if (folder := destination / BUG_REPORTS).is_dir() else {}
