"""Intervals, paired comparisons and the Crafter score, as pure functions."""

from bisect import bisect_left
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rlclaims.envs.score import crafter_score as crafter_score

DRAWS = 10_000
_RESAMPLED_AT_ONCE = 2**20  # values, to bound the memory
_MOST_SEEDS = 2**40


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
    some = ~undefined.all(axis=0)  # of a large codebook, few
    first, second, undefined = first[:, some], second[:, some], undefined[:, some]
    middle = ((~undefined).sum(axis=1, keepdims=True) + 1) / 2
    a, b = (
        np.where(undefined, 0, rankdata(np.where(undefined, np.inf, x), axis=1) - middle)
        for x in (first, second)
    )
    return ratio((a * b).sum(axis=1), np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1)))


def _sample(name: str, values: ArrayLike) -> np.ndarray:
    try:
        sample = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"`{name}` must hold numbers alone: {error}") from None
    if sample.ndim != 1 or not len(sample):
        raise ValueError(f"`{name}` must be a row of at least one number, not shape {sample.shape}")
    if not np.isfinite(sample).all():
        at = np.flatnonzero(~np.isfinite(sample))[0]
        raise ValueError(f"`{name}` holds NaN or infinity, first at position {at}")
    return sample


def _samples(ours: ArrayLike, theirs: ArrayLike, paired: bool) -> tuple[np.ndarray, np.ndarray]:
    first, second = _sample("ours", ours), _sample("theirs", theirs)
    if paired and len(first) != len(second):
        raise ValueError(
            f"`ours` has {len(first)} values and `theirs` {len(second)}, so they are not pairs. "
            "For independent runs, pass paired=False."
        )
    columns: list[Any] = [each for each in (ours, theirs) if hasattr(each, "iloc")]  # pandas's
    if paired and len(columns) == 2:
        labels, others = (list(column.index) for column in columns)
        if labels != others and set(labels) & set(others):
            raise ValueError(
                "`ours` and `theirs` share index labels, but not in the same places, and pairs go "
                "by position. Sort or align them, or pass paired=False."
            )
    return first, second


def _require_level(alpha: float) -> None:
    if not 0 < alpha < 1:
        raise ValueError(f"`alpha` must be between 0 and 1 (0.05 gives 95%), not {alpha}")


def _student(value: float, independent: list[np.ndarray], alpha: float) -> Estimate:
    """Around a value whose error is a sum of these samples' means' errors (Welch's formula)."""
    from scipy.special import stdtrit

    _require_level(alpha)
    counts, reach = np.array([len(sample) for sample in independent]), np.inf
    if counts.min() > 1:
        variances = np.array([sample.var(ddof=1) for sample in independent]) / counts
        if reach := np.sqrt(variances.sum()):
            freedom = 1 / ((variances / variances.sum()) ** 2 / (counts - 1)).sum()
            reach *= stdtrit(freedom, 1 - alpha / 2)
    return Estimate(float(value), float(value - reach), float(value + reach))


def mean(values: ArrayLike, alpha: float = 0.05) -> Estimate:
    """With Student's t interval. One value says nothing of the spread: its interval is endless."""
    sample = _sample("values", values)
    return _student(sample.mean(), [sample], alpha)


def difference(
    ours: ArrayLike, theirs: ArrayLike, alpha: float = 0.05, *, paired: bool = True
) -> Estimate:
    """Of the means, with Student's t interval for pairs, and Welch's for independent samples."""
    first, second = _samples(ours, theirs, paired)
    return (
        mean(first - second, alpha)
        if paired
        else _student(first.mean() - second.mean(), [first, second], alpha)
    )


def probability_of_improvement(
    ours: ArrayLike, theirs: ArrayLike, alpha: float = 0.05, *, paired: bool = True
) -> Estimate:
    """The chance that a run of ours beats a run of theirs, ties counting half.

    The interval is DeLong's: it comes from the share of the other side that each run beats.
    """

    def beaten(values: np.ndarray, others: np.ndarray) -> np.ndarray:
        ordered = np.sort(others)
        below = ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")
        return below / (2 * len(others))

    first, second = _samples(ours, theirs, paired)
    wins, losses = beaten(first, second), beaten(second, first)
    found = _student(wins.mean(), [wins - losses] if paired else [wins, losses], alpha)
    return Estimate(found.value, max(found.low, 0.0), min(found.high, 1.0))


def proportion(successes: int, trials: int, alpha: float = 0.05) -> Estimate:
    """The exact (Clopper-Pearson) interval, which unlike the others has width at 0 and 1."""
    from scipy.stats import binomtest

    _require_level(alpha)
    if not 0 <= successes <= trials or not trials:
        raise ValueError(f"`successes` must be from 0 to `trials`, not {successes} of {trials}")
    interval = binomtest(successes, trials).proportion_ci(1 - alpha)
    return Estimate(float(successes / trials), float(interval.low), float(interval.high))


def interquartile_mean(values: ArrayLike, axis: int = 0) -> np.ndarray:
    from scipy.stats import trim_mean

    return trim_mean(np.asarray(values, np.float64), 0.25, axis=axis)


def bootstrap(
    values: ArrayLike, statistic: Callable[..., np.ndarray] = np.mean, alpha: float = 0.05
) -> Estimate:
    """The percentile interval of any statistic that takes `axis`. Too narrow under 30 values."""
    _require_level(alpha)
    sample, random = _sample("values", values), np.random.default_rng(0)
    replicates = [statistic(sample[None], axis=1)]
    if len(sample) == 1:
        return Estimate(float(replicates[0][0]), -np.inf, np.inf)
    at_once = max(_RESAMPLED_AT_ONCE // len(sample), 1)
    for done in range(0, DRAWS, at_once):
        resamples = random.choice(sample, (min(at_once, DRAWS - done), len(sample)))
        replicates.append(statistic(resamples, axis=1))
    return estimate(np.concatenate(replicates), alpha)


def seeds_needed(gain: float, spread: float, alpha: float = 0.05, power: float = 0.8) -> float:
    """The fewest pairs at which, with the chance `power`, the t interval shows a gain this large.

    `spread` is the standard deviation of the paired differences. No gain takes infinitely many.
    """
    from scipy.special import stdtrit
    from scipy.stats import nct

    _require_level(alpha)
    if not (np.isfinite(gain) and 0 <= spread < np.inf and 0 < power < 1):
        raise ValueError(
            "`gain` must be finite, `spread` at least 0 and `power` between 0 and 1, "
            f"not {gain}, {spread} and {power}"
        )
    if not gain or not spread:
        return 2 if gain else np.inf

    def suffice(pairs: int) -> bool:
        critical = stdtrit(pairs - 1, 1 - alpha / 2)
        return bool(nct.sf(critical, pairs - 1, abs(gain) / spread * np.sqrt(pairs)) >= power)

    most = 2
    while most <= _MOST_SEEDS and not suffice(most):
        most *= 2
    return bisect_left(range(most), True, 2, key=suffice) if most <= _MOST_SEEDS else np.inf
