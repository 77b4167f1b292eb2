"""Do a code's heatmaps fall on the same regions (K2)?"""

from collections.abc import Callable

import numpy as np

from rlclaims.stats import ratio
from rlclaims.studies.codebooks.method.occurrences import Occurrences

MapsAt = Callable[[np.ndarray, np.ndarray], np.ndarray]  # frames, positions -> (N, H, W)


def standardized(maps: np.ndarray) -> np.ndarray:
    """Flat vectors whose dot products are correlations. A constant map becomes zero."""
    flat = maps.reshape(*maps.shape[:-2], maps.shape[-2] * maps.shape[-1]).astype(np.float32)
    flat -= flat.mean(axis=-1, keepdims=True)
    return flat / np.linalg.norm(flat, axis=-1, keepdims=True).clip(1e-12)


def map_correlations(
    occurrences: Occurrences,
    maps_at: MapsAt,
    size: int,
    weights: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Mean correlation within each code (resamples, codes), and between codes (resamples,).

    Each code gives `size` maps, or none if it has fewer. Within a code only pairs from different
    episodes count, because the frames of one episode are near copies.
    """
    within = np.full((len(weights), occurrences.codes), np.nan)
    frames, positions = occurrences.nonzero.nonzero()
    code = occurrences.tokens[frames, positions]
    counts = np.bincount(code, minlength=occurrences.codes)
    codes = np.flatnonzero(counts >= size)
    if not len(codes):
        return within, np.full(len(weights), np.nan)
    shuffled = np.lexsort((rng.random(len(code)), code))
    picks = shuffled[(np.cumsum(counts) - counts)[codes, None] + np.arange(size)]
    vectors = standardized(maps_at(frames[picks.ravel()], positions[picks.ravel()]))
    total, own, mass = np.zeros((len(weights), vectors.shape[1])), 0.0, []
    for k, maps, episode in zip(
        codes, vectors.reshape(*picks.shape, -1), occurrences.episode[frames[picks]], strict=True
    ):
        w, apart = weights[:, episode], episode[:, None] != episode
        within[:, k] = ratio((w @ (maps @ maps.T * apart) * w).sum(1), (w @ apart * w).sum(1))
        summed = w @ maps
        total, own = total + summed, own + np.square(summed).sum(axis=1)
        mass.append(w.sum(axis=1))
    pairs = np.square(np.sum(mass, axis=0)) - np.square(mass).sum(axis=0)
    return within, ratio(np.square(total).sum(axis=1) - own, pairs)
