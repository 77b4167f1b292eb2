"""What the `cpu` profile does that the published IRIS does not."""

import math

import pytest
import torch
from scipy.stats import spearmanr

from rlclaims.iris import Agent
from rlclaims.iris.params import WorldModelParams
from rlclaims.iris.tokenizer import focused_error
from rlclaims.iris.world_model import Prediction, WorldModel, world_model_losses
from tests.profiles import sections


@pytest.fixture
def agent():
    torch.manual_seed(0)
    return Agent(sections("cpu")["train_iris"].agent).eval()


def test_it_is_still_16_tokens_from_512_codes_that_each_see_every_tile(agent):
    images = torch.randn(1, 3, 64, 64, requires_grad=True)
    latents = agent.tokenizer.encoder(images)
    assert (latents.shape[2:], len(agent.tokenizer.codebook)) == ((4, 4), 512)
    assert 8 in agent.tokenizer.cam_layers()
    for latent in latents.sum(1).flatten():
        (gradient,) = torch.autograd.grad(latent, images, retain_graph=True)
        assert gradient[..., :63, :63].all()


def test_each_tile_is_drawn_in_its_own_place(agent):
    decoder, tokens = agent.tokenizer.decoder, torch.arange(16)[None]
    before = agent.tokenizer.decode(tokens)
    with torch.no_grad():
        decoder.tiles[-2].register_forward_hook(
            lambda _, __, x: x.index_fill(3, torch.tensor([5]), 9)
        )
    changed = (agent.tokenizer.decode(tokens) != before).any(1)[0]
    assert changed[:63, 35:42].all()
    assert changed.sum() == 63 * 7
    assert (before[..., 63] == -1).all()
    assert (before[..., 63, :] == -1).all()


@pytest.mark.parametrize(
    ("y", "x", "weight"),
    [(21, 28, 5), (27, 34, 5), (14, 21, 3), (34, 41, 3), (13, 28, 1), (21, 42, 1)],
)
def test_focus_weighs_the_player_and_its_neighbours(y, x, weight):
    images = torch.zeros(2, 3, 64, 64)
    images[..., y, x] = 3
    total = 64 * 64 + 2 * (21 * 21 + 7 * 7)
    assert focused_error(images, torch.zeros_like(images), 2) == pytest.approx(9 * weight / total)


def test_the_first_frame_can_be_left_out_of_the_loss():
    tokens, labels = torch.zeros(1, 2, 4, dtype=torch.long), torch.zeros(1, 2, dtype=torch.long)
    logits = torch.zeros(1, 8, 2)
    logits[0, :3, 1] = math.log(7)  # a chance of 1/8 for the first frame, and 1/2 for the second
    for predicted, bits in (logits, (3 * 3 + 4) / 7), (logits[:, 3:], 1):
        prediction = Prediction(predicted, torch.zeros(1, 2, 3), torch.zeros(1, 2, 2))
        losses = world_model_losses(prediction, tokens, labels, labels, labels == 0)
        assert losses["token"] == pytest.approx(bits * math.log(2))


@pytest.mark.parametrize("steps", [1, 2, 4])
def test_leaving_out_the_first_frame_changes_no_other_prediction(steps):
    torch.manual_seed(steps)
    params = WorldModelParams(context=4, layers=2, width=16, heads=2)
    model = WorldModel(params, codes=9, frame_tokens=4, actions=3).eval()
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    tokens, actions = torch.randint(9, (3, steps, 4)), torch.randint(3, (3, steps))
    whole = model(tokens, actions)
    expected = whole._replace(token_logits=whole.token_logits[:, 3:])
    torch.testing.assert_close(model(tokens, actions, first_frame=False), expected)


def test_like_codes_and_places_in_line_start_alike(agent):
    model, codebook = agent.world_model, torch.randn(512, 8)
    model.embed_codes(codebook, seed=0)
    embedded = model.embed_token.weight.detach()
    assert spearmanr(torch.pdist(codebook), torch.pdist(embedded)).statistic > 0.8
    places = model.transformer.places.weight.view(2, 17, -1)
    torch.testing.assert_close(places[0, 1] - places[0, 0], places[1, 13] - places[1, 12])
