"""Tokenizers as people write them: each either works, unchanged, or is refused by its member."""

import sys
from types import ModuleType

import numpy as np
import pytest
import torch
from torch import nn

from rlclaims.codes import audit
from rlclaims.codes.adapters import adapted
from rlclaims.codes.protocol import encode, rendered
from rlclaims.codes.trial import try_tokenizer
from rlclaims.errors import UserError
from rlclaims.studies.codebooks.controls.patches import fit_patches
from tests.docs import blocks
from tests.samples import random_play

_, PATCHES, QUANTIZERS, AUDIT, _ = blocks("docs/own-model.md", "python")
manual = ModuleType("patches")
exec(PATCHES + QUANTIZERS, vars(manual))


def frames():
    return random_play()[0][::150].copy()


def tried(module):
    return [try_tokenizer(tokenizer) for tokenizer in adapted(module)]


class ChannelsLast(manual.Patches):
    def __init__(self):
        super().__init__()
        self.norm = nn.LayerNorm(8)
        self.features.append(nn.Conv2d(16, 8, 1))
        self.head = nn.Conv2d(8, 8, 2, stride=2)

    def latents(self, frames):
        hidden = self.features(frames.permute(0, 3, 1, 2) / 255).permute(0, 2, 3, 1)
        return self.head(self.norm(hidden).permute(0, 3, 1, 2))

    def cam_layers(self):
        return {16: self.norm}


class Transformer(manual.Patches):
    def __init__(self, named):
        super().__init__()
        self.layer = nn.TransformerEncoderLayer(16, 2, 16, batch_first=True)
        self.grid, self.named = nn.Identity(), named

    def latents(self, frames):
        hidden = self.layer(self.features(frames.permute(0, 3, 1, 2) / 255).flatten(2).mT)
        return self.head(self.grid(hidden.mT.unflatten(2, (16, 16))))

    def cam_layers(self):
        return {16: getattr(self, self.named)}


class NoGradient(manual.Patches):
    def render(self, codes):
        return self.decoder(codes).detach()


class Moving(manual.Patches):
    def encode(self, frames):
        self.codebook.data += 0.01
        return super().encode(frames)


class Sampling(manual.Patches):
    def encode(self, frames):
        return torch.randint(100, (len(frames), 64))


class Product(manual.Patches):
    def __init__(self):
        super().__init__()
        self.codebook = nn.Parameter(0.1 * torch.randn(2, 30, 4))

    def encode(self, frames):
        halves = zip(self.latents(frames).flatten(2).mT.chunk(2, -1), self.codebook, strict=True)
        return torch.stack([torch.cdist(half, book).argmin(-1) for half, book in halves], -1)


@pytest.mark.parametrize(
    ("module", "message"),
    [
        (ChannelsLast, r"cam_layers\(\)\[16\] gave \[\(3, 16, 16, 8\)\].*nn.Identity"),
        (lambda: Transformer("layer"), r"cam_layers\(\)\[16\] gave \[\(3, 256, 16\)\]"),
        (NoGradient, "render failed.*no_grad or detach"),
        (Moving, "codebook changes in eval mode"),
        (Sampling, "encode is random in eval mode"),
        (dict, "must be a torch.nn.Module"),
    ],
)
def test_what_would_mislead_or_crash_later_is_refused(module, message):
    with pytest.raises(UserError, match=message):
        tried(module())


@pytest.mark.parametrize("top", [1, 255])
def test_a_trained_model_that_draws_on_another_scale_is_refused(top):
    trained = fit_patches(random_play()[0][::20], 4, 64)
    assert tried(trained) == [(64, (16, 16))]
    render = trained.render
    trained.render = lambda codes: top * (render(codes) + 1) / 2
    with pytest.raises(UserError, match=rf"seems to draw on \[0, {top}\]"):
        tried(trained)


def test_a_transformer_works_as_the_refusal_advises():
    assert tried(Transformer("grid")) == [(100, (8, 8))]


def test_a_model_in_training_mode_and_half_precision_is_studied_as_in_eval_and_left_as_it_was():
    module = manual.Patches()
    module.features.insert(1, nn.BatchNorm2d(16))
    module.features[1].running_var.fill_(0.2)
    before = {name: tensor.clone() for name, tensor in module.half().state_dict().items()}
    (tokenizer,) = adapted(module)
    try_tokenizer(tokenizer)
    assert module.training
    torch.testing.assert_close(module.state_dict(), before, rtol=0, atol=0)
    assert np.array_equal(encode(tokenizer, frames()), encode(module.float().eval(), frames()))


@pytest.mark.parametrize(("module", "join"), [(manual.Residual, torch.add), (Product, None)])
def test_each_of_several_codebooks_has_its_own_tokens_and_the_whole_reconstruction(module, join):
    module, pixels = module(), frames()
    tokens = module.encode(torch.from_numpy(pixels))
    codes = [book[tokens[..., q]] for q, book in enumerate(module.codebook)]
    whole = (join(*codes) if join else torch.cat(codes, -1)).mT.unflatten(2, (8, 8))
    for q, tokenizer in enumerate(adapted(module)):
        own = encode(tokenizer, pixels)
        assert np.array_equal(own, tokens[..., q])
        drawn = rendered(tokenizer, own, try_tokenizer(tokenizer), pixels)
        torch.testing.assert_close(drawn, module.render(whole).detach())
    assert q == 1


def test_fsq_gets_its_codebook_and_the_last_of_65536_codes_keeps_its_number():
    (tokenizer,) = adapted(manual.Fsq())
    assert tokenizer.codebook[5].tolist() == [1, 0, -1, -1, -1, -1, -1, -1]
    tokenizer.codebook = torch.zeros(65_536, 8)
    tokenizer.encode = lambda frames: torch.full((len(frames), 64), 65_535)
    assert try_tokenizer(tokenizer).codes == 65_536
    assert encode(tokenizer, frames()).min() == 65_535


def test_the_manuals_audit(monkeypatch):
    monkeypatch.setitem(sys.modules, "patches", manual)
    exec(AUDIT.replace("episodes=40", "episodes=4"), names := {})
    table = names["table"]
    assert " ".join(table.columns[:5]) == "model tokens codes_used psnr own_code_share"
    assert table[["model", "tokens"]].to_numpy().tolist() == [["vq", 64], ["fsq", 64]]


def test_an_audit_with_crops_and_controls():
    torch.manual_seed(0)
    mine = manual.Patches()
    table = audit({"mine": mine}, 4, ["scrambled"], crops=32).set_index("model")
    assert table["zero_share"].tolist()[1] == 0 < table["zero_share"].tolist()[0]
    assert table[["median_excess", "top_rate", "coverage"]].notna().all(axis=None)
    assert table.loc["scrambled", "psnr_difference_low"] > 0
    with pytest.raises(UserError, match=r"not \['small'\]"):
        audit({"mine": mine}, beside=["small"])
