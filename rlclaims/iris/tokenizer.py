"""The tokenizer: a frame to a grid of codes, and back."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rlclaims.iris import quantizer
from rlclaims.iris.autoencoder import Decoder, Encoder
from rlclaims.iris.params import TokenizerLoss, TokenizerParams


def to_images(frames: Tensor) -> Tensor:
    """uint8 (N, 64, 64, 3) -> float (N, 3, 64, 64) in [-1, 1], channels last in memory."""
    if frames.dtype != torch.uint8 or frames.shape[1:] != (64, 64, 3):
        raise ValueError(
            f"frames must be a uint8 tensor (N, 64, 64, 3), not {frames.dtype} "
            f"{tuple(frames.shape)}"
        )
    return frames.permute(0, 3, 1, 2) / 127.5 - 1


def to_frames(images: Tensor) -> Tensor:
    return ((images.float().clamp(-1, 1) + 1) * 127.5).round().byte().permute(0, 2, 3, 1)


class Pass(NamedTuple):
    """One trip through the tokenizer, with what its losses need."""

    images: Tensor
    latents: Tensor
    tokens: Tensor
    codes: Tensor
    quantized: Tensor  # the codes' values with the latents' gradients
    reconstructions: Tensor


class Tokenizer(nn.Module):
    def __init__(self, params: TokenizerParams) -> None:
        super().__init__()
        self.params = params
        self.encoder, self.decoder = Encoder(params), Decoder(params)
        codes = torch.empty(params.codes, params.code_dim).uniform_(-1, 1) / params.codes
        self.codebook = nn.Parameter(codes)
        self.to(memory_format=torch.channels_last)

    def latents(self, frames: Tensor) -> Tensor:
        return self.encoder(to_images(frames))

    def encode(self, frames: Tensor) -> Tensor:
        with torch.no_grad():
            return self.quantize(self.latents(frames))

    def quantize(self, latents: Tensor) -> Tensor:
        return quantizer.nearest(latents, self.codebook)

    def render(self, latents: Tensor) -> Tensor:
        return self.decoder(latents)

    def decode(self, tokens: Tensor) -> Tensor:
        with torch.no_grad():
            return self.render(quantizer.lookup(tokens, self.codebook, self.params.side))

    def cam_layers(self) -> dict[int, nn.Module]:
        return dict(zip(self.params.resolutions, self.encoder.levels, strict=True))

    def forward(self, frames: Tensor) -> Pass:
        latents = self.latents(frames).float()
        tokens = self.quantize(latents)
        codes = quantizer.lookup(tokens, self.codebook, self.params.side)
        quantized = latents + (codes - latents).detach()
        reconstructions = self.render(quantized).float()
        return Pass(to_images(frames), latents, tokens, codes, quantized, reconstructions)


def tokenizer_losses(
    trip: Pass, weights: TokenizerLoss, lpips: Callable[[Tensor, Tensor], Tensor] | None = None
) -> dict[str, Tensor]:
    """The weighted terms, to be summed."""
    losses = {
        "vq": F.mse_loss(trip.codes, trip.latents.detach())
        + weights.commitment * F.mse_loss(trip.latents, trip.codes.detach())
    }
    terms = {"absolute": F.l1_loss, "squared": F.mse_loss, "perceptual": lpips}
    for name, term in terms.items():
        if weight := getattr(weights, name):
            assert term is not None, "the perceptual loss needs LPIPS"
            losses[name] = weight * term(trip.reconstructions, trip.images)
    return losses
