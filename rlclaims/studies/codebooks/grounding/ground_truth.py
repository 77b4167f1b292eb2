"""The tests against Crafter's true tiles, as tables."""

import numpy as np
import pandas as pd

from rlclaims.codes.protocol import Shape
from rlclaims.envs.screen import TILES
from rlclaims.stats import Estimate, estimate, pooled_mean
from rlclaims.studies.codebooks.grounding import interventions, readout
from rlclaims.studies.codebooks.grounding.concepts import Grounding, Truth

PREDICTED = 0.05  # the F1 above position alone at which a class counts as one that codes predict


def tile_f1(tokens: np.ndarray, truth: Truth, shape: Shape, weights: np.ndarray) -> np.ndarray:
    confusions = readout.confusion(tokens, truth.tiles, truth.episode, weights.shape[1], shape)
    return readout.f1(confusions, weights)


def predicted(f1: np.ndarray, position_alone: np.ndarray) -> np.ndarray:
    """The tile classes that the tokens predict, from two (resamples, classes)."""
    return f1[0] - position_alone[0] > PREDICTED


def best_codes_table(readers: dict[str, Grounding]) -> pd.DataFrame:
    return pd.concat(found.best_codes().assign(reader=name) for name, found in readers.items())


def top_concepts(by_code: pd.DataFrame) -> pd.DataFrame:
    return by_code.sort_values(["code", "iou"], ascending=[True, False]).groupby("code").head(4)


def f1_table(scores: dict[str, np.ndarray]) -> pd.DataFrame:
    """From each reader's (resamples, classes)."""
    rows = [
        (reader, tile, *estimate(column))
        for reader, f1 in scores.items()
        for tile, column in zip(["macro", *TILES], [readout.macro(f1), *f1.T], strict=True)
    ]
    return pd.DataFrame(rows, columns=["reader", "tile", *Estimate._fields]).dropna()


def means_table(
    values: dict[str, np.ndarray], episode: np.ndarray, weights: np.ndarray
) -> pd.DataFrame:
    rows = [(name, *estimate(pooled_mean(v, episode, weights))) for name, v in values.items()]
    return pd.DataFrame(rows, columns=["name", *Estimate._fields])


def swap_shares(swaps: interventions.Swaps) -> dict[str, np.ndarray]:
    visible = swaps.change > interventions.VISIBLE
    return {
        "token swap: tiles changed in its cell": np.where(swaps.own, visible, np.nan),
        "token swap: tiles changed elsewhere": np.where(swaps.own, np.nan, visible),
    }


def edit_shares(changed: np.ndarray, position: np.ndarray) -> dict[str, np.ndarray]:
    own = np.arange(changed.shape[1]) == position[:, None]
    return {
        "tile edit: its own token changed": np.where(own, changed, np.nan),
        "tile edit: other tokens changed": np.where(own, np.nan, changed),
    }


def swap_maps(swaps: interventions.Swaps, tokens: np.ndarray, codes: int) -> np.ndarray:
    """(codes, 9, 9): the mean change of each tile when the code is swapped out, of 255."""
    code, total = tokens[swaps.frame, swaps.position], np.zeros((codes, *swaps.change.shape[1:]))
    np.add.at(total, code, swaps.change)
    return (
        (total / np.bincount(code, minlength=codes).clip(1)[:, None, None]).round().astype(np.uint8)
    )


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
