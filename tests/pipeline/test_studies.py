"""A third study, written as docs/architecture.md shows."""

import shutil

import pytest

from tests.docs import blocks


@pytest.mark.slow
def test_its_claim_reaches_the_scorecard_the_page_and_mlflow(copied, tmp_path):
    copied.site = shutil.copytree(copied.site, tmp_path / "extended")
    (folder := copied.site / "rlclaims/studies/coins").mkdir()
    (folder / "study.py").write_text(blocks("docs/architecture.md", "python")[0])
    copied.set("profile=extended")
    assert copied.run() == ["judge", "plot", "report"]
    claim = copied.json("reports/claims.json")[-1]
    assert (claim["id"], claim["verdict"], claim["our_value"]) == ("C1", "holds", 0.9)
    assert "The coin is biased." in copied.output
    for name in "README.md", "index.html":
        assert "The coin is biased." in (copied.path / "reports" / name).read_text()
    assert (copied.path / "reports/coins/tosses.csv").read_text().startswith("heads,")
    client, runs = copied.runs()
    (run,) = (run for run in runs if "verdict.C1" in run.data.tags)
    assert client.get_experiment(run.info.experiment_id).name == "coins"
    assert run.data.tags["verdict.C1"] == "holds"
    assert run.data.metrics["coins.heads"] == run.data.metrics["claim.C1.value"] == 0.9
