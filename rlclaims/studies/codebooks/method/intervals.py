"""Intervals for statistics that resampling biases, and how many episodes a measure rests on."""

import numpy as np
from numpy.typing import ArrayLike

from rlclaims.stats import Estimate, estimate


def extreme(replicates: ArrayLike, most: float = np.inf) -> Estimate:
    """For a count or a maximum, from 0 to `most`.

    Resampling shifts these, and the percentile interval then errs on the same side as the estimate.
    So this one spans that interval and its mirror image about the estimate.
    """
    value, low, high = estimate(replicates)
    reach = max(value - low, high - value)
    return Estimate(value, max(value - reach, 0), min(value + reach, most))


def exact(number: float) -> Estimate:
    return Estimate(number, number, number)


def support(episode: ArrayLike) -> Estimate:
    """The number of distinct episodes, to stand among the estimates."""
    return exact(len(np.unique(episode)))
