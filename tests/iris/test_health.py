import numpy as np
import pytest
import torch

from rlclaims.iris import health
from rlclaims.iris.params import WorldModelParams
from rlclaims.iris.world_model import WorldModel
from rlclaims.stats import Estimate


def test_next_frame_losses_equal_one_pair_at_a_time():
    torch.manual_seed(0)
    model = WorldModel(WorldModelParams(context=2, layers=1, width=16), 9, 4, 3).eval()
    model.token_head[2].weight.data.normal_(std=5)
    tokens, actions, episode = (
        torch.randint(9, (7, 4)),
        torch.randint(3, (7,)),
        np.array([0, 0, 0, 1, 2, 2, 2]),
    )
    found = health.next_frame_losses(model, tokens.numpy(), actions.numpy(), episode)
    assert np.isnan(found[[0, 3, 4]]).all()
    for t in 1, 2, 5, 6:
        logits = model(tokens[None, t - 1 : t + 1], actions[None, t - 1 : t + 1]).token_logits[
            0, 3:7
        ]
        assert found[t] == pytest.approx(
            torch.nn.functional.cross_entropy(logits, tokens[t]).item(), rel=1e-4
        )


def test_copying_wins_on_a_still_picture_and_gains_nothing_on_noise():
    rng, episode = np.random.default_rng(0), np.repeat(np.arange(40), 50)
    still = health.simple_losses(rng.integers(8, size=(40, 4))[episode], episode, 8)
    noise = health.simple_losses(rng.integers(8, size=(2000, 4)), episode, 8)
    assert np.nanmean(still["copy"]) < 0.01
    assert np.nanmean(noise["frequency"]) == pytest.approx(np.log(8), abs=0.02)
    assert np.nanmean(noise["copy"]) == pytest.approx(np.log(8), abs=0.06)


def test_psnr_and_the_targets():
    assert health.psnr(
        np.array([0.005, 0.015]), np.array([0, 1]), np.ones((1, 2))
    ) == pytest.approx(20)
    found = {
        "codes_used": Estimate(450, 440, 450),
        "psnr": Estimate(24.9, 24, 26),
        "gain_over_copy": Estimate(1, -0.1, 2),
        "return": Estimate(9, 8, 10),
        "return_over_blind": Estimate(0.4, 0.1, 0.7),
    }
    assert health.health_table(found, 512)["met"].tolist() == ["yes", "no", "no", "", "yes"]
