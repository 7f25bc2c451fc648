from pathlib import Path

from fuzz.case_files import shipped_corpus
from fuzz.replay.reports import stated_faults, table


def test_each_stated_fault_has_a_row_and_those_that_show_have_a_report(gradsmith, case):
    case("deep/a", "It <crashes> | badly.", "expect: fake:crash compiler-crash", "issue: https://example.org/1")
    case("gone", "expect: fake:right leak")
    case("fine", "It passes.")
    answer = gradsmith("report cases --out written")
    assert Path("written/faults.md").read_text().splitlines()[6:] == [
        "| gone | gone | leak | fake:right |  |",
        r"| deep/a | It &lt;crashes&gt; \| badly. | compiler-crash | fake:crash | https://example.org/1 |",
    ]
    assert list(Path("written/bug-reports").rglob("*.md")) == [Path("written/bug-reports/deep/a.md")]
    assert "### Stack dump" in Path("written/bug-reports/deep/a.md").read_text()
    assert (answer.status, answer.err.partition(":")[0]) == (0, "gone")


def test_a_folder_with_no_stated_fault_is_bad_input(gradsmith, case):
    case("fine")
    answer = gradsmith("report cases")
    assert (answer.status, answer.err.partition(":")[0]) == (2, "cases")


def test_the_manual_has_the_table_of_the_shipped_faults():
    """To renew it, run `gradsmith report corpus/faults` and copy `faults.md`."""
    page = Path(__file__).parents[3] / "docs" / "swift-faults.md"
    assert page.read_text(encoding="utf-8") == table(list(stated_faults(shipped_corpus() / "faults")))
