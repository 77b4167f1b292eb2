"""How often each code occurs (Appendix A and K5)."""

import numpy as np

from rlclaims.stats import Estimate, ratio
from rlclaims.studies.codebooks.method.intervals import extreme
from rlclaims.studies.codebooks.method.occurrences import Occurrences
from rlclaims.studies.codebooks.thresholds import TOP


def frequency(occurrences: Occurrences, weights: np.ndarray) -> dict[str, Estimate]:
    """The median is over the codes that occur at all."""
    counts = weights @ occurrences.counts(occurrences.mask)
    used = counts[:, counts[0] > 0] if counts[0].any() else counts
    shares = np.sort(ratio(used, used.sum(axis=1, keepdims=True)), axis=1)
    return {
        "top_share": extreme(shares[:, -1], 1),
        "top_ten_over_median": extreme(ratio(shares[:, -TOP:].mean(1), np.median(shares, axis=1))),
    }
