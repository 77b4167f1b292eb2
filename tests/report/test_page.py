"""The report, driven in headless Chromium."""

import json
import shutil
from urllib.parse import unquote, urlparse

import pytest
from playwright.sync_api import expect, sync_playwright

from rlclaims.report.readme import refreshed
from rlclaims.report.scorecard import markdown_text

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
HOSTILE = '</script><img src=x onerror="alert(1)"> {{ 7*7 }}'


@pytest.fixture
def visit():
    """Opens a workspace's report. Afterwards, nothing may have failed or left the disk."""
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH; .ci/run installs it")
    with sync_playwright() as playwright:
        page, problems = (
            playwright.chromium.launch(executable_path=CHROMIUM).new_page(offline=True),
            [],
        )
        page.on(
            "console", lambda message: message.type == "error" and problems.append(message.text)
        )
        for event in "pageerror", "requestfailed", "dialog":
            page.on(event, lambda problem: problems.append(problem))
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))

        def visit(workspace, anchor=""):
            page.goto((workspace.path / "reports/index.html").as_uri() + anchor)
            return page

        yield visit
        assert problems == []


def test_the_scorecard_and_every_link(smoke, visit):
    page = visit(smoke)
    assert (smoke.path / "reports/index.html").stat().st_size < 10e6
    expect(page.locator("#scorecard .verdict")).to_have_count(19)
    links = set(page.eval_on_selector_all("a", "links => links.map(a => a.getAttribute('href'))"))
    assert len(links) > 150
    for link in links:
        if link.startswith("#"):
            page.evaluate("link => { location.hash = link }", link)
            if link.startswith("#code-"):
                expect(page.locator("#code-detail h3 a")).to_have_attribute("href", link)
            else:
                expect(page.locator(":target")).to_be_in_viewport()
        elif not link.startswith("https://arxiv.org/abs/"):
            assert (smoke.path / "reports" / unquote(urlparse(link).path)).stat().st_size, link
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


def test_the_explorer_by_keyboard(smoke, visit):
    page = visit(smoke, "#code-7")
    expect(page.locator("#code-detail h3")).to_contain_text("Code 7")
    page.get_by_role("button", name="Consistency", exact=True).press("Enter")
    scores = [
        float(s) for s in page.locator("#code-table tbody td:nth-child(3)").all_inner_texts() if s
    ]
    assert scores == sorted(scores, reverse=True)
    page.get_by_label("Consistency at least").fill(str(scores[-1] + 0.002))
    assert 0 < page.locator("#code-table tbody tr").count() < len(scores)
    first = page.locator("#code-table tbody a").first
    first.press("Enter")
    expect(page.locator("#code-detail h3 a")).to_have_text(first.inner_text())
    assert page.locator("#code-detail canvas").count() >= 4


def test_the_curves_follow_the_readers_choices(smoke, visit):
    page, form = visit(smoke), "#curve-choices"
    shown = (
        "document.getElementById('chart').data.filter(t => t.name).map(t => [t.name, t.x.at(-1)])"
    )
    assert len(page.evaluate(shown)) == 4
    page.select_option(f"{form} [name=experiment]", "exp3")
    page.select_option(f"{form} [name=reading]", "discounted")
    page.uncheck(f"{form} [name=dqn]")
    page.select_option(f"{form} [name=seed]", "1")
    assert page.evaluate(shown) == [["CER, seed 1", 200], ["CER", 200]]


def test_a_phone_needs_no_sideways_scrolling(smoke, visit):
    page = visit(smoke)
    page.set_viewport_size({"width": 375, "height": 700})
    page.reload()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_models_name_stays_text(copied, visit):
    source = {"name": HOSTILE, "sha256": ""}
    (copied.path / "data/results/train_iris/source.json").write_text(json.dumps(source))
    copied.call("dvc", "repro", "-s", "judge", "report")
    expect(visit(copied).locator("#codebooks > h2")).to_contain_text(HOSTILE)
    assert markdown_text("<b>|*") == r"\<b\>\|\*"
    assert markdown_text(HOSTILE) in (copied.path / "reports/README.md").read_text()


def test_the_readmes_results_come_from_the_claims(smoke):
    readme = refreshed(
        "Before\n<!-- results -->\nR1 holds\n<!-- /results -->\nAfter", smoke.path / "reports"
    )
    assert "R1 holds" not in readme
    assert readme.count("| not tested |") == 19
    assert readme.startswith("Before\n")
    assert refreshed(readme, smoke.path / "reports") == readme
