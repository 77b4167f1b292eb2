"""The pairs of codes that co-occur most (Figure 4, Table 4 and K6)."""

import numpy as np
import pandas as pd

from rlclaims.stats import Estimate, estimate, ratio
from rlclaims.studies.codebooks.method.consistency import EmbeddingsAt, null_test
from rlclaims.studies.codebooks.method.cooccurrence import resampled_rates, top_pairs
from rlclaims.studies.codebooks.method.crops import subsample
from rlclaims.studies.codebooks.method.intervals import extreme, support
from rlclaims.studies.codebooks.method.measures import Measures, members
from rlclaims.studies.codebooks.method.occurrences import Occurrences
from rlclaims.studies.codebooks.params import Analyze
from rlclaims.studies.codebooks.thresholds import SHOWN_PAIRS, TOP

CANDIDATES = 200  # pairs among which a resample's top rate is sought
PAIR_CROPS = 2000  # at most, for a pair's consistency


def pair_crops(crops: pd.DataFrame, occurrences: Occurrences, pair: np.ndarray) -> pd.DataFrame:
    """The two codes' crops, from the frames where both occur."""
    own = crops[crops["code"].isin(pair) & occurrences.together(*pair)[crops["frame"]]]
    return own[occurrences.keeps(own)]


def pairs(
    occurrences: Occurrences,
    crops: pd.DataFrame,
    embeddings_at: EmbeddingsAt,
    found: Measures,
    params: Analyze,
) -> tuple[pd.DataFrame, dict[str, Estimate]]:
    """Figure 4's ten pairs, and K6. A pair's excess is the mean of its codes', in its frames."""
    weights, rng = found.weights, np.random.default_rng([params.seed, 2])
    candidates = top_pairs(occurrences.presence, CANDIDATES)
    rates = pd.DataFrame(resampled_rates(occurrences, candidates, weights))
    table = candidates[:TOP].assign(coverage=np.nan, episodes=0, excess=np.nan)
    estimates = {"top_rate": extreme(rates.max(axis=1), 1)}
    for rank in range(SHOWN_PAIRS):  # undefined unless there is such a pair
        for name in "excess", "coverage", "episodes", "crop_episodes":
            estimates[f"pair{rank + 1}_{name}"] = estimate([np.nan])
    for rank, pair in enumerate(table[["first", "second"]].to_numpy()):
        frames = occurrences.by_episode(occurrences.together(*pair))
        coverage = estimate(ratio(weights @ frames, weights @ occurrences.by_episode()))
        table.loc[rank, ["coverage", "episodes"]] = coverage.value, np.count_nonzero(frames)
        if rank < SHOWN_PAIRS:
            own = pair_crops(crops[crops["embedding"] >= 0], occurrences, pair)
            own = own.iloc[subsample(len(own), PAIR_CROPS, rng)]
            excess = _excess(own, pair, embeddings_at, found, params.null_draws, rng)
            table.loc[rank, "excess"] = excess.value
            estimates |= {
                f"pair{rank + 1}_excess": excess,
                f"pair{rank + 1}_coverage": coverage,
                f"pair{rank + 1}_episodes": support(np.flatnonzero(frames)),
                f"pair{rank + 1}_crop_episodes": support(own["episode"]),
            }
    return table, estimates


def _excess(
    own: pd.DataFrame,
    pair: np.ndarray,
    embeddings_at: EmbeddingsAt,
    found: Measures,
    draws: int,
    rng: np.random.Generator,
) -> Estimate:
    pool = members(found.pool, found.pool)
    group = members(own.assign(code=(own["code"] == pair[1]).astype(int)), found.pool)
    near = np.isin(pool.stratum, group.stratum)
    if not near.any():
        return estimate([np.nan])
    vectors = np.concatenate([found.vectors[near], embeddings_at(own["embedding"].to_numpy())])
    pool = pool.only(near)._replace(rows=np.arange(near.sum()))
    group = group._replace(rows=near.sum() + group.rows)
    return estimate(null_test(vectors, group, pool, 2, found.weights, draws, rng).excess.mean(1))
