"""What reruns in a real workspace, and what is never lost there."""

import shutil
from contextlib import suppress

import pandas as pd
import psutil
import pytest

from tests.docs import blocks
from tests.pipeline.test_interruptions import wait_for


def words_of_children(pid):
    with suppress(psutil.NoSuchProcess):
        return {word for child in psutil.Process(pid).children(True) for word in child.cmdline()}
    return set()


def test_under_plain_dvc_only_an_edit_that_can_change_a_result_reruns_it(copied, tmp_path):
    copied.site = shutil.copytree(copied.site, tmp_path / "reinstalled")
    copied.call("rlclaims", "run", "prepare")  # the links follow the new installation
    assert (copied.path / "rlclaims").resolve() == copied.site / "rlclaims"
    script = copied.path / "stages/resample.py"
    script.write_text(script.read_text() + "# an edit\n")
    assert copied.repro("resample") == []
    script.write_text(script.read_text().replace("max() + 1", "max() + 2 - 1"))
    assert copied.repro("resample") == ["resample"]


def test_earlier_parameters_and_deleted_files_come_back_from_the_cache(smoke, copied):
    agent = (copied.path / "models/agent.pt").read_bytes()
    copied.set("train_iris.seed=1", "train_cer.experiments.exp1.episodes=99", "compute.workers=2")
    run = copied.start("rlclaims", "run", "train_iris", "train_cer")
    wait_for(lambda: {"stages.train_iris", "stages.train_cer"} <= words_of_children(run.pid))
    output = run.communicate()[0]
    assert run.returncode == 0, output
    assert output.count("Running stage 'train") == 2
    assert [run.info.status for run in copied.runs()[1][:2]] == ["FINISHED"] * 2
    assert (copied.path / "models/agent.pt").read_bytes() != agent
    shutil.copy(smoke.path / "params.yaml", copied.path)
    for folder in "data", "reports":
        (copied.path / folder / "provenance/train_iris.json").unlink()
    assert copied.run() == ["judge"]
    assert (copied.path / "models/agent.pt").read_bytes() == agent
    assert copied.tables() == smoke.tables()


def test_the_users_files_are_never_lost_and_trigger_nothing(smoke, copied):
    stay = "models/backup.pt", "reports/cer/mine.txt", "reports/data/sweep/mine.txt", "inputs/notes"
    stay += "inputs/dvc.yaml", "kept/dvc.yaml"  # which DVC must not take for pipelines
    (copied.path / "kept").mkdir()
    moved = "data/episodes/mine.txt", "data/results/sweep/readings.csv", "models/agent.pt"
    for name in *stay, *moved:
        (copied.path / name).unlink(missing_ok=True)
        (copied.path / name).write_text(name)
    plan = copied.path / "dvc.yaml"
    plan.write_text(plan.read_text() + "# mine\n")
    assert copied.run() == []
    assert plan.read_text().endswith("# mine\n")
    assert all((copied.path / name).read_text() == name for name in stay)
    assert all((copied.path / "kept/1" / name).read_text() == name for name in moved)
    assert (copied.path / moved[2]).read_bytes() == (smoke.path / moved[2]).read_bytes()

    (copied.path / "reports/claims.json").write_text("edited")
    assert copied.run("judge") == ["judge"]
    assert (copied.path / "kept/1/reports/claims.json").read_text() == "edited"
    assert copied.tables() == smoke.tables()
    assert all((copied.path / name).read_text() == name for name in stay)


@pytest.mark.slow
def test_a_further_model_and_a_fifth_experiment_rerun_no_other(copied):
    copied.set(
        "models.studied.scrambled={source: scrambled}",
        "train_cer.experiments.exp5={grid: {size: 5, only_w1: 3, timeout: 40}, epsilon_decay: "
        "0.9, episodes: 60}",
    )
    own = {f"{stage}@scrambled" for stage in ("model", "gradcam", "embed", "analyze", "ground")}
    assert set(copied.run("judge")) == own | {
        "train_cer@exp5",
        "train_rules",
        "analyze_cer",
        "judge",
    }
    assert len(copied.json("reports/metrics.json")["cer"]["exp5"]) == 4
    models = pd.read_csv(copied.path / "reports/data/judge/models.csv", index_col="model")
    assert models.index.tolist() == ["small", "patches", "scrambled"]
    assert models.loc["scrambled", "psnr"] == models.loc["patches", "psnr"]
    embedded = {
        run.data.tags["label"]: run.data.metrics.get("decoder_input/embedded")
        for run in copied.runs()[1]
    }
    assert embedded["embed@scrambled"] == 0 < embedded["embed@patches"]


def test_adding_or_editing_a_replay_rule_leaves_the_papers_algorithms_cached(copied):
    (rule := copied.path / "inputs/myrules.py").write_text(blocks("docs/own-rule.md", "python")[0])
    copied.set(
        "train_cer.readings.literal.algorithms="
        "[dqn, per, cer_nocontrast, cer, 'myrules:HighReturn']"
    )
    assert copied.run("judge") == ["train_rules", "analyze_cer", "judge"]
    assert (
        "myrules:HighReturn" in (copied.path / "reports/data/analyze_cer/summary.csv").read_text()
    )
    rule.write_text(rule.read_text() + "EDITED = True\n")
    assert copied.repro("train_rules", "train_cer") == ["train_rules"]
