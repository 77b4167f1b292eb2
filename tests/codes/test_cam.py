import numpy as np
import pytest
import torch

from rlclaims.codes import gradcam
from rlclaims.errors import UserError
from rlclaims.iris import published_tokenizer
from rlclaims.studies.codebooks.method import crops
from tests.plain import codes as plain
from tests.samples import consistency_by_code, random_play, resnet_weights, untrained_tokenizer


def needs(target):
    old = target.endswith("_error") and torch.__version__ < "2.14"
    reason = "this PyTorch has no forward mode for a channels-last group norm"
    return pytest.param(target, marks=pytest.mark.xfail(old, reason=reason, raises=RuntimeError))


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


@pytest.mark.parametrize("target", [*map(needs, plain.INPUT_TARGETS)])
@pytest.mark.parametrize(
    "sizes", [{}, {"stem": 4, "channels": (16, 16, 32), "attention_at": (8,), "groups": 4}]
)
def test_maps_at_the_decoders_input_equal_plain_autograd(frames, target, sizes):
    tokenizer, some = untrained_tokenizer(**sizes), frames[[1, 2, 1]]
    some[1] = 255 - some[1]  # an untrained decoder errs to one side
    tokenizer.codebook.data -= tokenizer.codebook.data[tokenizer.encode(some)].mean()
    with torch.inference_mode():
        ours = gradcam(tokenizer, some, target, "input")
    assert_same_maps(ours, plain.autograd_input_maps(tokenizer, some, target))


def test_maps_at_the_published_decoders_input_equal_the_packages(frames):
    tokenizer = published_tokenizer()
    ours = gradcam(tokenizer, frames[:1], "decoder", "input").numpy()
    theirs = plain.package_input_maps(tokenizer, tokenizer.encode(frames[:1]))
    assert ours.shape == (1, 16, 4, 4)
    assert np.array_equal(ours > 0, theirs > 0)
    assert_same_maps(ours, theirs)


@pytest.mark.parametrize("target", ["decoder", needs("squared_error")])
def test_the_decoder_runs_once_for_each_code_at_each_position(tokenizer, frames, target):
    tokens, passes = torch.arange(20 * 16).view(20, 16) % 3, []
    with tokenizer.decoder.register_forward_hook(lambda m, i, out: passes.append(len(out))):
        gradcam(tokenizer, frames, target, "input", tokens)
    assert sum(passes) == 3 * 16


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
    with pytest.raises(UserError, match=r"at this layer.*squared_error.*not 'distance'"):
        gradcam(tokenizer, frames, "distance", "input")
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
