"""What a finished run holds."""

import shutil

import pandas as pd
import pytest
from PIL import Image

from rlclaims.artifacts.shards import Shards


def test_it_ran_from_the_wheel_which_adds_one_top_level_name(smoke):
    assert (smoke.path / "stages").resolve() == smoke.site / "rlclaims/_project/stages"
    assert {p.name for p in smoke.site.iterdir() if p.suffix != ".dist-info"} == {"bin", "rlclaims"}


def test_every_table_and_figure_of_both_papers_is_there(smoke):
    codebooks = [
        "figure1",
        "figure2a",
        "figure2b",
        "figure3",
        "figure4",
        "table1",
        "table2",
        "table3",
        "table4",
    ]
    for name in [f"codebooks/{n}" for n in codebooks] + [f"cer/figure{n}" for n in "1234"]:
        assert len(Image.open(smoke.path / f"reports/{name}.png").getcolors(10**6)) > 20, name
        assert (smoke.path / f"reports/{name}.pdf").read_bytes().startswith(b"%PDF")
    assert "\\toprule" in (smoke.path / "reports/cer/table1.tex").read_text()
    assert pd.read_csv(smoke.path / "reports/cer/table1.csv")["best_return"].tolist() == [
        9.86,
        9.72,
        9.78,
        9.72,
    ]
    seeds = pd.read_csv(smoke.path / "reports/cer/seeds.csv")
    assert (
        " ".join(seeds.columns[:6])
        == "reading experiment algorithm seed final_return greedy_return"
    )
    assert len(seeds.query("reading == 'literal'")) == 4 * 4 * 4
    assert {"codes_used", "psnr", "return", "blind_return", "crafter_score"} < set(
        smoke.json("reports/metrics.json")["iris"]
    )


def test_smoke_tests_no_claim_and_prints_the_scorecard(smoke):
    claims = smoke.json("reports/claims.json")
    assert [c["id"] for c in claims] == [f"K{n}" for n in range(1, 13)] + [
        f"R{n}" for n in range(1, 8)
    ]
    assert {c["verdict"] for c in claims} == {"not tested"}
    assert not any("holds under" in note for c in claims for note in c["notes"])
    assert all((smoke.path / "reports" / file).is_file() for c in claims for file in c["evidence"])
    assert smoke.output.count("not tested") >= 19
    assert "epochs: 3/3, 0:00:00 left" in smoke.output
    assert "\x1b[" not in smoke.output


def test_the_models_stand_side_by_side(smoke):
    table = pd.read_csv(smoke.path / "reports/codebooks/models.csv")
    assert " ".join(table.columns[:7]) == (
        "model tokens codes_used psnr own_code_share own_code_share_low own_code_share_high"
    )
    assert table[["model", "tokens"]].to_numpy().tolist() == [["small", 16], ["patches", 16]]
    assert table["zero_share"][1] == 0 < table["zero_share"][0]
    assert table["psnr_difference"][1] == pytest.approx(table["psnr"].diff()[1], abs=1e-3)
    assert "on 180 frames of 6 episodes" in smoke.json("reports/claims.json")[0]["scale"]


def test_episodes_hold_what_later_questions_need(smoke):
    shard = next(Shards(smoke.path / "data/episodes", "episodes").each())
    assert {
        "frames",
        "tokens",
        "actions",
        "rewards",
        "terminated",
        "truncated",
        "achievements",
        "tiles",
    } < set(shard)
    assert shard["truncated"].sum() + shard["terminated"].sum() == 2


def test_a_second_run_does_nothing_and_dvc_shows_the_results(copied):
    assert copied.run() == []
    assert "iris.psnr" in copied.call("dvc", "metrics", "show", "--md")
    copied.call("dvc", "plots", "show")
    assert "Codes by frequency" in (copied.path / "dvc_plots/index.html").read_text()


def test_a_trained_model_is_shared_through_a_remote(copied, home):
    copied.call("dvc", "remote", "add", "-d", "shared", str(home.path / "remote"))
    copied.call("dvc", "push", "train_iris")
    other = home.init("other")
    for name in "dvc.lock", ".dvc/config":
        shutil.copy(copied.path / name, other.path / name)
    other.call("dvc", "pull", "train_iris")
    assert other.run("train_iris") == []
    assert (other.path / "models/agent.pt").read_bytes() == (
        copied.path / "models/agent.pt"
    ).read_bytes()
