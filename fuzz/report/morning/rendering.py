"""Fills in the templates: the page, the summary, and each finding's bug report."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import pygments
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup, escape
from pygments.formatters import HtmlFormatter
from pygments.lexers.objective import SwiftLexer

from fuzz.records.layout import REPRODUCER
from fuzz.report.morning import escaping, plots
from fuzz.report.morning.overview import Item, Overview
from oracles.language.casefile import read_text
from oracles.language.prelude import TRACKED_DEFINITIONS

# Only a flood of unreduced findings passes these. The rest are listed by name, and the folder holds them whole.
MOST_CARDS, MOST_UNREDUCED_CARDS = 1000, 50
# GitHub takes a step's summary of up to 1 MiB.
MOST_ROWS_IN_SUMMARY = 50

_LEFT_OUT = re.compile("// (trigger: |workaround: |expect: |folded$)")
_LEXER, _FORMATTER = SwiftLexer(stripnl=False), HtmlFormatter[str](nowrap=True)


def page(overview: Overview) -> str:
    reduced = [each for each in overview.new if each.saved and each.saved.record.cause]
    unreduced = [each for each in overview.new if each.saved and not each.saved.record.cause]
    carded = [*reduced, *unreduced[:MOST_UNREDUCED_CARDS], *overview.acknowledged][:MOST_CARDS]
    return _render(
        "page.html",
        overview=overview,
        carded={each.entry.id for each in carded},
        over_time=plots.findings_over_time(overview.totals),
    )


def markdown_summary(overview: Overview) -> str:
    return _render("summary.md", overview=overview, most=MOST_ROWS_IN_SUMMARY)


def bug_report(item: Item) -> str:
    """Markdown, under the headings of the Swift project's issue template."""
    assert item.saved
    found = sorted((item.saved.home / REPRODUCER).glob("*"))
    files = {each.name: read_text(each) for each in found if not each.match("batch-*")}
    return _render("bug_report.md", item=item, record=item.saved.record, reproducer=files)


def _code_lines(item: Item) -> Iterator[tuple[int, Markup]]:
    """Highlighted, and numbered as in the file. What a card repeats is left out, and so is most of Tracked."""
    assert item.saved
    text, tracked = escaping.printable(item.saved.text).rstrip(), TRACKED_DEFINITIONS.strip()
    folded = text.replace(tracked, "// The usual definition of Tracked." + "\n// folded" * tracked.count("\n"))
    lines = zip(folded.split("\n"), pygments.highlight(folded, _LEXER, _FORMATTER).split("\n"), strict=False)
    for number, (line, highlighted) in enumerate(lines, start=1):
        if line != f"// {item.title}" and not _LEFT_OUT.match(line):
            yield number, Markup(highlighted)


def _with_code(words: str) -> Markup:
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(escaping.printable(words)))))


def _render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(plots=plots, bug_report=bug_report, code_lines=_code_lines)
    environment.filters.update(
        inline=escaping.inline,
        fenced=escaping.fenced,
        printable=escaping.printable,
        thousands="{:,.0f}".format,
        with_code=_with_code,
    )
    return environment
