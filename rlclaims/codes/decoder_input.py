"""Grad-CAM at the layer that the paper names: the masked grid of codes that enters the decoder.

That grid holds one code at one position and is zero elsewhere, so a map is zero outside the code's
own cell. Its value there is the code's dot product with the gradient's mean over the cells. The
decoder sees nothing else of the frame, so each (code, position) needs one pass, however often it
occurs.
"""

import warnings
from collections.abc import Iterator
from itertools import count

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from rlclaims.codes.params import InputTarget
from rlclaims.codes.protocol import CodeTokenizer
from rlclaims.iris.tokenizer import to_images

FRAMES_AT_ONCE = 256  # against one decoded picture


def decoder_input_maps(
    tokenizer: CodeTokenizer,
    frames: Tensor,
    tokens: Tensor,
    grid: tuple[int, int],
    target: InputTarget,
    at_once: int,
) -> Tensor:
    """(N, positions, *grid). Only the two error targets read `frames`."""
    codebook, positions = tokenizer.codebook.detach(), tokens.shape[1]
    tokens = tokens.to(codebook.device).long()
    if target in ("sum", "dot"):  # of the masked grid itself: its sum, or half its squared length
        each = codebook.sum(1) if target == "sum" else codebook.square().sum(1) / positions
        values = each[tokens]
    else:
        keys = tokens * positions + torch.arange(positions, device=tokens.device)
        pairs, which = keys.unique(return_inverse=True)
        batches = _masked_grids(codebook, pairs, grid, at_once)
        if target == "decoder":
            found = [_pixel_sums(tokenizer, *batch) for batch in batches]
            values = torch.cat([codebook.new_empty(0), *found])[which]
        else:
            values = _errors(tokenizer, batches, frames, which, squared=target == "squared_error")
    return values.relu().diag_embed().unflatten(2, grid)


def _masked_grids(
    codebook: Tensor, pairs: Tensor, grid: tuple[int, int], at_once: int
) -> Iterator[tuple[Tensor, Tensor]]:
    """Batches of codes (B, D, 1, 1), and of grids (B, D, h, w) that hold each at its position."""
    positions = grid[0] * grid[1]
    masks = torch.eye(positions, device=codebook.device).view(-1, 1, *grid)
    for start in range(0, len(pairs), at_once):
        some = pairs[start : start + at_once]
        codes = codebook[some // positions, :, None, None]
        yield codes, (codes * masks[some % positions]).to(memory_format=torch.channels_last)


@torch.enable_grad()
def _pixel_sums(tokenizer: CodeTokenizer, codes: Tensor, masked: Tensor) -> Tensor:
    (gradient,) = torch.autograd.grad(tokenizer.render(masked.requires_grad_()).sum(), masked)
    return (gradient * codes).sum(1).mean((1, 2))


@torch.no_grad()
def _errors(
    tokenizer: CodeTokenizer,
    batches: Iterator[tuple[Tensor, Tensor]],
    frames: Tensor,
    which: Tensor,
    squared: bool,
) -> Tensor:
    """An error's gradient depends on the frame, but only through the pixels. So one forward-mode
    pass finds how the picture moves as the code is added to every cell, and each frame then takes
    a dot product with that.
    """
    values, pair = torch.zeros(which.shape, device=which.device).flatten(), count()
    holders = which.flatten().argsort().split(which.flatten().bincount().tolist())
    for codes, masked in batches:
        direction = codes.expand_as(masked) / which.shape[1]
        # Fused attention has no forward mode, and PyTorch's own warns of its use of TorchScript.
        quiet = warnings.catch_warnings(action="ignore", category=FutureWarning)
        with sdpa_kernel(SDPBackend.MATH), quiet:
            pictures, changes, *_ = torch.func.jvp(tokenizer.render, (masked,), (direction,))
        for picture, change in zip(pictures, changes, strict=True):
            for some in holders[next(pair)].split(FRAMES_AT_ONCE):
                rows = (some // which.shape[1]).to(frames.device)
                error = picture - to_images(frames[rows].to(picture.device))
                values[some] = ((2 * error if squared else error.sign()) * change).mean((1, 2, 3))
    return values.view_as(which)
