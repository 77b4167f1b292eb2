"""The report, driven in headless Chromium."""

import json
import shutil
from urllib.parse import unquote, urlparse

from playwright.sync_api import expect

from rlclaims.report.readme import refreshed
from rlclaims.report.scorecard import markdown_text
from rlclaims.report.standalone import standalone
from rlclaims.report.terms import Terms

HOSTILE = '</script><img src=x onerror="alert(1)"> {{ 7*7 }}'
FRAMED = """html => document.body.replaceChildren(Object.assign(document.createElement("iframe"), {
    sandbox: "allow-scripts", width: 900, height: 600,
    src: URL.createObjectURL(new Blob([html], { type: "text/html" })),
}))"""
DRAWN = "document.getElementById('chart').data.filter(t => t.name).map(t => [t.name, t.x.at(-1)])"


def test_the_scorecard_and_every_link(smoke, visit):
    page = visit(smoke)
    assert (smoke.path / "reports/index.html").stat().st_size < 10e6
    expect(page.locator("#scorecard h4 .verdict")).to_have_count(19)
    links = set(page.eval_on_selector_all("a", "links => links.map(a => a.getAttribute('href'))"))
    assert len(links) > 150
    for link in links:
        if link.startswith("#"):
            assert page.locator(link).count() == 1, link
        elif not link.startswith("https://arxiv.org/abs/"):
            assert (smoke.path / "reports" / unquote(urlparse(link).path)).stat().st_size, link
    page.click("#K12 summary")
    page.click("#K12 a[href='#codebooks-models']")
    expect(page.locator("#codebooks-models img")).to_be_in_viewport()
    titles = page.locator(".exhibit summary").all_text_contents()
    assert len(set(titles)) == len(titles)


def test_choices_survive_back_and_a_reload_from_a_file(smoke, visit):
    page, form = visit(smoke), "#curve-choices"
    assert len(page.evaluate(DRAWN)) == 4
    page.select_option(f"{form} [name=experiment]", "exp3")
    page.select_option(f"{form} [name=reading]", "random_contrast")
    page.uncheck(f"{form} [value=dqn]")
    page.select_option(f"{form} [name=seed]", "1")
    page.select_option("#filters [name=model]", "patches")
    page.select_option("#filters [name=order]", "excess")
    page.locator("#code-table tbody tr").nth(2).click()
    code = page.locator("#code-detail h3").inner_text()
    page.click("#cer-forest summary")
    page.click("#cer-forest a:text('PNG')")
    assert page.url.endswith("forest.png")
    for move in page.go_back, page.reload:
        move()
        title = "Experiment 3, with a random contrast: 2 seeds"
        expect(page.locator("#chart-title")).to_have_text(title)
        assert page.evaluate(DRAWN) == [["CER, seed 1", 200], ["CER", 200]]
        expect(page.locator(f"{form} [name=reading]")).to_have_value("random_contrast")
        expect(page.locator(f"{form} [value=dqn]")).not_to_be_checked()
        expect(page.locator("#filters [name=model]")).to_have_value("patches")
        expect(page.locator("#code-detail h3")).to_have_text(code)
        expect(page.locator("#cer-forest img")).to_be_visible()
    for _ in range(3):
        page.go_back()
    expect(page.locator("#filters [name=model]")).to_have_value("small")


def test_an_address_that_names_nothing_here_shows_the_defaults(smoke, visit):
    page = visit(smoke, "?experiment=x&reading=y&model=z&order=w&code=99999&seed=<b>")
    expect(page.locator("#chart-title")).to_contain_text("Experiment 1, with the paper as written")
    expect(page.locator("#code-detail h3")).to_contain_text("Code")


def test_it_works_as_one_file_in_a_sandboxed_frame_as_mlflow_shows_it(smoke, visit):
    page = visit(smoke)
    page.evaluate(FRAMED, standalone(smoke.path / "reports"))
    frame = page.frame_locator("iframe")
    expect(frame.locator("#chart-title")).to_contain_text("4 seeds")
    frame.get_by_role("link", name="Codes", exact=True).click()
    expect(frame.locator("#filters")).to_be_in_viewport()
    frame.locator("#filters [name=model]").select_option("patches")
    expect(frame.locator("#code-count")).to_contain_text("that patches uses")
    assert frame.locator("#findings img").first.evaluate("image => image.naturalWidth") > 0


def test_a_phone_shows_both_papers_in_two_screens_and_keeps_the_navigation(smoke, visit):
    page = visit(smoke)
    page.set_viewport_size({"width": 390, "height": 844})
    page.evaluate("document.querySelectorAll('details').forEach(fold => { fold.open = true })")
    page.wait_for_function("document.documentElement.scrollWidth <= 390")
    assert page.locator("#scorecard").bounding_box()["y"] < 2 * 844
    page.locator("#run").scroll_into_view_if_needed()
    expect(page.locator("nav")).to_be_in_viewport(ratio=1)


def test_a_models_name_stays_text(copied, visit):
    source = {"name": HOSTILE, "sha256": ""}
    (copied.path / "data/results/train_iris/source.json").write_text(json.dumps(source))
    copied.stages("judge", "report")
    expect(visit(copied).locator("#findings")).to_contain_text(HOSTILE)
    assert markdown_text("<b>|*") == r"\<b\>\|\*"
    assert markdown_text(HOSTILE) in (copied.path / "reports/README.md").read_text()


def test_the_readmes_open_alike(smoke):
    reports = smoke.path / "reports"
    readme = refreshed("Before\n<!-- results -->\nR1 holds\n<!-- /results -->\nAfter", reports)
    lead = readme.removeprefix("Before\n<!-- results -->\n").partition("<!--")[0]
    assert lead.count("**What we found.** This run is too small") == 2
    assert "with 4 seeds" in lead
    assert lead.replace("](reports/", "](") in (reports / "README.md").read_text()
    assert refreshed(readme, reports) == readme


def test_a_term_is_explained_once_where_it_can_first_be_seen():
    terms = Terms({r"\bnull": "What chance gives.", "crop": "A box."})
    assert terms.unexplained("Folded: a crop") == ["A box."]
    assert terms.new("Crops", "annulled") == ["A box."]
    assert terms.new("A crop's null") == ["What chance gives."]


def test_what_was_not_run_is_said_and_gets_no_verdict(copied):
    copied.set("profile=larger")
    for folder in "data/results", "reports/data":
        for stage in "sweep", "controls", "analyze_cer", "ground/patches":
            shutil.rmtree(copied.path / folder / stage)
    copied.stages("judge")
    claims = {claim["id"]: claim for claim in copied.json("reports/claims.json")}
    assert list(claims) == [f"K{n}" for n in range(1, 13)]
    assert claims["K8"]["verdict"] == "not tested"
    assert "were not trained" in claims["K8"]["finding"]
    assert "The sweep over other choices was not run" in claims["K1"]["notes"][0]
    assert (claims["K1"]["evidence"], claims["K1"]["beside"]) == (["codebooks/sanity.png"], {})
    assert "no run of this study" in refreshed(
        "<!-- results -->\n<!-- /results -->", copied.path / "reports"
    )
