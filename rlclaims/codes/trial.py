"""Trying everything that the study will ask of a tokenizer, before any time is spent on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rlclaims.codes.cam import gradcam
from rlclaims.codes.params import INPUT
from rlclaims.codes.protocol import CodeTokenizer, Shape, check_tokenizer, encode, rendered
from rlclaims.envs.crafter import Crafter
from rlclaims.errors import UserError
from rlclaims.iris.tokenizer import to_images

WORLDS = 3
OTHER_SCALES = {"[0, 1]": 1, "[0, 255]": 255}  # by their top
LIKENESS = 0.06  # a mean squared error on [-1, 1], 18 dB, under which a picture is of the frame


@contextmanager
def _trying(member: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # the user's code may raise anything
        cause = str(error).strip().partition("\n")[0][:200]
        raise UserError(
            f"the tokenizer's {member} failed ({type(error).__name__}: {cause}). {remedy}"
        ) from error


def _check_layers(tokenizer: CodeTokenizer, frames: Tensor) -> None:
    for side, layer in tokenizer.cam_layers().items():
        seen: list[Any] = []
        hook = layer.register_forward_hook(lambda _, __, out, seen=seen: seen.append(out))
        with hook, torch.no_grad():
            tokenizer.latents(frames)
        found = [tuple(out.shape) if torch.is_tensor(out) else type(out).__name__ for out in seen]
        if len(found) != 1 or (found[0][0], *found[0][2:]) != (len(frames), side, side):
            raise UserError(
                f"the tokenizer's cam_layers()[{side}] gave {found} in one call of latents, and "
                f"must give one tensor (N, C, {side}, {side}). For a transformer or a "
                "channels-last layer, rearrange its output so, pass that through an nn.Identity, "
                "and name the Identity."
            )
        with _trying(f"cam_layers()[{side}]", "latents must be differentiable in its output."):
            gradcam(tokenizer, frames, "dot", side)


def _check_scale(images: Tensor, frames: Tensor) -> None:
    def error(guess: Tensor) -> float:
        return float((guess - to_images(frames)).square().mean())

    for scale, top in OTHER_SCALES.items():
        if error(2 * images / top - 1) < min(LIKENESS, error(images) / 2):
            raise UserError(
                f"the tokenizer's render seems to draw on {scale}, and must draw on [-1, 1]. "
                f"Return 2 * images{f' / {top}' * (top > 1)} - 1."
            )


def try_tokenizer(tokenizer: Any) -> Shape:
    """On a few real frames. It either works in every stage, or is refused by its member."""
    game = Crafter()
    pixels = np.stack([game.reset(seed=seed)[0] for seed in range(WORLDS)])
    frames = torch.from_numpy(pixels)
    with _trying("first pass", "Frames are uint8 tensors (N, 64, 64, 3), and weights are fp32."):
        before = {name: tensor.clone() for name, tensor in tokenizer.state_dict().items()}
        shape, tokens = check_tokenizer(tokenizer), encode(tokenizer, pixels)
        again = encode(tokenizer, pixels)
        images = rendered(tokenizer, tokens, shape, pixels)
    for name, tensor in tokenizer.state_dict().items():
        if not tensor.isfinite().all():
            raise UserError(f"the tokenizer's {name} holds NaN or infinity")
        if not torch.equal(tensor, before[name]):
            raise UserError(
                f"the tokenizer's {name} changes in eval mode. Update it only in training."
            )
    if not np.array_equal(tokens, again):
        raise UserError(
            "the tokenizer's encode is random in eval mode. Take the likeliest code there."
        )
    _check_scale(images, frames)
    _check_layers(tokenizer, frames)
    with _trying("render", "It must be differentiable: remove any no_grad or detach from it."):
        gradcam(tokenizer, frames[:1], "decoder", INPUT)
    return shape


def has_forward_mode(tokenizer: CodeTokenizer) -> bool:
    """Only the sweep's two error targets need it of `render`, and are left out without it."""
    try:
        gradcam(tokenizer, torch.zeros(1, 64, 64, 3, dtype=torch.uint8), "squared_error", INPUT)
    except RuntimeError:
        return False
    return True
