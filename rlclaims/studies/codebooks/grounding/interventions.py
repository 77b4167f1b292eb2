"""Swap one token and decode; edit one tile and encode."""

from typing import NamedTuple

import numpy as np

from rlclaims.codes.protocol import CodeTokenizer, Shape, decode, encode
from rlclaims.envs.screen import COLUMNS, ROWS, UNIT, covering_tokens
from rlclaims.studies.codebooks.frames import FramesAt

VISIBLE = 16  # a tile has changed if its pixels moved this far on average, out of 255


def by_tile(images: np.ndarray) -> np.ndarray:
    """A view (N, 9, 9, 7, 7, 3) of frames: tile rows, then the inventory's two."""
    side = COLUMNS * UNIT
    return images[:, :side, :side].reshape(-1, COLUMNS, UNIT, COLUMNS, UNIT, 3).swapaxes(2, 3)


class Swaps(NamedTuple):
    frame: np.ndarray
    position: np.ndarray
    change: np.ndarray  # (N, 9, 9): mean absolute change of each tile's pixels
    own: np.ndarray  # (N, 9, 9): the tile is in the swapped token's cell


def swap_tokens(
    tokenizer: CodeTokenizer,
    tokens: np.ndarray,
    shape: Shape,
    frames_at: FramesAt,
    per_code: int,
    rng: np.random.Generator,
) -> Swaps:
    """Replace a few occurrences of each code by the token at that position in a random frame."""
    shuffled = np.lexsort((rng.random(tokens.size), tokens.ravel()))
    code = tokens.ravel()[shuffled]
    frame, position = np.divmod(
        shuffled[np.arange(len(code)) - np.searchsorted(code, code) < per_code], tokens.shape[1]
    )
    swapped, index = tokens[frame], np.arange(len(frame))
    new = tokens[rng.integers(len(tokens), size=len(frame)), position]
    swapped[index, position] = np.where(
        new == swapped[index, position], (new + 1) % shape.codes, new
    )
    changes = []
    for part in np.array_split(index, 1 + len(index) // 512):
        seen, both = frames_at(frame[part]), (tokens[frame[part]], swapped[part])
        before, after = (decode(tokenizer, each, shape, seen) for each in both)
        changes.append(by_tile(np.abs(after - before)).mean(axis=(3, 4, 5)))
    covering = np.pad(np.concatenate(covering_tokens(shape.grid)), (0, 2), mode="edge")
    own = covering.reshape(COLUMNS, COLUMNS) == position[:, None, None]
    return Swaps(frame, position, np.concatenate(changes), own)


def edit_tiles(
    tokenizer: CodeTokenizer,
    frames: np.ndarray,
    tiles: np.ndarray,
    shape: Shape,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Redraw one tile of each frame as another class in view, so that the light is the frame's own.

    Returns which tokens changed (N, positions), and the position whose cell holds the tile.
    """
    flat, index, player = tiles.reshape(len(tiles), -1), np.arange(len(tiles)), ROWS * COLUMNS // 2
    others = np.delete(np.arange(flat.shape[1]), player)
    target = rng.choice(others, len(frames))
    differs = flat[:, others] != flat[index, target, None]
    source = others[(rng.random(differs.shape) * differs).argmax(axis=1)]
    edited = frames.copy()
    by_tile(edited)[index, *np.divmod(target, COLUMNS)] = by_tile(frames)[
        index, *np.divmod(source, COLUMNS)
    ]
    changed = (encode(tokenizer, edited) != encode(tokenizer, frames)).astype(float)
    changed[~differs.any(axis=1)] = np.nan  # nothing else in view to paint with
    return changed, covering_tokens(shape.grid)[0][target]


def swap_shares(swaps: Swaps) -> dict[str, np.ndarray]:
    visible = swaps.change > VISIBLE
    return {
        "token swap: tiles changed in its cell": np.where(swaps.own, visible, np.nan),
        "token swap: tiles changed elsewhere": np.where(swaps.own, np.nan, visible),
    }


def edit_shares(changed: np.ndarray, position: np.ndarray) -> dict[str, np.ndarray]:
    own = np.arange(changed.shape[1]) == position[:, None]
    return {
        "tile edit: its own token changed": np.where(own, changed, np.nan),
        "tile edit: other tokens changed": np.where(own, np.nan, changed),
    }


def swap_maps(swaps: Swaps, tokens: np.ndarray, codes: int) -> np.ndarray:
    """(codes, 9, 9): the mean change of each tile when the code is swapped out, of 255."""
    code, total = tokens[swaps.frame, swaps.position], np.zeros((codes, *swaps.change.shape[1:]))
    np.add.at(total, code, swaps.change)
    return (
        (total / np.bincount(code, minlength=codes).clip(1)[:, None, None]).round().astype(np.uint8)
    )
