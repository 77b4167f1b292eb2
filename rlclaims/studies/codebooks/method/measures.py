"""The measures behind K1 to K4, for one reading. The study and its sweep share them."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rlclaims.stats import Estimate, estimate, rank_correlation, ratio
from rlclaims.studies.codebooks.method import clusters
from rlclaims.studies.codebooks.method.consistency import (
    EmbeddingsAt,
    Members,
    NullTest,
    consistency,
    null_test,
)
from rlclaims.studies.codebooks.method.crops import subsample
from rlclaims.studies.codebooks.method.occurrences import Occurrences
from rlclaims.studies.codebooks.method.regions import MapsAt, map_correlations
from rlclaims.studies.codebooks.params import Analyze
from rlclaims.studies.codebooks.thresholds import STRONG_SILHOUETTE, TOP

SILHOUETTE_CROPS = 10_000  # at most


@dataclass
class Measures:
    estimates: dict[str, Estimate]
    codes: pd.DataFrame  # a row for each code
    weights: np.ndarray
    pool: pd.DataFrame  # the crops that the nulls use
    vectors: np.ndarray  # and their embeddings
    test: NullTest

    @property
    def scores(self) -> dict[str, np.ndarray]:
        """Each is (resamples, codes)."""
        return {"consistency": self.test.score, "excess": self.test.excess}


def members(crops: pd.DataFrame, stratum: np.ndarray | None = None) -> Members:
    """By default a random set takes as many crops as its code from each episode."""
    episode = crops["episode"].to_numpy()
    stratum = episode if stratum is None else stratum
    return Members(np.arange(len(crops)), crops["code"].to_numpy(), episode, stratum)


def measure(
    occurrences: Occurrences,
    maps_at: MapsAt,
    sample: pd.DataFrame,
    embeddings_at: EmbeddingsAt,
    weights: np.ndarray,
    params: Analyze,
) -> Measures:
    """`sample` is a uniform sample of the crops, each with its `embedding` row."""
    rng = np.random.default_rng(params.seed)
    maps = weights @ occurrences.counts(occurrences.nonzero)
    frequency = weights @ occurrences.counts(occurrences.mask)
    within, between = map_correlations(occurrences, maps_at, params.maps_per_code, weights, rng)

    code, rows = sample["code"].to_numpy(), sample["embedding"].to_numpy()
    pool = sample.iloc[subsample(len(sample), params.null_crops, rng)]
    vectors = embeddings_at(pool["embedding"].to_numpy())
    test = null_test(
        vectors, members(pool), members(pool), occurrences.codes, weights, params.null_draws, rng
    )
    excess = [estimate(column) for column in test.excess.T]
    consistent = test.consistent
    codes = pd.DataFrame(
        {
            "code": np.arange(occurrences.codes),
            "heatmaps": maps[0].astype(int),
            "share": ratio(frequency[0], frequency[0].sum()),
            "map_correlation": within[0],
            "crops": np.bincount(code, minlength=occurrences.codes),
            "episodes": sample.groupby("code")["episode"]
            .nunique()
            .reindex(range(occurrences.codes), fill_value=0)
            .to_numpy(),
            "consistency": consistency(embeddings_at, rows, code, occurrences.codes),
            "null": test.null[0],
            "excess": test.excess[0],
            "excess_low": [e.low for e in excess],
            "excess_high": [e.high for e in excess],
            "q": test.q[0],
            "consistent": consistent[0],
            "silhouette": np.nan,
        }
    )

    floor = clusters.embedding_floor(len(sample))
    eligible = codes[(codes["crops"] >= floor) & codes["code"].isin(pool["code"])]
    top = eligible.nlargest(TOP, "consistency")["code"].to_numpy()
    strong = np.full(len(weights), np.nan)
    if len(top) > 1:
        shown = np.flatnonzero(pool["code"].isin(top))
        shown = shown[subsample(len(shown), SILHOUETTE_CROPS, rng)]
        present, label = np.unique(pool["code"].to_numpy()[shown], return_inverse=True)
        values = clusters.silhouettes(
            vectors[shown], label, pool["episode"].to_numpy()[shown], weights
        )
        codes.loc[present, "silhouette"] = values[0]
        strong = (values > STRONG_SILHOUETTE).sum(axis=1)

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # nothing to average
        replicates = {
            "zero_share": 1
            - ratio(maps.sum(1), weights @ occurrences.by_episode() * occurrences.tokens.shape[1]),
            "codes_with_maps": (maps > 0).mean(axis=1),
            "map_correlation_gap": np.nanmean(within, axis=1) - between,
            "map_correlation_trend": rank_correlation(frequency, within),
            "median_consistency": np.nanmedian(test.score, axis=1),
            "median_excess": np.nanmedian(test.excess, axis=1),
            "consistent_codes": consistent.sum(axis=1) if len(pool) else strong,
            "clustered_codes": strong,
        }
    estimates = {name: estimate(values) for name, values in replicates.items()}
    return Measures(estimates, codes, weights, pool, vectors, test)
