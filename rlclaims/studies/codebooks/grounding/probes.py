"""The tests that run the model: its untrained twin, the maps' sanity, and the interventions."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rlclaims.codes.params import GradCam
from rlclaims.codes.protocol import CodeTokenizer, Shape, encode
from rlclaims.stats import Estimate, estimate, pooled_mean
from rlclaims.studies.codebooks.frames import FramesAt, in_parts
from rlclaims.studies.codebooks.grounding import interventions, sanity
from rlclaims.studies.codebooks.grounding.concepts import Truth
from rlclaims.studies.codebooks.method.crops import subsample
from rlclaims.studies.codebooks.params import Ground


class Probes(NamedTuple):
    tables: dict[str, pd.DataFrame]
    pictures: dict[str, np.ndarray]
    untrained: np.ndarray  # every frame's tokens under an untrained encoder


def means_table(
    values: dict[str, np.ndarray], episode: np.ndarray, weights: np.ndarray
) -> pd.DataFrame:
    rows = [(name, *estimate(pooled_mean(v, episode, weights))) for name, v in values.items()]
    return pd.DataFrame(rows, columns=["name", *Estimate._fields])


def probe(
    tokenizer: CodeTokenizer,
    tokens: np.ndarray,
    truth: Truth,
    shape: Shape,
    frames_at: FramesAt,
    weights: np.ndarray,
    cam: GradCam,
    params: Ground,
) -> Probes:
    rng = np.random.default_rng(params.seed)
    rows = subsample(len(tokens), params.frames, rng)
    frames, episode = frames_at(rows), truth.episode[rows]
    fresh = sanity.untrained(tokenizer, frames, params.seed)
    untrained = np.concatenate([encode(fresh, frames_at(part)) for part in in_parts(len(tokens))])

    swaps = interventions.swap_tokens(tokenizer, tokens, shape, params.swaps_per_code, rng)
    edits = interventions.edit_tiles(tokenizer, frames, truth.tiles[rows], shape, rng)
    checks = sanity.check_maps(tokenizer, frames, tokens[rows], shape, cam, params.seed)
    changes = [
        means_table(interventions.swap_shares(swaps), truth.episode[swaps.frame], weights),
        means_table(interventions.edit_shares(*edits), episode, weights),
    ]
    tables = {"sanity": means_table(checks, episode, weights), "interventions": pd.concat(changes)}
    return Probes(tables, {"swaps": interventions.swap_maps(swaps, tokens, shape.codes)}, untrained)
