"""How often codes occur together (Appendix C)."""

import numpy as np
import pandas as pd
from scipy import sparse

from rlclaims.stats import ratio
from rlclaims.studies.codebooks.method.occurrences import Occurrences

PARTNERS = 3


def top_pairs(presence: sparse.csc_array, count: int | None) -> pd.DataFrame:
    """Pairs by their rate: frames with both ÷ the mean of the frames with each.

    `chance` is the rate if the two codes fell on frames independently.
    """
    alone = presence.sum(axis=0).astype(np.float64)
    both = sparse.triu(presence.T @ presence, k=1).tocoo()
    mean = (alone[both.row] + alone[both.col]) / 2
    pairs = pd.DataFrame(
        {
            "first": both.row,
            "second": both.col,
            "frames": both.data,
            "rate": both.data / mean,
            "chance": alone[both.row] * alone[both.col] / presence.shape[0] / mean,
        }
    )
    order = ["rate", "frames", "first", "second"]
    return pairs.sort_values(order, ascending=[False, False, True, True], ignore_index=True)[:count]


def resampled_rates(
    occurrences: Occurrences, pairs: pd.DataFrame, weights: np.ndarray
) -> np.ndarray:
    """(resamples, pairs)."""
    frames = np.arange(len(occurrences.episode))
    to_episodes = sparse.csr_array(
        (np.ones(len(frames)), (occurrences.episode, frames)),
        shape=(occurrences.episodes, len(frames)),
    )
    first, second = (
        occurrences.presence[:, pairs[side].to_numpy()] for side in ("first", "second")
    )
    both, either = (weights @ (to_episodes @ m).toarray() for m in (first * second, first + second))
    return ratio(both, either / 2)


def partners(occurrences: Occurrences) -> pd.DataFrame:
    """Each code's highest rates."""
    found = top_pairs(occurrences.presence, None)
    sides = [
        found.rename(columns={a: "code", b: "partner"})
        for a, b in (("first", "second"), ("second", "first"))
    ]
    both = pd.concat(sides).sort_values(["code", "rate", "partner"], ascending=[True, False, True])
    return both.groupby("code").head(PARTNERS)[["code", "partner", "rate", "frames"]]


def rate_matrix(occurrences: Occurrences, pairs: pd.DataFrame) -> pd.DataFrame:
    """Figure 4: the rates among all the codes of the top pairs."""
    codes = np.unique(pairs[["first", "second"]]).astype(int)
    rates = top_pairs(occurrences.presence[:, codes], None)
    return rates.assign(first=codes[rates["first"]], second=codes[rates["second"]])
