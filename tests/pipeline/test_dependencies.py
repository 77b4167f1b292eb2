"""An edit reruns the stages whose results it can change, and no others."""

import shutil

import pytest

from rlclaims.pipeline.params import read_yaml
from tests.imports import ROOT, sources

STAGES = {
    name: spec.get("do", spec) for name, spec in read_yaml(ROOT / "dvc.yaml")["stages"].items()
}
REPLAY = {f"train_cer@exp{n}" for n in "1234"}


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_lists_exactly_the_source_that_it_imports(stage):
    assert {dep for dep in STAGES[stage]["deps"] if dep.endswith(".py")} == sources(stage)


def test_source_edits_reach_the_right_stages(copied, tmp_path):
    copied.site = shutil.copytree(copied.site, tmp_path / "reinstalled")
    assert copied.run() == []  # the links follow the new installation
    assert (copied.path / "rlclaims").resolve() == copied.site / "rlclaims"

    def stale_after_editing(name):
        path = copied.site / "rlclaims" / name
        text = path.read_text()
        path.write_text(text + "# an edit\n")
        stale = copied.stale()
        path.write_text(text)
        return stale

    assert stale_after_editing("pipeline/tracking.py") == set()
    assert stale_after_editing("figures/colours.py") == {"plot", "report"}
    assert stale_after_editing("replay/rules.py") == REPLAY
    assert stale_after_editing("codes/cam.py") == {
        "gradcam",
        "embed",
        "ground",
        "sweep",
        "controls",
    }
    agent = stale_after_editing("iris/actor_critic.py")
    assert "train_iris" in agent
    assert not agent & REPLAY


def test_a_fifth_experiment_takes_only_parameters(copied):
    copied.set(
        "train_cer.experiments.exp5={grid: {size: 5, only_w1: 3, timeout: 40}, epsilon_decay: "
        "0.9, episodes: 60}"
    )
    assert copied.run("judge") == ["train_cer@exp5", "analyze_cer", "judge"]
    assert set(copied.json("reports/metrics.json")["cer"]["exp5"]) == {
        "dqn",
        "per",
        "cer_nocontrast",
        "cer",
    }
