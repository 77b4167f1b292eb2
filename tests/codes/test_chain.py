"""From frames to the verdicts on K10 and K12, on tokenizers whose answers are known."""

from functools import cache

import numpy as np
import pytest
import torch

from rlclaims.codes.protocol import check_tokenizer, encode
from rlclaims.envs.screen import TILES
from rlclaims.stats import estimate, resampling_weights
from rlclaims.studies.codebooks import claims
from rlclaims.studies.codebooks.controls.patches import PatchTokenizer, Scrambled
from rlclaims.studies.codebooks.grounding.meaning import meaning
from rlclaims.studies.codebooks.grounding.own_code import common_classes, own_code
from rlclaims.studies.codebooks.grounding.truth import Tokenized, Truth
from rlclaims.studies.codebooks.statements import STATEMENTS

EPISODES, STEPS, SHADES = 24, 120, 20
DRAWN = [TILES.index(name) for name in ("grass", "water", "stone", "sand")]
K10, K12 = STATEMENTS[9], STATEMENTS[11]


@cache
def world():
    """Tiles and inventory slots in flat colours: four classes, full and empty, in 20 shades."""
    rng, count = np.random.default_rng(0), EPISODES * STEPS
    kind = np.concatenate([rng.integers(4, size=(count, 7, 9)), np.full((count, 2, 9), 4)], axis=1)
    kind[:, 7, 5] += rng.integers(2, size=count)  # the slot for wood
    colours = np.array([(40 * k, 12 * shade, 0) for k in range(6) for shade in range(SHADES)])
    cells = colours[kind * SHADES + rng.integers(SHADES, size=kind.shape)].astype(np.uint8)
    frames = np.pad(cells.repeat(7, 1).repeat(7, 2), [(0, 0), (0, 1), (0, 1), (0, 0)])
    inventory = kind[:, 7:].reshape(count, -1)[:, :16] - 4
    truth = Truth(np.take(DRAWN, kind[:, :7]), inventory, np.arange(count) // STEPS)
    objects = PatchTokenizer(torch.tensor(colours.repeat(49, 1) / 127.5 - 1).float(), 7)
    return frames, truth, objects


def judged(tokenizer, episodes=EPISODES):
    rows = np.arange(episodes * STEPS)
    frames, truth, weights = (
        world()[0][rows],
        world()[1].at(rows),
        resampling_weights(episodes, 200),
    )
    tokens, shape = encode(tokenizer, frames), check_tokenizer(tokenizer)
    found = meaning(tokens, truth, shape, {}, weights, 30).estimates
    replicates = own_code(tokenizer, Tokenized(frames, tokens, truth, shape, weights))
    found |= {name: estimate(each) for name, each in replicates.items()}
    return found, [claims.judge(stated, claims.Evidence({}, found)) for stated in (K10, K12)]


def test_codes_that_are_objects_pass_k10_and_contradict_the_thesis():
    found, (k10, k12) = judged(world()[2])
    assert (k10.verdict, k12.verdict) == ("holds", "contradicted")
    assert found["own_code_share"].value == pytest.approx(1)
    assert found["water_code"].value // SHADES == 1
    assert "100% of what all the codes together tell" in k12.finding


def test_the_same_codes_scrambled_get_the_opposite_verdicts():
    found, (k10, k12) = judged(Scrambled(world()[2]))
    assert (k10.verdict, k12.verdict) == ("contradicted", "holds")
    assert found["decoded_f1"].value == 1
    assert abs(found["own_code_share"].value) < 0.1


def test_too_few_episodes_settle_neither():
    found, judgements = judged(world()[2], episodes=18)
    assert np.isnan(found["own_code_share"].value)
    assert [claim.verdict for claim in judgements] == ["inconclusive"] * 2


def test_a_class_counts_only_if_ten_episodes_of_each_half_show_it():
    truth, cow = world()[1], TILES.index("cow")
    for episodes, counts in (19, False), (20, True):
        tiles = truth.tiles.copy()
        tiles[: episodes * STEPS : STEPS, 0, 0] = cow
        assert common_classes(truth._replace(tiles=tiles))[cow] == counts


@pytest.mark.parametrize("codes", [2, 512])
def test_scrambling_loses_nothing_and_one_patch_moves_many_tokens(codes):
    torch.manual_seed(0)
    patches = PatchTokenizer(torch.rand(codes, 768) * 2 - 1, 16)
    scrambled, frames = Scrambled(patches), torch.from_numpy(world()[0][:5])
    assert torch.equal(scrambled.mix @ scrambled.unmix % codes, torch.eye(16).long())
    plain = patches.codebook[patches.encode(frames)].mT.unflatten(2, (4, 4))
    assert torch.equal(scrambled.render(scrambled.latents(frames)), patches.render(plain))
    assert (scrambled.mix != 0).sum(1).float().mean() > 6
