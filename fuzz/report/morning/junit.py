"""JUnit XML: a test for each finding, which fails while the finding is new."""

from xml.etree import ElementTree

from fuzz.report.morning.escaping import printable
from fuzz.report.morning.overview import Overview


def junit_xml(overview: Overview) -> str:
    summary = overview.totals.summary
    suite = ElementTree.Element("testsuite", name="gradsmith", time=f"{summary.seconds:.1f}")

    def add(group: str, name: str, outcome: str | None = None, message: str = "", text: str = "") -> None:
        test = ElementTree.SubElement(suite, "testcase", classname=f"gradsmith.{group}", name=printable(name))
        if outcome:
            ElementTree.SubElement(test, outcome, message=printable(message)).text = printable(text)

    add("campaign", "checked programs", "error" if overview.totals.is_idle else None, "nothing was checked")
    for error in summary.errors:
        add("harness", error.message, "error", error.message, error.traceback or "")
    for item in overview.new:
        details = (
            f"{item.saved.record.results[0].explanation}\n\n{item.saved.text}" if item.saved else item.entry.file
        )
        add("findings", item.entry.id, "failure", item.title, details)
    for item in (*overview.acknowledged, *overview.known):
        add("findings", item.entry.id, "skipped", f"{item.title} ({item.entry.note or 'known'})")
    for fixed in summary.fixed:
        add("findings", fixed.id)

    suite.set("tests", str(len(suite)))
    for key, outcome in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(key, str(len(suite.findall(f"*/{outcome}"))))
    (root := ElementTree.Element("testsuites")).append(suite)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=True) + "\n"
