import numpy as np
import pytest
import torch

from rlclaims.codes import gradcam
from rlclaims.errors import UserError
from rlclaims.studies.codebooks.method import crops
from tests.plain import codes as plain
from tests.samples import consistency_by_code, random_play, resnet_weights, untrained_tokenizer


@pytest.fixture(scope="module")
def tokenizer():
    return untrained_tokenizer()


@pytest.fixture(scope="module")
def frames():
    return torch.from_numpy(random_play()[0][::50][:20].copy())


def assert_same_maps(ours, theirs):
    assert np.max(np.asarray(theirs)) > 0
    np.testing.assert_allclose(ours, theirs, atol=1e-3 * np.max(np.asarray(theirs)))


def test_maps_equal_the_grad_cam_packages_on_the_full_size_encoder(full_agent, frames):
    ours = gradcam(full_agent.tokenizer, frames[:2])
    assert ours.shape == (2, 16, 8, 8)
    assert_same_maps(ours, plain.package_gradcam(full_agent.tokenizer, frames[:2], batched=True))


@pytest.mark.parametrize(("stem", "layer"), [(7, 4), (7, 8), (4, 8), (4, 16)])
def test_maps_equal_the_packages_at_every_layer(frames, stem, layer):
    tokenizer = untrained_tokenizer(stem=stem, channels=(32, 64) if stem == 7 else (16, 32, 64))
    assert_same_maps(
        gradcam(tokenizer, frames[:2], layer=layer),
        plain.package_gradcam(tokenizer, frames[:2], layer),
    )


@pytest.mark.parametrize("target", ["sum", "distance", "log_probability", "decoder"])
def test_other_targets_equal_plain_autograd(tokenizer, frames, target):
    def score(latents, codes, position):
        z, code = latents[..., position], codes[..., position]
        if target == "decoder":
            masked = (latents + (codes - latents).detach()) * (torch.arange(16) == position)
            return tokenizer.render(masked.unflatten(2, (4, 4)))
        squares = (z[:, None] - tokenizer.codebook.detach()).square().sum(2)
        chance = -(z - code).square().sum(1) - (-squares).logsumexp(1)
        return {"sum": z, "distance": -(z - code).norm(dim=1), "log_probability": chance}[target]

    assert_same_maps(
        gradcam(tokenizer, frames[1:3], target), plain.autograd_maps(tokenizer, frames[1:3], score)
    )


def test_a_frames_maps_do_not_depend_on_its_batch(tokenizer, frames):
    with torch.inference_mode():
        together = gradcam(tokenizer, frames)
    for n in 0, 7, 19:
        torch.testing.assert_close(
            gradcam(tokenizer, frames[n : n + 1])[0], together[n], atol=1e-5, rtol=1e-4
        )


def test_bad_arguments_are_named(tokenizer, frames):
    with pytest.raises(UserError, match=r"layers are \[4, 8\]"):
        gradcam(tokenizer, frames, layer=5)
    with pytest.raises(ValueError, match="uint8"):
        gradcam(tokenizer, frames.float())


def test_boxes_equal_scipys():
    maps = np.random.default_rng(0).normal(size=(5, 4, 8, 8)).clip(0).astype(np.float32)
    maps[0, 0] = 0
    found = crops.find_boxes(maps, np.zeros((5, 4)), 0.5, 49).drop(columns="code")
    expected = [(f, p, *box) for f, p in np.ndindex(5, 4) for box in plain.regions(maps[f, p])]
    assert len(expected) > 20
    assert sorted(map(tuple, found.to_numpy().tolist())) == sorted(expected)


@pytest.mark.parametrize("precision", ["fp32", "auto"])
def test_frames_to_scores_equal_the_plain_pipeline(tokenizer, frames, precision):
    pixels = frames[:6].numpy()
    expected = plain.consistency_by_code(tokenizer, pixels, plain.resnet(resnet_weights()), 64)
    assert min(expected.values()) < 0.95
    assert consistency_by_code(tokenizer, pixels, 64, precision) == pytest.approx(
        expected, abs=0.002
    )
