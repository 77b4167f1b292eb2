"""The tests that run the model: the maps' sanity, and the interventions."""

import numpy as np
import pandas as pd

from rlclaims.codes.params import GradCam
from rlclaims.codes.protocol import CodeTokenizer, Shape
from rlclaims.stats import Estimate, estimate, pooled_mean
from rlclaims.studies.codebooks.frames import FramesAt
from rlclaims.studies.codebooks.grounding import interventions, sanity
from rlclaims.studies.codebooks.grounding.truth import Tokenized, Truth
from rlclaims.studies.codebooks.method.crops import subsample
from rlclaims.studies.codebooks.params import Ground


def means_table(
    values: dict[str, np.ndarray], episode: np.ndarray, weights: np.ndarray
) -> pd.DataFrame:
    rows = [(name, *estimate(pooled_mean(v, episode, weights))) for name, v in values.items()]
    return pd.DataFrame(rows, columns=["name", *Estimate._fields])


def check_sanity(
    tokenizer: CodeTokenizer, sample: Tokenized, cam: GradCam, params: Ground
) -> pd.DataFrame:
    frames, tokens, truth, shape, weights = sample
    checks = sanity.check_maps(tokenizer, frames, tokens, shape, cam, params.seed)
    return means_table(checks, truth.episode, weights)


def intervene(
    tokenizer: CodeTokenizer,
    tokens: np.ndarray,
    truth: Truth,
    shape: Shape,
    frames_at: FramesAt,
    weights: np.ndarray,
    params: Ground,
) -> tuple[pd.DataFrame, np.ndarray]:
    """The shares that token swaps and tile edits change, and each code's map of changed tiles."""
    rng = np.random.default_rng(params.seed)
    rows = subsample(len(tokens), params.frames, rng)
    swaps = interventions.swap_tokens(
        tokenizer, tokens, shape, frames_at, params.swaps_per_code, rng
    )
    edits = interventions.edit_tiles(tokenizer, frames_at(rows), truth.tiles[rows], shape, rng)
    changes = [
        means_table(interventions.swap_shares(swaps), truth.episode[swaps.frame], weights),
        means_table(interventions.edit_shares(*edits), truth.episode[rows], weights),
    ]
    return pd.concat(changes), interventions.swap_maps(swaps, tokens, shape.codes)
