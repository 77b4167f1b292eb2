"""What the study asks of a tokenizer. IRIS's, the controls and a user's own all follow this."""

from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from rlclaims.errors import UserError
from rlclaims.iris.quantizer import lookup

CHUNK = 32  # frames a forward pass
MOST_CODES, MOST_POSITIONS = 65_536, 256


class CodeTokenizer(Protocol):
    """A `torch.nn.Module` with these members. Frames are uint8 tensors (N, 64, 64, 3)."""

    @property
    def codebook(self) -> Tensor:
        """(K, D)."""

    def latents(self, frames: Tensor) -> Tensor:
        """(N, D, h, w) before quantization, differentiable."""

    def encode(self, frames: Tensor) -> Tensor:
        """(N, h·w) code numbers, in row-major order."""

    def render(self, latents: Tensor) -> Tensor:
        """(N, D, h, w) codes -> (N, 3, 64, 64) on the [-1, 1] scale, differentiable."""

    def cam_layers(self) -> dict[int, nn.Module]:
        """By resolution, the modules whose (N, C, H, W) output Grad-CAM may use."""


class Shape(NamedTuple):
    codes: int
    grid: tuple[int, int]


def check_tokenizer(tokenizer: CodeTokenizer) -> Shape:
    """Try each member on two frames, and name the first that breaks the protocol."""
    members = ("codebook", "latents", "encode", "render", "cam_layers")
    if not isinstance(tokenizer, nn.Module):
        raise UserError(f"a tokenizer must be a torch.nn.Module, not {type(tokenizer).__name__}")
    if missing := [name for name in members if not hasattr(tokenizer, name)]:
        raise UserError(f"the tokenizer lacks {', '.join(missing)}; see docs/own-model.md")

    def expect(what: str, tensor: Tensor, *shape: int | None) -> None:
        found = tuple(getattr(tensor, "shape", ()))
        if len(found) != len(shape) or any(
            n not in (m, None) for n, m in zip(shape, found, strict=True)
        ):
            wanted = ", ".join("any" if n is None else str(n) for n in shape)
            raise UserError(f"the tokenizer's {what} has shape {found}; expected ({wanted})")

    expect("codebook", tokenizer.codebook, None, None)
    codes, depth = tokenizer.codebook.shape
    pixels = np.random.default_rng(0).integers(256, size=(2, 64, 64, 3), dtype=np.uint8)
    frames = torch.from_numpy(pixels).to(tokenizer.codebook.device)
    with torch.no_grad():
        latents, tokens = tokenizer.latents(frames), tokenizer.encode(frames)
        expect("latents(frames)", latents, 2, depth, None, None)
        rows, columns = latents.shape[2:]
        expect("encode(frames)", tokens, 2, rows * columns)
        expect("render(latents)", tokenizer.render(latents), 2, 3, 64, 64)
    if tokens.is_floating_point() or tokens.min() < 0 or tokens.max() >= codes:
        raise UserError(f"the tokenizer's encode(frames) must give integers from 0 to {codes - 1}")
    if codes > MOST_CODES or rows * columns > MOST_POSITIONS:
        raise UserError(
            f"{codes} codes at {rows * columns} positions; "
            f"the limits are {MOST_CODES} and {MOST_POSITIONS}"
        )
    if not tokenizer.cam_layers():
        raise UserError("the tokenizer's cam_layers() is empty; Grad-CAM needs at least one layer")
    return Shape(codes, (rows, columns))


def stored(tokenizer: CodeTokenizer, tokens: Tensor) -> np.ndarray:
    fits = len(tokenizer.codebook) <= np.iinfo(np.int16).max
    return tokens.cpu().numpy().astype(np.int16 if fits else np.int32)


@torch.no_grad()
def encode(tokenizer: CodeTokenizer, frames: np.ndarray) -> np.ndarray:
    chunks = torch.from_numpy(frames).split(CHUNK)
    tokens = [tokenizer.encode(chunk.to(tokenizer.codebook.device)).cpu() for chunk in chunks]
    return stored(tokenizer, torch.cat(tokens))


@torch.no_grad()
def rendered(
    tokenizer: CodeTokenizer, tokens: np.ndarray, shape: Shape, frames: np.ndarray
) -> Tensor:
    """(N, 3, 64, 64), unclamped. `frames` give the codes of its other codebooks, if it has any."""
    codebook, images = tokenizer.codebook, []
    for start in range(0, len(tokens), CHUNK):
        chunk, seen = (
            torch.from_numpy(a[start : start + CHUNK]).to(codebook.device) for a in (tokens, frames)
        )
        codes = lookup(chunk, codebook, shape.grid[0])
        if other_codes := getattr(tokenizer, "other_codes", None):
            codes = codes + other_codes(seen).mT.unflatten(2, shape.grid)
        images.append(tokenizer.render(codes).float().cpu())
    return torch.cat(images)


def decode(
    tokenizer: CodeTokenizer, tokens: np.ndarray, shape: Shape, frames: np.ndarray
) -> np.ndarray:
    """(N, 64, 64, 3) floats, clamped to the frames' scale of 0 to 255."""
    images = rendered(tokenizer, tokens, shape, frames)
    return ((images.clamp(-1, 1) + 1) * 127.5).permute(0, 2, 3, 1).numpy()


def squared_errors(
    tokenizer: CodeTokenizer, frames: np.ndarray, tokens: np.ndarray, shape: Shape
) -> np.ndarray:
    """Each frame's mean squared reconstruction error, on a scale of 0 to 1."""
    parts = (slice(start, start + 8 * CHUNK) for start in range(0, len(frames), 8 * CHUNK))
    errors = [
        np.square(decode(tokenizer, tokens[p], shape, frames[p]) - frames[p]).mean((1, 2, 3))
        for p in parts
    ]
    return np.concatenate(errors) / 255**2
