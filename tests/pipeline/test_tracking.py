import shutil
import socket
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest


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
    assert child.info.experiment_id != named["train_iris"].info.experiment_id


def test_workspaces_share_a_store(smoke, tmp_path):
    for name in "one", "two":
        workspace = smoke.copy(tmp_path / name)
        workspace.call(
            "dvc",
            "repro",
            "-sf",
            "judge",
            env={"MLFLOW_TRACKING_URI": f"sqlite:///{tmp_path}/all.db"},
        )
    assert {run.info.run_name for run in smoke.runs(tmp_path / "all.db")[1]} == {
        "judge · one",
        "judge · two",
    }


def test_results_are_written_when_the_server_is_down(smoke, copied):
    (copied.path / "reports/claims.json").unlink()
    with socket.socket() as reserved:  # ours, and never listening
        reserved.bind(("127.0.0.1", 0))
        down = {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{reserved.getsockname()[1]}"}
        assert copied.run("judge", env=down) == ["judge"]
    assert copied.output.count("Not recorded in MLflow") == 1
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
