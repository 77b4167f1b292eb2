"""The shipped agent, episodes and tokenizer in a workspace."""

import numpy as np
import pandas as pd
import pytest
import torch

from rlclaims.artifacts.arrays import read_arrays
from rlclaims.artifacts.shards import Shards
from rlclaims.iris import published_tokenizer
from rlclaims.pipeline import params
from rlclaims.studies.codebooks.models import read_tokenizer
from rlclaims.studies.codebooks.shipped import shipped
from tests.profiles import sections


def test_pretrained_trains_nothing_and_replays_the_published_episodes(home):
    workspace = home.init("review", "--pretrained")
    workspace.run("collect")
    assert "epochs" not in workspace.output
    script = read_arrays(shipped("episodes.npz"), "script")
    stored, start = Shards(workspace.path / "data/episodes", "episodes"), script["lengths"][0]
    assert np.array_equal(stored.column("actions")[30:60], script["actions"][start : start + 30])


def test_the_recipe_is_of_the_shipped_tokenizer(smoke):
    assert sections("cpu")["train_tokenizer"].tokenizer == published_tokenizer().params
    taken = read_tokenizer(smoke.path / "data/tokenizer/tokenizer.pt")
    assert torch.equal(taken.codebook, published_tokenizer().codebook)


@pytest.mark.slow
def test_one_setting_trains_it_anew(home):
    few = "episodes: 1, unseen_episodes: 1, updates: 3, measure_every: 2, optimization: {batch: 2}"
    narrow = "tokenizer: {channels: [8, 8, 8, 8, 8], groups: 2}, compiled: false, precision: fp32"
    workspace = home.init("anew", "--set", f"train_tokenizer={{retrain: true, {few}, {narrow}}}")
    workspace.call("dvc", "repro", "train_tokenizer")
    curve = pd.read_csv(workspace.path / "data/results/train_tokenizer/training.csv")
    assert list(curve) == ["updates", "vq", "absolute", "perceptual", "psnr", "codes"]
    assert curve["updates"].tolist() == [2, 3]
    assert curve["psnr"].is_monotonic_increasing
    recipe = params.load(workspace.path / "params.yaml")["train_tokenizer"]
    assert read_tokenizer(workspace.path / "data/tokenizer/tokenizer.pt").params == recipe.tokenizer


@pytest.mark.slow
def test_the_published_tokenizer_goes_through_the_whole_study(home):
    model = "published: {source: published, readings: [decoder_input, encoder]}"
    studied = f"models={{judged: published, studied: {{{model}, small: null, patches: null}}}}"
    sizes = "--set", "collect.max_steps=8", "--set", "sweep.frames=4", "--set", "ground.frames=4"
    workspace = home.init("review", "--pretrained", "--set", studied, *sizes)
    workspace.run("health", "ground", "sweep")
    workspace.stages("judge", "plot", "report")
    assert "IRIS's published tokenizer" in workspace.json("reports/claims.json")[0]["scale"]
    assert workspace.json("reports/metrics.json")["codebooks"]["psnr"] > 20
