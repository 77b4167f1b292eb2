"""Reading the tile map from tokens: each tile from the one token whose cell holds it."""

import numpy as np

from rlclaims.codes.protocol import Shape
from rlclaims.envs.screen import TILES, covering_tokens
from rlclaims.stats import held_out, ratio

CLASSES = len(TILES)


def confusion(
    tokens: np.ndarray, tiles: np.ndarray, episode: np.ndarray, episodes: int, shape: Shape
) -> np.ndarray:
    """(episodes, true, predicted) on the held-out half, from counts on the other half.

    A tile's class is the commonest for that tile under that code. The code's classes anywhere,
    then the tile's under any code, break ties and cover what was never seen.
    """
    code = tokens[:, covering_tokens(shape.grid)[0]].astype(np.int64)  # (frames, 63)
    truth, held = tiles.reshape(code.shape), held_out(episode)
    cell = np.arange(code.shape[1]) * shape.codes + code
    counts = np.bincount(
        (cell * CLASSES + truth)[~held].ravel(), minlength=code.shape[1] * shape.codes * CLASSES
    ).reshape(-1, shape.codes, CLASSES)
    by_code, by_tile = (counts.sum(axis, keepdims=True) for axis in (0, 1))
    votes = counts + by_code / by_code.sum(-1, keepdims=True).clip(1)
    votes += 0.1 * by_tile / by_tile.sum(-1, keepdims=True).clip(1)
    predicted = votes.argmax(axis=-1).ravel()[cell]
    keys = (episode[:, None].astype(np.int64) * CLASSES + truth) * CLASSES + predicted
    return np.bincount(keys[held].ravel(), minlength=episodes * CLASSES**2).reshape(
        -1, CLASSES, CLASSES
    )


def f1(confusions: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(resamples, classes); NaN for a class that the held-out frames never show."""
    total = np.tensordot(weights, confusions, 1)
    true, predicted = total.sum(axis=2), total.sum(axis=1)
    return ratio(2 * total.diagonal(axis1=1, axis2=2), (true + predicted) * (true > 0))


def macro(scores: np.ndarray) -> np.ndarray:
    """Over (..., resamples, classes). A class that a resample lacks keeps the data's own score:
    rare classes score low, so leaving them out would flatter the interval.
    """
    scores = np.where(np.isnan(scores), scores[..., :1, :], scores)
    return ratio(np.nansum(scores, axis=-1), np.isfinite(scores).sum(axis=-1))
