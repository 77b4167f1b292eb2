"""What a model's codes mean, by Crafter's true tiles. It needs the tokens, and no model."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rlclaims.codes.protocol import Shape
from rlclaims.stats import Estimate, estimate, rank_correlation
from rlclaims.studies.codebooks.grounding import concepts, readout
from rlclaims.studies.codebooks.grounding.concepts import Grounding, Truth


class Meaning(NamedTuple):
    estimates: dict[str, Estimate]
    tables: dict[str, pd.DataFrame]
    long_tables: dict[str, pd.DataFrame]  # every code against every concept


def tracking(scores: dict[str, np.ndarray], gains: np.ndarray) -> dict[str, Estimate]:
    """Does each score rank the codes as their meaning does? All are (resamples, codes), under the
    same resamples.
    """
    return {
        f"meaning_tracks_{name}": estimate(rank_correlation(score, gains))
        for name, score in scores.items()
    }


def meaning(
    tokens: np.ndarray,
    untrained: np.ndarray,
    truth: Truth,
    shape: Shape,
    scores: dict[str, np.ndarray],
    weights: np.ndarray,
    min_support: int,
) -> Meaning:
    """K10 and K11, beside the tokens of an `untrained` encoder. `scores` are the analysis's."""
    readers = {"model": tokens, "untrained": untrained}
    groundings = {
        name: Grounding(each, truth, shape, weights, min_support) for name, each in readers.items()
    }
    readers["position alone"] = np.zeros_like(tokens)
    f1 = {name: readout.tile_f1(each, truth, shape, weights) for name, each in readers.items()}
    model = groundings["model"]
    (meanings, gains), (by_code, by_position) = model.meanings(), model.tables()
    estimates = model.estimates(readout.predicted(f1["model"], f1["position alone"]))
    for name, each in f1.items():
        estimates[f"macro_f1_{name.split()[0]}"] = estimate(readout.macro(each))
    tables = {
        "f1": readout.f1_table(f1),
        "best_codes": concepts.best_codes_table(groundings),
        "meanings": meanings,
        "concepts": concepts.top_concepts(by_code),
    }
    long_tables = {"codes": by_code, "codes_at_positions": by_position}
    return Meaning(estimates | tracking(scores, gains), tables, long_tables)
