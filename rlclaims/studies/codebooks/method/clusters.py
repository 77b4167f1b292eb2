"""Do the most consistent codes form clusters (Figure 2b and K4)?"""

import numpy as np
import pandas as pd

from rlclaims.stats import ratio
from rlclaims.studies.codebooks.method.consistency import lengths
from rlclaims.studies.codebooks.method.crops import subsample

PAPER_FLOOR, PAPER_HEATMAPS = 500, 205_231
TSNE_POINTS = 5, 3000  # the fewest and the most


def embedding_floor(embedded: int) -> int:
    """The paper's 500 embeddings a code, scaled down with the data."""
    return int(np.clip(round(PAPER_FLOOR * embedded / PAPER_HEATMAPS), 3, PAPER_FLOOR))


def silhouettes(
    vectors: np.ndarray, label: np.ndarray, episode: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """(resamples, labels): each label's mean silhouette, by cosine distance.

    A point's mean distance to a cluster follows from the sum of the cluster's unit vectors.
    """
    units, labels, episodes = vectors / lengths(vectors)[:, None], label.max() + 1, weights.shape[1]
    own = np.eye(labels, dtype=bool)[label]
    w = weights[:, episode]  # (resamples, points)
    distance = np.empty((labels, *w.shape))
    for k in range(labels):
        sums = np.zeros((episodes, units.shape[1]), np.float32)
        np.add.at(sums, episode[own[:, k]], units[own[:, k]])
        itself = w * own[:, k]  # a point's copies in a resample are not its neighbours
        mass = itself.sum(axis=1, keepdims=True) - itself
        distance[k] = 1 - ratio(weights @ (sums @ units.T) - itself, mass)
    inside = np.take_along_axis(distance, label[None, None], axis=0)[0]
    nearest = np.fmin.reduce(np.where(own.T[:, None], np.nan, distance), axis=0)
    values = np.nan_to_num(ratio(nearest - inside, np.maximum(nearest, inside)))
    return ratio((w * values) @ own, w @ own)


def tsne(vectors: np.ndarray, seed: int) -> np.ndarray:
    from sklearn.manifold import TSNE

    perplexity = min(30, (len(vectors) - 1) / 3)
    return TSNE(
        perplexity=perplexity, metric="cosine", init="random", random_state=seed
    ).fit_transform(vectors)


def tsne_table(code: np.ndarray, vectors: np.ndarray, top: pd.Series, seed: int) -> pd.DataFrame:
    """Figure 2b: a point for each crop of the `top` codes, from each crop's code and embedding."""
    (fewest, most), shown = TSNE_POINTS, np.flatnonzero(np.isin(code, top))
    shown = shown[subsample(len(shown), most, np.random.default_rng(seed))]
    points = tsne(vectors[shown], seed) if len(shown) >= fewest else np.zeros((0, 2))
    return pd.DataFrame({"code": code[shown][: len(points)], "x": points[:, 0], "y": points[:, 1]})
