"""The measures behind K1 to K4, for one reading. The study and its sweep share them."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rlclaims.envs.screen import FRAME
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
from rlclaims.studies.codebooks.method.intervals import extreme, support
from rlclaims.studies.codebooks.method.occurrences import Occurrences
from rlclaims.studies.codebooks.method.regions import MapsAt, map_correlations
from rlclaims.studies.codebooks.params import Analyze
from rlclaims.studies.codebooks.thresholds import STRONG_SILHOUETTE, TOP

SILHOUETTE_CROPS = 10_000  # at most
SIZES, PLACES = 3, 4


@dataclass
class Measures:
    estimates: dict[str, Estimate]
    codes: pd.DataFrame  # a row for each code
    occurrences: Occurrences
    weights: np.ndarray
    pool: pd.DataFrame  # the crops that the nulls use
    vectors: np.ndarray  # and their embeddings
    test: NullTest

    @property
    def scores(self) -> dict[str, np.ndarray]:
        """Each is (resamples, codes)."""
        return {"consistency": self.test.score, "excess": self.test.excess}


def _areas(crops: pd.DataFrame) -> np.ndarray:
    return (crops["height"] * crops["width"]).to_numpy()


def members(crops: pd.DataFrame, pool: pd.DataFrame) -> Members:
    """A random set matches a code crop for crop: in its episode, in its box's size (by thirds of
    the pool's areas), and in its box's place (by the cell of a 4×4 grid that holds its centre).
    """
    episode = crops["episode"].to_numpy(np.int64)
    bounds = np.quantile(_areas(pool), np.arange(1, SIZES) / SIZES) if len(pool) else []
    stratum = SIZES * episode + np.searchsorted(bounds, _areas(crops))
    for start, length in ("top", "height"), ("left", "width"):
        centre = (crops[start] + crops[length] / 2).to_numpy(float)
        stratum = PLACES * stratum + (centre * PLACES // FRAME).astype(int)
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
    own = members(pool, pool)
    test = null_test(vectors, own, own, occurrences.codes, weights, params.null_draws, rng)
    crops = np.bincount(code, minlength=occurrences.codes)
    excess, consistent = test.excess, test.consistent
    bounds = [estimate(column) for column in excess.T]
    codes = pd.DataFrame(
        {
            "code": np.arange(occurrences.codes),
            "heatmaps": maps[0].astype(int),
            "share": ratio(frequency[0], frequency[0].sum()),
            "map_correlation": within[0],
            "crops": crops,
            "area": ratio(np.bincount(code, _areas(sample), occurrences.codes), crops),
            "episodes": sample.groupby("code")["episode"]
            .nunique()
            .reindex(range(occurrences.codes), fill_value=0)
            .to_numpy(),
            "consistency": consistency(embeddings_at, rows, code, occurrences.codes),
            "null": test.null[0],
            "excess": excess[0],
            "excess_low": [e.low for e in bounds],
            "excess_high": [e.high for e in bounds],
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
            "map_correlation_gap": np.nanmean(within, axis=1) - between,
            "map_correlation_trend": rank_correlation(frequency, within),
            "median_consistency": np.nanmedian(test.score[:, crops > 0], axis=1),
            "median_excess": np.nanmedian(excess[:, crops > 0], axis=1),
            "excess_tracks_area": rank_correlation(excess, codes["area"].to_numpy()[None]),
        }
    estimates = {name: estimate(values) for name, values in replicates.items()}
    estimates |= {
        "codes_with_maps": extreme((maps > 0).mean(axis=1), 1),
        "consistent_codes": extreme(consistent.sum(axis=1) if len(pool) else [np.nan]),
        "clustered_codes": extreme(strong, len(top)),
        "episodes": support(occurrences.episode),
        "map_episodes": support(occurrences.episode[occurrences.nonzero.any(axis=1)]),
        "crop_episodes": support(own.episode),
    }
    return Measures(estimates, codes, occurrences, weights, pool, vectors, test)
