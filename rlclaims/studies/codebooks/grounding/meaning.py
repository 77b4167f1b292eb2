"""What a model's codes mean, by Crafter's true tiles. It needs the tokens, and no model."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rlclaims.codes.protocol import Shape
from rlclaims.iris.health import codes_used
from rlclaims.stats import Estimate, estimate, held_out, rank_correlation
from rlclaims.studies.codebooks.grounding import concepts, readout
from rlclaims.studies.codebooks.grounding.capture import capture
from rlclaims.studies.codebooks.grounding.concepts import Grounding
from rlclaims.studies.codebooks.grounding.truth import Truth
from rlclaims.studies.codebooks.method.intervals import extreme, support
from rlclaims.studies.codebooks.thresholds import K10_CONCEPTS


class Meaning(NamedTuple):
    estimates: dict[str, Estimate]
    tables: dict[str, pd.DataFrame]
    long_tables: dict[str, pd.DataFrame]  # every code against every concept


def usage(
    tokens: np.ndarray, truth: Truth, shape: Shape, weights: np.ndarray
) -> dict[str, Estimate]:
    return {
        "codes_used": extreme(codes_used(tokens, truth.episode, weights), shape.codes),
        "held_out_episodes": support(truth.episode[held_out(truth.episode)]),
    }


def meaning(
    tokens: np.ndarray,
    truth: Truth,
    shape: Shape,
    scores: dict[str, np.ndarray],
    weights: np.ndarray,
    min_support: int,
) -> Meaning:
    """K10 and K11. `scores` are the analysis's, each (resamples, codes) under these `weights`."""
    grounding = Grounding(tokens, truth, shape, weights, min_support)
    own, alone = (readout.tile_f1(each, truth, shape, weights) for each in (tokens, 0 * tokens))
    (meanings, gains), (by_code, by_position) = grounding.meanings(), grounding.tables()
    estimates = usage(tokens, truth, shape, weights)
    estimates["shared_classes"] = grounding.shared_classes(readout.predicted(own, alone))
    for name in K10_CONCEPTS:
        estimates |= capture(grounding, name)
    for name, score in scores.items():  # does it rank the codes as their meaning does?
        estimates[f"meaning_tracks_{name}"] = estimate(rank_correlation(score, gains))
    tables = {
        "best_codes": grounding.best_codes(),
        "meanings": meanings,
        "concepts": concepts.top_concepts(by_code, meanings),
    }
    return Meaning(estimates, tables, {"codes": by_code, "codes_at_positions": by_position})
