"""Reading the tile map from tokens: each tile from the one token whose cell holds it."""

import numpy as np
import pandas as pd

from rlclaims.codes.protocol import Shape
from rlclaims.envs.screen import TILES, covering_tokens
from rlclaims.stats import Estimate, estimate, held_out, ratio
from rlclaims.studies.codebooks.grounding.truth import Truth
from rlclaims.studies.codebooks.thresholds import PREDICTED

CLASSES = len(TILES)


def own_codes(tokens: np.ndarray, shape: Shape) -> np.ndarray:
    """(frames, 63): for each tile, the code of the cell that holds it."""
    return tokens[:, covering_tokens(shape.grid)[0]]


def confusion(
    code: np.ndarray, tiles: np.ndarray, episode: np.ndarray, episodes: int
) -> np.ndarray:
    """(episodes, true, predicted) on the held-out half, from counts on the other half.

    A tile's class is the commonest for that tile under its code. The code's classes anywhere,
    then the tile's under any code, break ties and cover what was never seen.
    """
    used, code = np.unique(code, return_inverse=True)
    truth, held = tiles.reshape(code.shape), held_out(episode)
    cell = np.arange(code.shape[1]) * len(used) + code
    counts = np.bincount(
        (cell * CLASSES + truth)[~held].ravel(), minlength=code.shape[1] * len(used) * CLASSES
    ).reshape(-1, len(used), CLASSES)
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


def read_tiles(codes: np.ndarray, truth: Truth, weights: np.ndarray) -> np.ndarray:
    """F1 (resamples, classes), from a code for each tile (frames, 63)."""
    return f1(confusion(codes, truth.tiles, truth.episode, weights.shape[1]), weights)


def tile_f1(tokens: np.ndarray, truth: Truth, shape: Shape, weights: np.ndarray) -> np.ndarray:
    return read_tiles(own_codes(tokens, shape), truth, weights)


def predicted(model: np.ndarray, position_alone: np.ndarray) -> np.ndarray:
    """The tile classes that the tokens predict, from two (resamples, classes)."""
    return model[0] - position_alone[0] > PREDICTED


def f1_table(scores: dict[str, np.ndarray]) -> pd.DataFrame:
    """From each reader's (resamples, classes)."""
    rows = [
        (reader, tile, *estimate(column))
        for reader, each in scores.items()
        for tile, column in zip(["macro", *TILES], [macro(each), *each.T], strict=True)
    ]
    return pd.DataFrame(rows, columns=["reader", "tile", *Estimate._fields]).dropna()
