"""How often codes occur together (Appendix C)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from rlclaims.stats import ratio
from rlclaims.studies.codebooks.method.occurrences import Occurrences

PARTNERS = 3
CODES_AT_ONCE = 1024  # whose pairs are in memory


def _rates(presence: sparse.csc_array) -> Iterator[pd.DataFrame]:
    """Every pair that meets, both ways round, for a few `first` codes at a time.

    A rate is the frames with both ÷ the mean of the frames with each. `chance` is the rate if the
    two codes fell on frames independently.
    """
    alone, by_frame = presence.sum(axis=0).astype(np.float64), presence.tocsr()
    for start in range(0, max(len(alone), 1), CODES_AT_ONCE):
        both = (presence[:, start : start + CODES_AT_ONCE].T @ by_frame).tocoo()
        first, second = start + both.row, both.col
        mean = (alone[first] + alone[second]) / 2
        chance = alone[first] * alone[second] / presence.shape[0] / mean
        columns = {"frames": both.data, "rate": both.data / mean, "chance": chance}
        yield pd.DataFrame({"first": first, "second": second} | columns)[first != second]


def top_pairs(presence: sparse.csc_array, count: int) -> pd.DataFrame:
    """Those of the highest rates, each once."""
    once = (pairs[pairs["first"] < pairs["second"]] for pairs in _rates(presence))
    pairs = pd.concat(some.nlargest(count, "rate", keep="all") for some in once)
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
    order = {"by": ["first", "rate", "second"], "ascending": [True, False, True]}
    ranked = (pairs.sort_values(**order) for pairs in _rates(occurrences.presence))
    found = pd.concat(pairs.groupby("first").head(PARTNERS) for pairs in ranked)
    found = found.rename(columns={"first": "code", "second": "partner"})
    return found[["code", "partner", "rate", "frames"]]


def rate_matrix(occurrences: Occurrences, pairs: pd.DataFrame) -> pd.DataFrame:
    """Figure 4: the rates among all the codes of the top pairs."""
    codes = np.unique(pairs[["first", "second"]]).astype(int)
    rates = top_pairs(occurrences.presence[:, codes], len(codes) ** 2)
    return rates.assign(first=codes[rates["first"]], second=codes[rates["second"]])
