import os
import re

import numpy as np
import pandas as pd
import pytest
from filelock import FileLock

from rlclaims.artifacts import files
from rlclaims.artifacts.arrays import read_arrays, write_arrays
from rlclaims.artifacts.pretrained import VGG16, find_weights
from rlclaims.artifacts.tables import read_table, write_table
from rlclaims.errors import UserError
from rlclaims.pipeline import params
from tests.imports import ROOT
from tests.profiles import sections


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("collect.epsiodes=5", "collect.epsiodes: unknown key. Did you mean `episodes`?"),
        ("train_cer.experiments.exp1.grid.sise=5", "Did you mean `size`?"),
        ("collect.episodes=many", "collect.episodes: Input should be a valid integer, not 'many'"),
        ("compute.workers=5000", "less than or equal to 1024"),
        ("collect.episodes=true", "valid integer, not True"),
        ("collect.episodes=1000000", "less than or equal to 100000"),
        (
            "embed.threshold=1.5",
            "embed.threshold: Input should be less than or equal to 1, not 1.5",
        ),
        ("embed.threshold=.nan", "embed.threshold: Input should be a finite number"),
        ("gradcam.target=mean", "'dot', 'sum', 'distance', 'log_probability' or 'decoder'"),
        ("train_controls.tokenizer={stem: 7, channels: [8, 8]}", "stem must be 1, 2 or 4"),
        ("gradcam.layer=2", "gradcam.layer: must be one of the encoder's resolutions, [64, 32,"),
        ("train_iris.agent.world_model.heads=5", "width=96 must be a multiple of heads=5"),
        ("train_iris.epochs=10", "world_model.start=10 must be below epochs=10"),
        ("train_cer.readings.discounted.changes.gama=1", "readings.discounted.changes.gama"),
        ("train_cer.experiments.exp1.grid.walls=1", "walls: unknown key. The choices are size,"),
        ("models.judged=mine", "judged must be one of ['published', 'small',"),
        ("models.judged=small", "a verdict needs both readings"),
        ("models.studied.patches.readings=[encoder]", "patches has no deep encoder"),
        ("models.studied.mine={source: factory}", "need a path"),
        ("plot=7", "plot: should hold keys and values, not 7"),
        ("collect", "--set takes KEY=VALUE"),
    ],
)
def test_a_mistake_names_the_key_and_what_is_allowed(setting, message):
    with pytest.raises(UserError, match=re.escape(message)):
        sections("cpu", setting)


def as_typed_on_windows(path):
    text = re.sub(r"0\.01\b", "1e-2", path.read_text())
    return text.replace("\n", "\r\n").encode("utf-8-sig")


def test_a_file_as_windows_saves_it_reads_the_same(tmp_path):
    (tmp_path / "params.yaml").write_bytes(as_typed_on_windows(ROOT / "params.yaml"))
    assert params.load(tmp_path / "params.yaml") == sections("cpu")


def test_dvc_reads_such_a_file_the_same_too(copied):
    path = copied.path / "params.yaml"
    path.write_bytes(as_typed_on_windows(path))
    assert copied.run() == []


def test_check_run_and_dvc_give_one_message_and_lose_nothing(smoke, copied):
    copied.set("plot.dpi=high")
    message = "params.yaml: plot.dpi: Input should be a valid integer, not 'high'"
    for command in "check", "run":
        assert copied.call("rlclaims", command, ok=False) == f"error: {message}\n"
    assert copied.tables() == smoke.tables()
    assert message in copied.call("dvc", "repro", ok=False)


def test_init_keeps_what_a_folder_holds_and_leaves_nothing_when_it_refuses(home):
    (home.path / "notes.txt").write_text("mine")
    assert "already holds something" in home.call("rlclaims", "init", ".", ok=False)
    assert "['cpu', 'paper', 'smoke']" in home.call(
        "rlclaims", "init", "new", "--profile", "gpu", ok=False
    )
    assert "notes.txt" in home.call(
        "rlclaims", "init", "new", "--checkpoint", "notes.txt", ok=False
    )
    assert os.listdir(home.path) == ["notes.txt"]


def test_a_second_run_and_an_unknown_stage_are_refused(copied):
    with FileLock(copied.path / ".rlclaims/run.lock"):
        assert "Another run is using this workspace" in copied.call("rlclaims", "run", ok=False)
    assert "Did you mean `gradcam`?" in copied.call("rlclaims", "run", "grad_cam", ok=False)


def test_weights_come_from_a_folder_only_with_the_right_checksum(monkeypatch, tmp_path):
    real, local = find_weights(*VGG16), tmp_path / "vgg16.tv_in1k.safetensors"
    monkeypatch.setenv("RLCLAIMS_WEIGHTS", str(tmp_path))
    with pytest.raises(UserError, match=r"are missing.*set compute\.weights"):
        find_weights(*VGG16)
    local.write_text("something else")
    with pytest.raises(UserError, match="has SHA-256"):
        find_weights(*VGG16)
    local.unlink()
    local.symlink_to(real)
    assert find_weights(*VGG16) == local


def test_damaged_foreign_and_newer_artifacts_are_named(tmp_path, monkeypatch):
    path = tmp_path / "shard.npz"
    with monkeypatch.context() as later:
        later.setattr(files, "VERSION", 2)
        write_arrays(path, "episodes", {"frames": np.arange(1000)})
    with pytest.raises(UserError, match=r"shard\.npz is in format version 2.*rlclaims run"):
        read_arrays(path, "episodes")
    with pytest.raises(UserError, match="is not an rlclaims heatmaps file"):
        read_arrays(path, "heatmaps")
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(UserError, match=r"shard\.npz is damaged or truncated.*rlclaims run"):
        read_arrays(path, "episodes")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    write_arrays(tmp_path / "a.npz", "runs", {"x": [1]})
    with pytest.raises(ValueError, match="allow_pickle"):
        write_arrays(tmp_path / "a.npz", "runs", {"x": [2], "y": [object()]})
    assert os.listdir(tmp_path) == ["a.npz"]
    assert read_arrays(tmp_path / "a.npz", "runs")["x"] == [1]


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    table = pd.DataFrame(
        {"name": ["=1+1", "@x", "'quoted", "null", "a,b"], "value": [-1.5, 0, 1, 2, 3]}
    )
    write_table(tmp_path / "t.csv", table)
    assert (tmp_path / "t.csv").read_text().split("\n")[1] == "'=1+1,-1.5"
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.csv"), table)
