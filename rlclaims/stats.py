"""Intervals, paired comparisons and the Crafter score, as pure functions."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rlclaims.envs.score import crafter_score as crafter_score

DRAWS = 10_000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def held_out(episode: np.ndarray) -> np.ndarray:
    """Whatever is fitted or picked uses the even episodes, and is scored on the odd ones."""
    return episode % 2 == 1


def resampling_weights(units: int, draws: int, seed: int = 0) -> np.ndarray:
    """(1 + draws, units): how often each unit is in each resample. Row 0 is the data itself."""
    counts = np.random.default_rng(seed).multinomial(units, np.full(units, 1 / units), draws)
    return np.vstack([np.ones(units), counts])


def estimate(replicates: ArrayLike, alpha: float = 0.05) -> Estimate:
    """The percentile interval of a statistic computed on each row of `resampling_weights`.

    Resamples in which it is undefined are left out. A count or a maximum is biased under
    resampling, so the interval is widened if need be to include the data's own value.
    """
    values = np.asarray(replicates, np.float64)
    defined = values[1:][np.isfinite(values[1:])]
    if not np.isfinite(values[0]) or not len(defined):
        return Estimate(np.nan, np.nan, np.nan)
    low, high = np.quantile(defined, [alpha / 2, 1 - alpha / 2])
    return Estimate(float(values[0]), float(min(low, values[0])), float(max(high, values[0])))


def bootstrap(
    values: ArrayLike, statistic: Callable[..., np.ndarray] = np.mean, alpha: float = 0.05
) -> Estimate:
    """Of a statistic over the first axis. For a paired comparison, pass the differences."""
    values = np.asarray(values, np.float64)
    picks = np.random.default_rng(0).integers(len(values), size=(1 + DRAWS, len(values)))
    picks[0] = np.arange(len(values))
    return estimate(statistic(values[picks], axis=1), alpha)


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> np.ndarray:
    """NaN where the denominator is zero."""
    return np.divide(numerator, np.where(np.equal(denominator, 0), np.nan, denominator))


def pooled_mean(values: ArrayLike, episode: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Under each resample of episodes, the mean of values (N, ...) that are not NaN."""
    values = np.asarray(values, np.float64).reshape(len(episode), -1)
    parts = np.nansum(values, axis=1), np.isfinite(values).sum(axis=1)
    total, count = (weights @ np.bincount(episode, part, weights.shape[1]) for part in parts)
    return ratio(total, count)


def rank_correlation(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Spearman's, row by row, over the columns where both are defined."""
    from scipy.stats import rankdata

    undefined = np.isnan(first + second)
    middle = ((~undefined).sum(axis=1, keepdims=True) + 1) / 2
    a, b = (
        np.where(undefined, 0, rankdata(np.where(undefined, np.inf, x), axis=1) - middle)
        for x in (first, second)
    )
    return ratio((a * b).sum(axis=1), np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1)))


def proportion(successes: int, trials: int, alpha: float = 0.05) -> Estimate:
    """The exact (Clopper-Pearson) interval, which unlike the bootstrap has width at 0 and 1."""
    from scipy.stats import binomtest

    interval = binomtest(successes, trials).proportion_ci(1 - alpha)
    return Estimate(successes / trials, float(interval.low), float(interval.high))


def interquartile_mean(values: ArrayLike, axis: int = 0) -> np.ndarray:
    from scipy.stats import trim_mean

    return trim_mean(values, 0.25, axis=axis)


def probability_of_improvement(ours: ArrayLike, theirs: ArrayLike) -> Estimate:
    """The chance that a run of ours beats a run of theirs, ties counting half. Seeds are paired."""
    wins = (1 + np.sign(np.subtract.outer(ours, theirs))) / 2
    weights = resampling_weights(len(wins), DRAWS)
    return estimate(((weights @ wins) * weights).sum(axis=1) / wins.size)
