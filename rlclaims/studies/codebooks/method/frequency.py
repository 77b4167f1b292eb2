"""How often each code occurs (Appendix A and K5)."""

import numpy as np
import pandas as pd

from rlclaims.stats import Estimate, ratio
from rlclaims.studies.codebooks.method.intervals import extreme
from rlclaims.studies.codebooks.method.occurrences import Occurrences
from rlclaims.studies.codebooks.thresholds import TOP


def frequency(occurrences: Occurrences, weights: np.ndarray) -> dict[str, Estimate]:
    """The median is over the codes that occur at all, in the data or in that resample."""
    counts = weights @ occurrences.counts(occurrences.mask)
    shares = np.sort(ratio(counts, counts.sum(axis=1, keepdims=True)), axis=1)
    used = pd.DataFrame(shares).where(shares > 0)
    return {
        "top_share": extreme(shares[:, -1], 1),
        "top_ten_over_median": extreme(used.iloc[:, -TOP:].mean(axis=1) / used.median(axis=1)),
    }
