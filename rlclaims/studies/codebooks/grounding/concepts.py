"""What a code means: how well it predicts the tiles and inventory items in its own cell.

An occurrence of a code has a share of each concept: for a tile class, the share of the cell's tiles
that are of it; for an item, 1 if the cell holds its slot and the player has some. Precision is the
code's mean share, and recall is its part of all of the concept's shares.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rlclaims.codes.protocol import Shape
from rlclaims.envs.screen import ITEMS, TILES, covering_tokens
from rlclaims.stats import Estimate, estimate, held_out, ratio
from rlclaims.studies.codebooks.method.intervals import extreme
from rlclaims.studies.codebooks.thresholds import FEWEST_EPISODES, PRECISE, UNIQUE

CONCEPTS = np.array([*TILES, *(f"inventory_{item}" for item in ITEMS)])
SHOWN_CONCEPTS = 4  # for each code, in the explorer


class Truth(NamedTuple):
    tiles: np.ndarray  # (frames, 7, 9)
    inventory: np.ndarray  # (frames, 16)
    episode: np.ndarray  # (frames,)

    def at(self, rows: np.ndarray) -> "Truth":
        return Truth(*(column[rows] for column in self))


def tally(
    keys: np.ndarray, size: int, truth: Truth, frames: np.ndarray, grid: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """For keys (frames, positions) in `frames`: summed shares (size, concepts), and counts."""
    keys, width = keys[frames].astype(np.int64), len(CONCEPTS)
    tile_at, slot_at = covering_tokens(grid)
    tiles = keys[:, tile_at] * width + truth.tiles[frames].reshape(-1, len(tile_at))
    shares = np.broadcast_to(1 / np.bincount(tile_at)[tile_at], tiles.shape)
    items = keys[:, slot_at] * width + np.arange(len(TILES), width)
    hits = np.bincount(tiles.ravel(), shares.ravel(), size * width)
    hits = hits + np.bincount(items[truth.inventory[frames] > 0], minlength=size * width)
    return hits.reshape(size, width), np.bincount(keys.ravel(), minlength=size)


def score_table(hits: np.ndarray, counts: np.ndarray) -> pd.DataFrame:
    """Precision, recall and IoU of each key, for each concept that it ever meets."""
    key, concept = hits.nonzero()
    hit, total = hits[key, concept], hits.sum(axis=0)[concept]
    return pd.DataFrame(
        {
            "key": key,
            "concept": CONCEPTS[concept],
            "occurrences": counts[key],
            "precision": hit / counts[key],
            "recall": hit / total,
            "iou": hit / (counts[key] + total - hit),
        }
    )


@dataclass
class Grounding:
    """Codes are chosen on half the episodes and scored on the other half, under each resample."""

    tokens: np.ndarray
    truth: Truth
    shape: Shape
    weights: np.ndarray
    min_support: int

    def __post_init__(self) -> None:
        codes, positions = self.shape.codes, self.tokens.shape[1]
        held, episodes = held_out(self.truth.episode), self.weights.shape[1]
        place = np.broadcast_to(np.arange(positions), self.tokens.shape)
        placed = self.tokens.astype(np.int64) * positions + place

        hits, counts = self._tally(placed, codes * positions, ~held)
        hits, counts = hits.reshape(codes, positions, -1), counts.reshape(codes, positions)
        self.prior = hits.sum(axis=0) / counts.sum(axis=0)[:, None]  # (positions, concepts)
        support = counts.sum(axis=1, keepdims=True)
        self.supported = support[:, 0] >= self.min_support
        self.fit_precision = hits.sum(axis=1) / support.clip(1)
        self.fit_gain = self.fit_precision - counts @ self.prior / support.clip(1)
        self.fit_margin = np.minimum(self.fit_precision - PRECISE, self.fit_gain)  # to K10's bars
        self.fit_margin[~self.supported] = -np.inf

        self.at_position = self._tally(placed, codes * positions, held)
        # Held-out episodes are the odd ones, so halving numbers them from 0.
        keys = (self.truth.episode[:, None].astype(np.int64) // 2) * codes + self.tokens
        halves, self.held_weights = episodes // 2, self.weights[:, held_out(np.arange(episodes))]
        self.hits = self._tally(keys, halves * codes, held)[0].reshape(halves, codes, -1)
        places = np.bincount(
            (keys * positions + place)[held].ravel(), minlength=halves * codes * positions
        )
        self.places = places.reshape(halves, codes, positions)
        self.held_episodes = self.places.any(axis=2).sum(axis=0)  # of each code

    def _tally(
        self, keys: np.ndarray, size: int, frames: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        return tally(keys, size, self.truth, frames, self.shape.grid)

    def precision(self, code: np.ndarray, concept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(resamples, pairs), twice: the code's own, and what its positions alone would give."""
        places = self.places[:, code]
        counts = self.held_weights @ places.sum(axis=2)
        expected = np.einsum("ekp,pk->ek", places, self.prior[:, concept])
        own, alone = (
            ratio(self.held_weights @ h, counts) for h in (self.hits[:, code, concept], expected)
        )
        return own, alone

    def tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Held-out scores of each code, and of each code at each position."""
        by_code = score_table(self.hits.sum(axis=0), self.places.sum(axis=(0, 2)))
        placed = score_table(*self.at_position)
        code, position = np.divmod(placed.pop("key"), self.tokens.shape[1])
        placed.insert(0, "position", position)
        placed.insert(0, "code", code)
        return by_code.rename(columns={"key": "code"}), placed

    def meanings(self) -> tuple[pd.DataFrame, np.ndarray]:
        """Each code's best concept, and its gain in precision over position under each resample.

        That concept is its `clear` meaning only if it passes K10's bars on the held-out episodes.
        """
        code, concept = np.arange(self.shape.codes), self.fit_gain.argmax(axis=1)
        own, alone = (np.where(self.supported, p, np.nan) for p in self.precision(code, concept))
        precision, gain = (np.array([estimate(c).low for c in v.T]) for v in (own, own - alone))
        clear = (precision > PRECISE) & (gain > 0) & (self.held_episodes >= FEWEST_EPISODES)
        names = np.where(self.supported, CONCEPTS[concept], "")
        table = {"code": code, "concept": names, "precision": own[0], "gain": (own - alone)[0]}
        return pd.DataFrame(table | {"clear": clear}), own - alone

    def best_codes(self) -> pd.DataFrame:
        """For each concept, the supported code that came nearest to K10's bar on the first half."""
        margin = self.fit_margin
        concept, code = np.arange(len(CONCEPTS)), margin.argmax(axis=0)
        own, alone = self.precision(code, concept)
        table = pd.DataFrame({"concept": CONCEPTS, "code": code, "fit_margin": margin.max(axis=0)})
        for name, found in (
            ("precision", [estimate(column) for column in own.T]),
            ("gain", [estimate(column) for column in (own - alone).T]),
            ("top_recall", [extreme(column, 1) for column in self.top_recall().T]),
        ):
            table[[name, f"{name}_low", f"{name}_high"]] = found
        return table[np.isfinite(table["fit_margin"]) & self.fit_precision.any(axis=0)]

    def top_recall(self) -> np.ndarray:
        """(resamples, concepts): the highest recall of any one code."""
        totals = (self.held_weights @ hits for hits in np.moveaxis(self.hits, 2, 0).copy())
        return np.array([ratio(hits.max(axis=1), hits.sum(axis=1)) for hits in totals]).T

    def shared_classes(self, predicted: np.ndarray) -> Estimate:
        """K11: the share of the `predicted` tile classes that no one code has to itself."""
        recalls = self.top_recall()[:, : len(TILES)][:, predicted]
        return extreme(ratio((recalls <= UNIQUE).sum(axis=1), np.isfinite(recalls).sum(axis=1)), 1)


def top_concepts(by_code: pd.DataFrame) -> pd.DataFrame:
    return (
        by_code.sort_values(["code", "iou"], ascending=[True, False])
        .groupby("code")
        .head(SHOWN_CONCEPTS)
    )
