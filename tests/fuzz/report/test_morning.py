import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from markdown_it import MarkdownIt

from fuzz.records.totals import read_totals
from fuzz.report.morning.overview import overview_of
from fuzz.report.morning.rendering import bug_report
from oracles.memory import Ledger, population
from oracles.observation import EVENT, EventKind, Trace


def outcomes():
    tests = ElementTree.parse("out/junit.xml").iter("testcase")
    return {each.get("name"): [part.tag for part in each] for each in tests}


def test_a_finding_is_new_until_someone_writes_in_its_case(gradsmith, leak):
    assert gradsmith("report out --json").json["junit"] == "out/junit.xml"
    assert (outcomes()[leak.parent.name], outcomes()["checked programs"]) == (["failure"], [])
    assert "3 new findings" in Path("out/summary.md").read_text()
    assert Path(f"out/bug-reports/{leak.parent.name}.md").read_text().startswith("### Description")

    leak.write_bytes(b"\xef\xbb\xbf" + leak.read_bytes().replace(b"\n", b"\r\n") + b"// issue: javascript://x\r\n")
    gradsmith("report out")
    page = Path("out/report.html").read_text()
    assert outcomes()[leak.parent.name] == ["skipped"]
    assert page.index("2 new findings") < page.index("<h2>Reported") < page.index(leak.parent.name)
    assert 'href="javascript' not in page


def test_source_and_compiler_output_stay_text(gradsmith, leak):
    gradsmith("report out")
    assert Path("out/report.html").read_text().count("<script") == 1
    assert "<script>window.hacked=1</script> ]]>" in "".join(
        ElementTree.parse("out/junit.xml").getroot().itertext()
    )
    [item] = [each for each in overview_of(read_totals(Path("out"))).new if each.entry.id == leak.parent.name]
    for text in (Path("out/summary.md").read_text(), bug_report(item)):
        html = MarkdownIt().enable("table").render(text)
        assert "&lt;script&gt;window.hacked=1&lt;/script&gt; ]]&gt; | [x](y) ```" in html
        assert not re.search("<script|<a ", html)


def test_expected_stands_beside_seen(leak):
    pairs = {each.entry.id: each.expected_and_seen for each in overview_of(read_totals(Path("out"))).new}
    assert pairs["wrong-gradient-cb6560b98d5c"] == ("gradient 0.5403023058681", "gradient 0.5403023064084")
    assert pairs[leak.parent.name] == ("no live objects afterwards", "1")


def test_the_population_follows_allocations_and_frees():
    kinds = [("ALLOC", 1), ("ALLOC", 2), ("FREE", 1), ("CHECKPOINT", 0), ("ALLOC", 3), ("FREE", 3), ("FREE", 3)]
    events = np.zeros(len(kinds), EVENT)
    events["kind"], events["object"] = [EventKind[kind] for kind, _ in kinds], [number for _, number in kinds]
    found = population(Ledger(Trace(events)), failing_step=1)
    assert (found.most, found.failing_from) == ((1, 2, 1, 2, 1), 3)


def test_a_folder_that_is_no_campaign_s_is_bad_input(gradsmith):
    answer = gradsmith("report nowhere")
    assert (answer.status, answer.err.partition(":")[0]) == (2, "nowhere")
