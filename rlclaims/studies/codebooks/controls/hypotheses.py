"""The paper's two untested hypotheses: local latents (K8), and semantic alignment (K9)."""

import numpy as np
import pandas as pd

from rlclaims.codes.protocol import CodeTokenizer, check_tokenizer, encode, squared_errors
from rlclaims.envs.screen import TILES
from rlclaims.iris.health import psnr
from rlclaims.stats import Estimate, estimate, held_out
from rlclaims.studies.codebooks.grounding import readout
from rlclaims.studies.codebooks.grounding.truth import Truth


def score_variant(
    tokenizer: CodeTokenizer, frames: np.ndarray, truth: Truth, weights: np.ndarray
) -> dict[str, np.ndarray]:
    """`f1` (resamples, classes) and `psnr` (resamples,), on the held-out episodes."""
    tokens, shape = encode(tokenizer, frames), check_tokenizer(tokenizer)
    held = held_out(truth.episode)
    errors = squared_errors(tokenizer, frames[held], tokens[held], shape)
    return {
        "f1": readout.tile_f1(tokens, truth, shape, weights),
        "psnr": psnr(errors, truth.episode[held], weights),
    }


def over_seeds(values: np.ndarray) -> np.ndarray:
    """(seeds, resamples) -> (resamples,): each resample of episodes also resamples the seeds."""
    picks = np.random.default_rng(0).integers(len(values), size=values.shape)
    picks[:, 0] = np.arange(len(values))
    return np.take_along_axis(values, picks, axis=0).mean(axis=0)


def hypotheses(
    scored: dict[str, list[dict[str, np.ndarray]]], unseen: tuple[str, ...]
) -> tuple[pd.DataFrame, dict[str, Estimate]]:
    """K8 and K9, from each variant's `f1` and `psnr` replicates for each seed."""
    measures = {}
    for variant, seeds in scored.items():
        f1 = np.stack([seed["f1"] for seed in seeds])
        measures[variant] = {
            "macro_f1": readout.macro(f1),
            "unseen_f1": readout.macro(f1[..., np.isin(TILES, unseen)]),
            "psnr": np.stack([seed["psnr"] for seed in seeds]),
        }
    rows = [
        (variant, name, *estimate(over_seeds(values)), " ".join(f"{v:.4g}" for v in values[:, 0]))
        for variant, found in measures.items()
        for name, values in found.items()
    ]
    gains = {
        f"{variant}_{name}_gain": estimate(over_seeds(values - measures["plain"][name]))
        for variant, found in measures.items()
        for name, values in found.items()
        if variant != "plain"
    }
    return pd.DataFrame(rows, columns=["variant", "measure", *Estimate._fields, "each_seed"]), gains
