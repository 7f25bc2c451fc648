"""`./tox.sh -e browser` installs what this needs, Chromium apart."""

import shutil
from pathlib import Path

import pytest

playwright = pytest.importorskip("playwright.sync_api")


def test_the_page_needs_no_network_runs_no_foreign_script_and_copies_a_bug_report(gradsmith, leak):
    gradsmith("report out")
    address, requests, errors = Path("out/report.html").absolute().as_uri(), [], []
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"]).new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address)
        card = page.locator(f"#{leak.parent.name}")
        card.get_by_role("button").click()
        playwright.expect(card.get_by_role("button")).to_have_text("Copied")
        copied = page.evaluate("navigator.clipboard.readText()")
        assert card.locator("svg polyline").is_visible()
        page.set_viewport_size({"width": 420, "height": 800})
        assert page.evaluate("[window.hacked, document.documentElement.scrollWidth]") == [None, 420]
    assert copied.startswith("### Description")
    assert "// </textarea></pre><script>" in copied
    assert (requests, errors) == ([address], [])
