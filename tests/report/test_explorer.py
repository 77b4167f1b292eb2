"""The code explorer says what the tables say."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from rlclaims.artifacts.results import Results, write_results
from rlclaims.studies.codebooks.tables import ModelResults

LISTED = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"


def listed(page):
    rows = page.eval_on_selector_all("#code-table tbody tr", LISTED)
    columns = "code", "meaning", "precision", "share", "consistency", "excess"
    return pd.DataFrame(rows, columns=columns).astype({"code": int}).set_index("code")


def table(workspace, model, name):
    results = ModelResults(Results(workspace.path / "reports"), model)
    return results.table(name).set_index("code")


def test_a_label_needs_its_evidence_and_a_search_orders_by_it(copied, visit, monkeypatch):
    """Six episodes give no code a meaning, so three are given one."""
    meanings = table(copied, "small", "ground/meanings")
    assert not meanings["clear"].any()
    planted = meanings.dropna(subset="precision").index[:3]
    meanings.loc[planted, ["concept", "clear"]] = "water", True
    meanings.loc[planted, "precision"] = [0.9, 0.99, 0.95]
    monkeypatch.chdir(copied.path)
    write_results("ground/small", meanings=meanings.reset_index())
    copied.stages("judge", "report")

    shown = listed(page := visit(copied))
    assert set(shown.index[shown["meaning"] != "no clear meaning"]) == set(planted)
    precision = pd.to_numeric(shown["precision"])
    expected = meanings.loc[shown.index, "precision"]
    assert precision.tolist() == pytest.approx(expected.tolist(), abs=0.0051, nan_ok=True)
    page.get_by_label("Code or meaning").fill("Wat")
    assert listed(page).index.tolist() == planted[[1, 2, 0]].tolist()
    page.get_by_label("Code or meaning").fill("grass")
    expect(page.locator("#code-count")).to_contain_text("No code clearly means “grass”")


@pytest.mark.parametrize("model", ["small", "patches"])
def test_a_ranking_leaves_out_codes_with_too_few_crops(smoke, visit, model):
    codes = table(smoke, model, "analyze/codes")
    shown = listed(visit(smoke, f"?model={model}&order=consistency"))
    assert codes["crops"][codes["consistency"].idxmax()] < 3
    assert set(shown.index) == set(codes.index[codes["crops"] >= 3])
    assert codes.loc[shown.index, "consistency"].round(4).is_monotonic_decreasing
    meanings = table(smoke, model, "ground/meanings").query("precision > 0")
    first = table(smoke, model, "ground/concepts").groupby("code").head(1).loc[meanings.index]
    assert first["concept"].equals(meanings["concept"])
    assert first["precision"].tolist() == pytest.approx(meanings["precision"].tolist())


def test_by_keyboard(smoke, visit):
    page = visit(smoke)
    codes, heading = listed(page).index, page.locator("#code-detail h3")
    page.get_by_label("Order").focus()
    for key in "Tab", "ArrowDown", "ArrowDown", "Tab":
        page.keyboard.press(key)
    expect(page.locator("#code-detail")).to_be_focused()
    expect(heading).to_contain_text(f"Code {codes[2]}:")
    page.get_by_label("Code or meaning").press_sequentially(f"{codes[5]}\n")
    expect(heading).to_contain_text(f"Code {codes[5]}:")
    assert page.locator("#code-detail canvas").count() >= 4
