import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
LOCAL = "file:", "data:", "blob:"
expect.set_options(timeout=60_000)  # milliseconds, enough on a busy machine


@pytest.fixture
def visit():
    """Opens a workspace's report. Afterwards, nothing may have failed or left the disk."""
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH; .ci/run installs it")
    with sync_playwright() as playwright:
        browser, problems = playwright.chromium.launch(executable_path=CHROMIUM), []
        page = browser.new_page(offline=True)
        page.on(
            "console", lambda message: message.type == "error" and problems.append(message.text)
        )
        for event in "pageerror", "requestfailed", "dialog":
            page.on(event, lambda problem: problems.append(problem))
        page.on("request", lambda r: r.url.startswith(LOCAL) or problems.append(r.url))

        def visit(workspace, choices=""):
            page.goto((workspace.path / "reports/index.html").as_uri() + choices)
            page.wait_for_selector("#chart svg", state="attached")
            page.wait_for_selector("#code-count:not(:empty)")
            return page

        yield visit
        assert problems == []
