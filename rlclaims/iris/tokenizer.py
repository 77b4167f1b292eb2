"""The tokenizer: a frame to a grid of codes, and back."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rlclaims.envs.screen import PLAYER, UNIT
from rlclaims.iris import quantizer
from rlclaims.iris.autoencoder import Decoder, Encoder
from rlclaims.iris.params import TokenizerLoss, TokenizerParams
from rlclaims.iris.tile_autoencoder import TileDecoder, TileEncoder


def _check_frames(frames: Tensor) -> None:
    if frames.dtype != torch.uint8 or frames.shape[1:] != (64, 64, 3):
        raise ValueError(
            f"frames must be a uint8 tensor (N, 64, 64, 3), not {frames.dtype} "
            f"{tuple(frames.shape)}"
        )


def to_images(frames: Tensor) -> Tensor:
    """uint8 (N, 64, 64, 3) -> float (N, 3, 64, 64) in [-1, 1], channels last in memory."""
    _check_frames(frames)
    return frames.permute(0, 3, 1, 2).float().div_(127.5).sub_(1)


def to_frames(images: Tensor) -> Tensor:
    return ((images.float().clamp(-1, 1) + 1) * 127.5).round().byte().permute(0, 2, 3, 1)


class TokenizerOutput(NamedTuple):
    """The tokenizer's output, with what its losses need."""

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
        self.encoder = (TileEncoder if params.stem == UNIT else Encoder)(params)
        self.decoder = (TileDecoder if params.stem == UNIT else Decoder)(params)
        codes = torch.empty(params.codes, params.code_dim).uniform_(-1, 1) / params.codes
        self.codebook = nn.Parameter(codes)
        self.to(memory_format=torch.channels_last)

    def latents(self, frames: Tensor) -> Tensor:
        return self.encoder(to_images(frames))

    @property
    def at_once(self) -> int:
        """Frames a pass: on a CPU, few enough that a layer's million numbers stay in its cache."""
        numbers = self.params.resolutions[0] ** 2 * self.params.channels[0]
        return max(2**20 // numbers, 1) if self.codebook.is_cpu else 1024

    def _in_passes(self, function: Callable[[Tensor], Tensor], batch: Tensor) -> Tensor:
        first, *rest = map(function, batch.split(self.at_once))
        return torch.cat([first, *rest]) if rest else first

    @torch.no_grad()
    def encode(self, frames: Tensor) -> Tensor:
        _check_frames(frames)
        return self._in_passes(lambda some: self.quantize(self.latents(some)), frames)

    def quantize(self, latents: Tensor) -> Tensor:
        return quantizer.nearest(latents, self.codebook)

    def render(self, latents: Tensor) -> Tensor:
        return self.decoder(latents)

    @torch.no_grad()
    def decode(self, tokens: Tensor) -> Tensor:
        codes = quantizer.lookup(tokens, self.codebook, self.params.side)
        return self._in_passes(self.render, codes)

    def view(self, tokens: Tensor) -> Tensor:
        """What the policy sees of a frame: its clamped reconstruction."""
        return self.decode(tokens).clamp_(-1, 1)

    def cam_layers(self) -> dict[int, nn.Module]:
        return dict(zip(self.params.resolutions, self.encoder.levels, strict=True))

    def forward(self, frames: Tensor) -> TokenizerOutput:
        latents = self._in_passes(self.latents, frames).float()
        tokens = self.quantize(latents)
        codes = quantizer.lookup(tokens, self.codebook, self.params.side)
        quantized = latents + (codes - latents).detach()
        reconstructions = self._in_passes(self.render, quantized).float()
        return TokenizerOutput(
            to_images(frames), latents, tokens, codes, quantized, reconstructions
        )


def focused_error(images: Tensor, targets: Tensor, focus: float) -> Tensor:
    """Mean squared error. The player's neighbours count 1 + focus times, and it 1 + 2·focus."""
    if not focus:
        return F.mse_loss(images, targets)
    weights = torch.ones(images.shape[2:], device=images.device)
    for reach in (0, 1):
        weights[*(slice((at - reach) * UNIT, (at + reach + 1) * UNIT) for at in PLAYER)] += focus
    errors = F.mse_loss(images, targets, reduction="none").permute(0, 2, 3, 1).mean(0)
    return (errors * weights[..., None]).mean() / weights.mean()


def tokenizer_losses(
    output: TokenizerOutput,
    weights: TokenizerLoss,
    lpips: Callable[[Tensor, Tensor], Tensor] | None = None,
) -> dict[str, Tensor]:
    """The weighted terms, to be summed."""
    losses = {
        "vq": F.mse_loss(output.codes, output.latents.detach())
        + weights.commitment * F.mse_loss(output.latents, output.codes.detach())
    }
    squared = partial(focused_error, focus=weights.focus)
    terms: dict[str, Any] = {"absolute": F.l1_loss, "squared": squared, "perceptual": lpips}
    for name, term in terms.items():
        if weight := getattr(weights, name):
            assert term is not None, "the perceptual loss needs LPIPS"
            losses[name] = weight * term(output.reconstructions, output.images)
    return losses
