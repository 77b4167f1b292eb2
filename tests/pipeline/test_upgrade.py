"""Workspaces of earlier releases."""

import shutil
import subprocess

import pandas as pd
import pytest

from rlclaims.artifacts.shards import Shards
from rlclaims.errors import UserError
from rlclaims.pipeline import params
from rlclaims.pipeline.upgrade import upgrade
from tests.imports import ROOT
from tests.workspaces import Workspace

FIRST = ROOT / "tests/fixtures/0.1.0"
RELEASE = "ab8ed46"  # 0.4.0


@pytest.fixture
def old(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(FIRST / "params.yaml", tmp_path)
    for folder in "inputs", "models", "reports":
        (tmp_path / folder).mkdir()
    return tmp_path


def test_the_settings_the_agent_and_the_results_are_kept(old):
    shutil.copy(FIRST / "agent.pt", old / "models")
    (old / "reports/claims.json").write_text("[]")
    with pytest.raises(UserError, match="`rlclaims run` upgrades it"):
        params.load()
    upgrade()
    iris = params.load()["train_iris"]
    assert (old / "inputs" / iris.checkpoint).read_bytes() == (FIRST / "agent.pt").read_bytes()
    assert (old / "kept/1/reports/claims.json").read_text() == "[]"
    assert iris.agent.tokenizer.resolutions == [16, 8, 4]
    assert {phase.optimizer for phase in iris.phases.values()} == {"adam"}
    assert iris.agent.actor_critic.recurrent
    assert not iris.embed_codes


@pytest.mark.parametrize(
    ("key", "value", "source"),
    [("checkpoint", "my.pt", "agent"), ("factory", "my:make", "factory")],
)
def test_the_verdicts_stay_on_the_users_model(old, key, value, source):
    file = old / "params.yaml"
    file.write_text(file.read_text().replace(f"{key}: null", f'{key}: "{value}"'))
    upgrade()
    models = params.load()["models"]
    assert models.studied[models.judged].source == source


@pytest.mark.parametrize("profile", ["smoke", "cpu", "paper"])
@pytest.mark.parametrize("trained", [True, False])
def test_the_verdicts_stay_on_the_workspaces_own_agent(old, profile, trained):
    file = old / "params.yaml"
    file.write_text(file.read_text().replace("profile: cpu", f"profile: {profile}"))
    if trained:
        shutil.copy(FIRST / "agent.pt", old / "models")
    upgrade()
    now = params.load()
    judged = now["models"].studied[now["models"].judged]
    assert (now["profile"], judged.source) == (profile, "agent")
    assert list(judged.readings) == ["decoder_input", "encoder"]


def test_an_unfinished_training_is_not_begun_again_unasked(old):
    (state := old / ".rlclaims/resume/train_iris/0123/state.pt").parent.mkdir(parents=True)
    state.touch()
    with pytest.raises(UserError, match="Finish it with that release"):
        upgrade()
    assert (old / "params.yaml").read_bytes() == (FIRST / "params.yaml").read_bytes()


@pytest.mark.slow
def test_a_workspace_that_the_last_release_made_goes_on_with_its_agent(site, tmp_path):
    (release := tmp_path / "release").mkdir()
    files = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "x"], cwd=release, input=files.stdout, check=True)
    workspace = Workspace(tmp_path, release).init("old", "--set", "plot.dpi=60")
    workspace.run()
    before, recorded = workspace.tables(), len(workspace.runs()[1])
    played = Shards(workspace.path / "data/episodes", "episodes").column("frames")
    workspace.site = site
    workspace.run()
    assert "epochs:" not in workspace.output
    assert params.load(workspace.path / "params.yaml")["plot"].dpi == 60
    assert (workspace.path / "kept/1/reports/claims.json").read_bytes() == before["claims.json"]
    old, new = (
        pd.read_csv(workspace.path / folder / "codes.csv")["heatmaps"]
        for folder in ("kept/1/reports/data/analyze", "reports/data/analyze/small/encoder")
    )
    assert old.equals(new)
    for folder in "kept/1/data/episodes", "data/episodes":
        assert (Shards(workspace.path / folder, "episodes").column("frames") == played).all()
    assert len(workspace.runs()[1]) > recorded
