"""The paper's analysis of one model under one reading, from its crops to its tables."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rlclaims.stats import Estimate
from rlclaims.studies.codebooks.frames import FramesAt
from rlclaims.studies.codebooks.method import clusters, cooccurrence, examples
from rlclaims.studies.codebooks.method.consistency import EmbeddingsAt, random_baseline
from rlclaims.studies.codebooks.method.coverage import coverage
from rlclaims.studies.codebooks.method.frequency import frequency
from rlclaims.studies.codebooks.method.intervals import support
from rlclaims.studies.codebooks.method.measures import Measures, measure
from rlclaims.studies.codebooks.method.occurrences import Occurrences
from rlclaims.studies.codebooks.method.pairs import pairs
from rlclaims.studies.codebooks.method.regions import MapsAt
from rlclaims.studies.codebooks.params import Analyze


class Analysis(NamedTuple):
    estimates: dict[str, Estimate]
    tables: dict[str, pd.DataFrame]
    pictures: dict[str, np.ndarray]  # what the `examples` table points to
    scores: dict[str, np.ndarray]  # (resamples, codes): `consistency` and `excess`
    sizes: dict[str, object]


def counted(
    occurrences: Occurrences,
    crops: pd.DataFrame,
    embeddings_at: EmbeddingsAt,
    found: Measures,
    params: Analyze,
) -> tuple[pd.DataFrame, dict[str, Estimate]]:
    """K5 to K7, which depend on how many maps are zero."""
    table, estimates = pairs(occurrences, crops, embeddings_at, found, params)
    estimates |= frequency(occurrences, found.weights) | coverage(occurrences, found, params)
    episodes = occurrences.episode[occurrences.mask.any(axis=1)]
    return table, estimates | {"counted_episodes": support(episodes)}


def analyze(
    occurrences: Occurrences,
    thinned: Occurrences,
    step: np.ndarray,
    grid: tuple[int, int],
    frames_at: FramesAt,
    maps_at: MapsAt,
    crops: pd.DataFrame,
    embeddings_at: EmbeddingsAt,
    weights: np.ndarray,
    params: Analyze,
) -> Analysis:
    """`step` is each frame's, and `crops` and `embeddings_at` come from `extras.with_extras`."""
    found = measure(occurrences, maps_at, crops[crops["sampled"]], embeddings_at, weights, params)
    top_pairs, whole = counted(occurrences, crops, embeddings_at, found, params)
    _, fewer = counted(thinned, crops, embeddings_at, found, params)
    estimates = found.estimates | whole | {f"thinned_{k}": v for k, v in fewer.items()}

    rng = np.random.default_rng(params.seed)
    shown = examples.pick(crops, found.codes, top_pairs, occurrences, rng)
    frame, position = shown["frame"].to_numpy(), shown["position"].to_numpy()
    frames, picture = np.unique(frame, return_inverse=True)
    clustered = found.codes.dropna(subset="silhouette")["code"]
    tables = {
        "codes": found.codes,
        "pairs": top_pairs,
        "rates": cooccurrence.rate_matrix(occurrences, top_pairs),
        "partners": cooccurrence.partners(occurrences),
        "tsne": clusters.tsne_table(
            found.pool["code"].to_numpy(), found.vectors, clustered, params.seed
        ),
        "examples": shown.assign(
            picture=picture, episode=occurrences.episode[frame], step=step[frame]
        ),
    }
    pictures = {
        "frames": frames_at(frames),
        "maps": (255 * maps_at(frame, position)).round().astype(np.uint8),
        "tokens": occurrences.tokens[frames].reshape(-1, *grid),
        "places": occurrences.by_position().reshape(-1, *grid),
    }
    return Analysis(
        estimates, tables, pictures, found.scores, sizes(occurrences, crops, embeddings_at, params)
    )


def sizes(
    occurrences: Occurrences, crops: pd.DataFrame, embeddings_at: EmbeddingsAt, params: Analyze
) -> dict[str, object]:
    """How much data there is, and Figure 2a's baselines for sets as large as a mean code's."""
    sample, rng = crops[crops["sampled"]], np.random.default_rng([params.seed, 4])
    size = max(len(sample) // max(sample["code"].nunique(), 1), 2)
    sources = {"crops": sample, "boxes": crops[crops["code"] < 0]}
    baselines = {
        name: random_baseline(embeddings_at, rows["embedding"].to_numpy(), size, rng)
        if len(rows)
        else None
        for name, rows in sources.items()
    }
    return {
        "episodes": occurrences.episodes,
        "frames": len(occurrences.tokens),
        "codes": occurrences.codes,
        "heatmaps": occurrences.nonzero.size,
        "zero_heatmaps": (~occurrences.nonzero).sum(),
        "crops": (crops["code"] >= 0).sum(),
        "sampled_crops": len(sample),
        "embedding_floor": clusters.embedding_floor(len(sample)),
        "baseline": params.baseline,
        "baselines": baselines,
    }
