import re
import shutil
import socket
from pathlib import Path
from urllib.parse import unquote, urlparse

import pandas as pd
import pytest

from rlclaims.artifacts.tables import read_json


def test_a_plot_parameter_reruns_only_plotting_and_mlflow_shows_the_difference(smoke, copied):
    shutil.rmtree(copied.path / "data")  # `make figures` in a clone has only the small tables
    copied.set("plot.dpi=50")
    copied.call("dvc", "repro", "--single-item", "prepare", "plot", "report")
    shutil.copytree(smoke.path / "data", copied.path / "data", dirs_exist_ok=True)
    assert copied.run() == ["judge"]
    assert copied.tables() == smoke.tables()

    client, runs = copied.runs()
    summaries = [
        r for r in runs if r.info.run_name.startswith("summary") and "iris.psnr" in r.data.metrics
    ]
    new, old = (run.data.params for run in summaries)
    assert {key: (old[key], new[key]) for key in old if old[key] != new[key]} == {
        "plot.dpi": ("70", "50")
    }
    assert summaries[0].data.metrics == summaries[1].data.metrics
    for run in summaries:  # the first was recorded before the workspace moved
        assert Path(unquote(urlparse(run.info.artifact_uri).path)).is_relative_to(copied.path)
        assert "figure2a.png" in [f.path for f in client.list_artifacts(run.info.run_id)]


def test_every_stage_is_recorded(smoke):
    client, runs = smoke.runs()
    named = {run.info.run_name.partition(" · ")[0]: run for run in runs}
    assert {
        "train_iris",
        "collect",
        "gradcam@small",
        "embed@patches",
        "analyze@small",
        "train_cer@exp4",
        "plot",
        "report",
    } < set(named)
    assert {run.info.status for run in runs} == {"FINISHED"}
    assert all({"profile", "commit", "stage_hash"} < set(run.data.tags) for run in runs)
    losses = client.get_metric_history(named["train_iris"].info.run_id, "tokenizer/perplexity")
    assert [point.step for point in losses] == [1, 2]
    child = named["exp3 cer"]
    assert child.data.tags["mlflow.parentRunId"] == named["analyze_cer"].info.run_id
    assert len(client.get_metric_history(child.info.run_id, "return")) == 50
    assert all(run.data.tags["mlflow.note.content"] for run in runs)
    pictures = {f.path for f in client.list_artifacts(named["analyze@small"].info.run_id)}
    assert {"figure2a.png", "null.png"} < pictures
    assert child.info.experiment_id != named["train_iris"].info.experiment_id


def test_a_verdict_that_flips_shows_between_two_summaries(copied):
    """R6 on 30 made-up seeds, in which CER first equals DQN and then ends far below it."""
    file = copied.path / "data/results/analyze_cer/seeds.csv"
    seeds = pd.read_csv(file)
    noise = seeds[(seeds["reading"] == "noise_distance") & (seeds["seed"] == 0)]
    copied.set("profile=larger")
    for loss in 0, 3:
        runs = pd.concat(noise.assign(seed=n, final_return=5.0 + n % 2) for n in range(30))
        runs["final_return"] -= (runs["algorithm"] == "cer") * (loss + runs["seed"] % 3 / 100)
        pd.concat([seeds[seeds["reading"] != "noise_distance"], runs]).to_csv(file, index=False)
        copied.stages("judge", "report")
    client, runs = copied.runs()
    new, old, _ = (run for run in runs if "verdict.R6" in run.data.tags)
    changed = {k: (v, new.data.tags[k]) for k, v in old.data.tags.items() if v != new.data.tags[k]}
    assert {k: v for k, v in changed.items() if "verdict" in k} == {
        "verdict.R6": ("holds", "contradicted")
    }
    assert new.data.metrics["claim.R6.value"] == pytest.approx(-3.01)
    assert new.data.metrics["claim.R6.low"] < -3.01 < new.data.metrics["claim.R6.high"] < -3
    assert "R6 **contradicted**" in new.data.tags["mlflow.note.content"]
    assert (old.info.run_name, new.info.run_name) == ("summary · copy", "summary · copy #2")
    shutil.rmtree(copied.path / "reports")
    kept = Path(client.download_artifacts(old.info.run_id, ""))
    assert {c["id"]: c["verdict"] for c in read_json(kept / "claims.json")}["R6"] == "holds"
    assert set(re.findall(r'<img src="(\w+)', (kept / "report.html").read_text())) == {"data"}


def test_results_are_written_when_the_server_is_down(smoke, copied):
    (copied.path / "reports/claims.json").unlink()
    with socket.socket() as reserved:  # ours, and never listening
        reserved.bind(("127.0.0.1", 0))
        down = {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{reserved.getsockname()[1]}"}
        assert copied.run("judge", env=down) == ["judge"]
    assert "Not recorded in MLflow" in copied.output
    assert copied.tables() == smoke.tables()


@pytest.mark.slow
def test_dvc_experiments_and_diffs(copied):
    (copied.path / ".dvc/config").write_text("[core]\nanalytics = false\ncheck_update = false\n")
    (copied.path / ".gitignore").write_text(
        "/.dvc/cache\n/.dvc/tmp\n/.rlclaims\n/mlflow\n/data/\n/models\n"
    )
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.com"
    for command in ["init"], ["add", "."], ["commit", "-m", "smoke"]:
        copied.call(*git, *command)
    who = {
        f"GIT_{role}_{key}": "test" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")
    }
    copied.call(
        "dvc",
        "exp",
        "run",
        "-n",
        "longer",
        "-S",
        "train_cer.experiments.exp1.episodes=170",
        env=who,
    )
    assert "longer" in copied.call("dvc", "exp", "show", "--csv")
    assert "train_cer.experiments.exp1.episodes" in copied.call("dvc", "params", "diff")
    assert "cer.exp1.dqn.final_return" in copied.call("dvc", "metrics", "diff")
