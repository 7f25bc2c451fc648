"""What a team reads in the morning: a page, JUnit XML and a Markdown summary, all from one folder."""

from pathlib import Path

from fuzz.case_files import write_whole
from fuzz.records.totals import read_totals
from fuzz.report.morning.junit import junit_xml
from fuzz.report.morning.overview import overview_of
from fuzz.report.morning.rendering import markdown_summary, page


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
    return files
