"""Planted answers: tokens that are the truth score as such, and random ones do not."""

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import f1_score

from rlclaims.codes.params import GradCam
from rlclaims.codes.protocol import Shape, check_tokenizer, encode
from rlclaims.envs.screen import TILES
from rlclaims.errors import UserError
from rlclaims.stats import resampling_weights
from rlclaims.studies.codebooks.controls.patches import fit_patches
from rlclaims.studies.codebooks.controls.variants import Alignment, build
from rlclaims.studies.codebooks.grounding import interventions, readout, sanity
from rlclaims.studies.codebooks.grounding.concepts import Grounding
from tests.profiles import sections
from tests.samples import random_play, untrained_tokenizer

WEIGHTS, SHAPE = resampling_weights(8, 30), Shape(20, (9, 9))


def scored(tokens):
    truth = random_play()[1]
    f1 = readout.tile_f1(tokens, truth, SHAPE, WEIGHTS)
    return f1[0], Grounding(tokens, truth, SHAPE, WEIGHTS, 30)


def test_a_perfect_tokenizer_scores_as_one():
    tiles = random_play()[1].tiles
    f1, grounding = scored(
        np.pad(tiles, [(0, 0), (0, 2), (0, 0)], constant_values=19).reshape(-1, 81)
    )
    best, found = (
        grounding.best_codes().set_index("concept"),
        grounding.shared_classes(np.isin(TILES, ["grass", "tree"])),
    )
    assert np.nanmin(f1[np.unique(tiles[random_play()[1].episode % 2 == 0])]) > 0.99
    for name in "grass", "tree", "cow":
        assert best.loc[name, ["code", "precision", "top_recall"]].tolist() == [
            TILES.index(name),
            1,
            1,
        ]
    assert best.loc["grass", "gain_low"] > 0
    assert found.value == 0
    by_code = grounding.tables()[0].set_index(["code", "concept"])
    assert by_code.loc[(TILES.index("tree"), "tree"), "iou"] == 1


def test_random_tokens_do_no_better_than_position():
    tokens = np.random.default_rng(0).integers(20, size=(len(random_play()[0]), 81))
    f1, grounding = scored(tokens)
    assert np.nanmean(f1) == pytest.approx(np.nanmean(scored(0 * tokens)[0]), abs=0.03)
    assert np.nanmax(abs(grounding.meanings()[0]["gain"])) < 0.1
    assert grounding.shared_classes(np.isin(TILES, ["grass"])).value == 1


def test_f1_equals_scikit_learns_and_a_resample_keeps_every_class():
    true, predicted = np.random.default_rng(0).integers(4, size=(2, 200))
    confusions = np.zeros((2, 5, 5))
    np.add.at(confusions, (0, true, predicted), 1)
    confusions[1, 4, 4] = 1
    scores = readout.f1(confusions, np.array([[1, 1], [2, 0]]))
    assert scores[1, :4] == pytest.approx(f1_score(true, predicted, average=None))
    assert readout.macro(scores)[1] == pytest.approx(readout.macro(scores)[0])


def test_k_means_on_tiles_reads_the_tiles_and_is_local():
    (frames, truth), rng = random_play(), np.random.default_rng(0)
    control = fit_patches(frames[truth.episode % 2 == 0][::4], 7, 64)
    tokens, shape = encode(control, frames), check_tokenizer(control)
    assert readout.tile_f1(tokens, truth, shape, WEIGHTS)[0, TILES.index("tree")] > 0.7
    edits = interventions.edit_shares(
        *interventions.edit_tiles(control, frames[::9], truth.tiles[::9], shape, rng)
    )
    swaps = interventions.swap_shares(
        interventions.swap_tokens(control, tokens, shape, frames.__getitem__, 2, rng)
    )
    for own, elsewhere in edits.values(), swaps.values():
        assert np.nanmean(own) > 0.3
        assert np.nanmax(elsewhere) == 0


def test_k_means_on_tiles_draws_a_frames_own_tiles_back_as_that_frame():
    frames = random_play()[0][:3]
    control, pixels = fit_patches(frames, 7, 2), torch.from_numpy(frames)
    drawn = control.render(control.latents(pixels))
    torch.testing.assert_close(drawn, pixels.permute(0, 3, 1, 2) / 127.5 - 1)


@pytest.mark.parametrize(("variant", "moved"), [("plain", 16), ("local", 1)])
def test_a_local_latent_sees_only_its_own_patch(variant, moved):
    tokenizer = build(variant, sections("smoke")["train_controls"].tokenizer)
    frames = torch.from_numpy(random_play()[0][[0, 0]])
    frames[1, 16:32, 32:48] = 255
    before, after = tokenizer.latents(frames)
    changed = (before - after).abs().amax(0) > 1e-5
    assert changed[1, 2]
    assert changed.sum() == moved


def test_alignment_never_sees_the_unseen_classes():
    loss = Alignment(sections("smoke")["train_controls"].tokenizer, ("sand", "cow"))
    codes, tiles = torch.randn(1, 16, 4, 4), torch.full((3, 1, 7, 9), TILES.index("grass"))
    tiles[:, 0, 0, 0] = torch.tensor([TILES.index(name) for name in ("sand", "cow", "tree")])
    sand, cow, tree = (loss(codes, each) for each in tiles)
    assert sand == cow != tree


def test_randomizing_the_weights_changes_the_maps_but_not_the_model():
    tokenizer, frames = untrained_tokenizer(), random_play()[0][::200].copy()
    tokens = encode(tokenizer, frames)
    checks = sanity.check_maps(
        tokenizer, frames, tokens, check_tokenizer(tokenizer), GradCam(target="dot", layer=None), 1
    )
    assert abs(np.nanmean(list(checks.values())[-2])) < 0.3
    assert np.array_equal(encode(tokenizer, frames), tokens)


def test_a_tokenizer_that_breaks_the_protocol_is_told_how():
    with pytest.raises(UserError, match="lacks codebook, latents"):
        check_tokenizer(torch.nn.Identity())
    tokenizer = untrained_tokenizer()
    tokenizer.encode = lambda frames: torch.zeros(len(frames), 4, 4)
    with pytest.raises(
        UserError, match=r"encode\(frames\) has shape \(2, 4, 4\); expected \(2, 16\)"
    ):
        check_tokenizer(tokenizer)


def test_the_most_codes_score_as_the_few_of_them_that_are_used():
    truth = random_play()[1]
    tokens = np.pad(truth.tiles, [(0, 0), (0, 2), (0, 0)], constant_values=19).reshape(-1, 81)
    few = Grounding(tokens, truth, SHAPE, WEIGHTS, 30)
    many = Grounding(3000 * tokens.astype(int), truth, Shape(65_536, (9, 9)), WEIGHTS, 30)
    spread = many.meanings()[0][:60_000:3000].assign(code=range(20)).reset_index(drop=True)
    pd.testing.assert_frame_equal(spread, few.meanings()[0])
    assert spread.loc[TILES.index("tree"), ["concept", "precision"]].tolist() == ["tree", 1]
    np.testing.assert_allclose(many.top_recall(), few.top_recall())
