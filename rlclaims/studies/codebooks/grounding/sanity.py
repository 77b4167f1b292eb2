"""Sanity checks of the heatmaps (Adebayo et al., arXiv 1810.03292), and the untrained baseline."""

import copy
from contextlib import ExitStack
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rlclaims.codes.cam import gradcam
from rlclaims.codes.params import GradCam
from rlclaims.codes.protocol import CodeTokenizer, Shape
from rlclaims.studies.codebooks.method.regions import standardized


def _encoder_layers(tokenizer: Any, frames: Tensor) -> list[Any]:
    """The modules with weights that `latents` calls, in order."""
    called: dict[nn.Module, None] = {}
    with ExitStack() as hooks, torch.no_grad():
        for module in tokenizer.modules():
            if hasattr(module, "reset_parameters"):
                hooks.enter_context(
                    module.register_forward_hook(lambda m, *_: called.setdefault(m))
                )
        tokenizer.latents(frames[:1])
    return list(called)


def untrained(tokenizer: CodeTokenizer, frames: np.ndarray, seed: int) -> CodeTokenizer:
    """A copy with a fresh encoder. Its codes are random latents, so that it uses its codebook."""
    torch.manual_seed(seed)
    fresh, pixels = copy.deepcopy(tokenizer), torch.from_numpy(frames)
    for layer in _encoder_layers(fresh, pixels):
        layer.reset_parameters()
    with torch.no_grad():
        latents = torch.cat([fresh.latents(chunk) for chunk in pixels.split(32)])
        vectors = latents.permute(0, 2, 3, 1).flatten(0, 2)
        fresh.codebook.copy_(vectors[torch.randint(len(vectors), (len(fresh.codebook),))])
    return fresh


def check_maps(
    tokenizer: CodeTokenizer,
    frames: np.ndarray,
    tokens: np.ndarray,
    shape: Shape,
    cam: GradCam,
    seed: int,
) -> dict[str, np.ndarray]:
    """For each check, a value for each map (frames, positions); NaN where the map is all zero.

    All but the last are correlations with the true map: for another code, and for the same code as
    ever more of the encoder is randomized from the top down.
    """
    torch.manual_seed(seed)
    pixels, codes = torch.from_numpy(frames), torch.from_numpy(tokens).long()

    def maps(model: CodeTokenizer, chosen: Tensor) -> np.ndarray:
        return gradcam(model, pixels, cam.target, cam.layer, chosen).numpy()

    true = maps(tokenizer, codes)
    changed = {
        "another code": maps(
            tokenizer, (codes + torch.randint_like(codes, 1, max(shape.codes, 2))) % shape.codes
        )
    }
    damaged = copy.deepcopy(tokenizer)
    layers, done = _encoder_layers(damaged, pixels)[::-1], 0
    for count in sorted(
        {int(np.ceil(len(layers) * share)) for share in (0.01, 0.25, 0.5, 0.75, 1)} - {0}
    ):
        for layer in layers[done:count]:
            layer.reset_parameters()
        changed[f"top {count} of {len(layers)} layers random"], done = maps(damaged, codes), count
    checks = {
        name: (standardized(true) * standardized(other)).sum(-1) for name, other in changed.items()
    }
    peak = np.unravel_index(true.reshape(*tokens.shape, -1).argmax(axis=-1), true.shape[2:])
    y, x = (
        ((at + 0.5) * cells / size).astype(int)
        for at, cells, size in zip(peak, shape.grid, true.shape[2:], strict=True)
    )
    checks["peak in own cell"] = y * shape.grid[1] + x == np.arange(tokens.shape[1])
    return {
        name: np.where(true.any(axis=(2, 3)), values, np.nan) for name, values in checks.items()
    }
