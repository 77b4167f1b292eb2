"""What a code means: how well it predicts the tiles and inventory items in its own cell.

An occurrence of a code has a share of each concept: for a tile class, the share of the cell's tiles
that are of it; for an item, 1 if the cell holds its slot and the player has some. Precision is the
code's mean share, and recall is its part of all of the concept's shares.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from rlclaims.codes.protocol import Shape
from rlclaims.envs.screen import ITEMS, TILES, covering_tokens
from rlclaims.stats import Estimate, estimate, held_out, ratio
from rlclaims.studies.codebooks.grounding.truth import Truth
from rlclaims.studies.codebooks.method.intervals import extreme
from rlclaims.studies.codebooks.thresholds import FEWEST_EPISODES, PRECISE, UNIQUE

CONCEPTS = np.array([*TILES, *(f"inventory_{item}" for item in ITEMS)])
SHOWN_CONCEPTS = 4  # for each code, in the explorer


def tally(
    keys: np.ndarray, size: int, truth: Truth, frames: np.ndarray, grid: tuple[int, int]
) -> tuple[sparse.coo_array, np.ndarray]:
    """For keys (frames, positions) in `frames`: summed shares (size, concepts), and counts.

    The shares are sparse, since there may be 65,536 codes in each episode and position.
    """
    keys, (tile_at, slot_at) = keys[frames].astype(np.int64), covering_tokens(grid)
    tiles, (frame, item) = truth.tiles[frames], truth.inventory[frames].nonzero()
    shares = np.tile(1 / np.bincount(tile_at)[tile_at], len(keys))
    rows = np.concatenate([keys[:, tile_at].ravel(), keys[frame, slot_at[item]]])
    columns = np.concatenate([tiles.ravel(), len(TILES) + item])
    entries = np.append(shares, np.ones(len(item))), (rows, columns)
    hits = sparse.coo_array(entries, shape=(size, len(CONCEPTS)))
    hits.sum_duplicates()
    return hits, np.bincount(keys.ravel(), minlength=size)


def score_table(hits: sparse.coo_array, counts: np.ndarray) -> pd.DataFrame:
    """Precision, recall and IoU of each key, for each concept that it ever meets."""
    key, concept = hits.coords
    hit, total = hits.data, hits.sum(axis=0)[concept]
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
        self._held, episodes = held_out(self.truth.episode), self.weights.shape[1]
        place = np.broadcast_to(np.arange(positions), self.tokens.shape)
        self._placed = self.tokens.astype(np.int64) * positions + place

        hits, counts = self._tally(place, positions, ~self._held)
        self.prior = hits.toarray() / counts[:, None]  # (positions, concepts)
        hits, counts = self._tally(self.tokens, codes, ~self._held)
        places = np.bincount(self._placed[~self._held].ravel(), minlength=codes * positions)
        self.supported, support = counts >= self.min_support, counts.clip(1)[:, None]
        self.fit_precision = hits.toarray() / support
        self.fit_gain = self.fit_precision - places.reshape(codes, -1) @ self.prior / support
        self.fit_margin = np.minimum(self.fit_precision - PRECISE, self.fit_gain)  # to K10's bars
        self.fit_margin[~self.supported] = -np.inf

        # Held-out episodes are the odd ones, so halving numbers them from 0.
        half = np.broadcast_to(self.truth.episode[:, None].astype(np.int64) // 2, place.shape)
        halves, self.held_weights = episodes // 2, self.weights[:, held_out(np.arange(episodes))]
        hits, counts = self._tally(half * codes + self.tokens, halves * codes, self._held)
        self._hits = hits.reshape(halves, codes * len(CONCEPTS)).tocsc()
        self._counts = counts.reshape(halves, codes)
        where = half[self._held].ravel(), self._placed[self._held].ravel()
        self._places = sparse.csc_array(
            (np.ones(len(where[0])), where), shape=(halves, codes * positions)
        )
        self.held_episodes = np.count_nonzero(self._counts, axis=0)  # of each code

    def _tally(
        self, keys: np.ndarray, size: int, frames: np.ndarray
    ) -> tuple[sparse.coo_array, np.ndarray]:
        return tally(keys, size, self.truth, frames, self.shape.grid)

    def _hits_of(self, concept: int) -> sparse.csc_array:
        """(held-out episodes, codes)."""
        return self._hits[:, concept :: len(CONCEPTS)]

    def episodes_showing(self, concepts: np.ndarray) -> int:
        """The held-out ones that show any of them."""
        shares = sum(self._hits_of(concept).sum(axis=1) for concept in concepts)
        return int(np.count_nonzero(shares))

    def precision(self, code: np.ndarray, concept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(resamples, pairs), twice: the code's own, and what its positions alone would give."""
        hits, positions = self._hits[:, code * len(CONCEPTS) + concept].toarray(), len(self.prior)
        expected = sum(
            self._places[:, code * positions + position].toarray() * prior[concept]
            for position, prior in enumerate(self.prior)
        )
        counts = self.held_weights @ self._counts[:, code]
        own, alone = (ratio(self.held_weights @ each, counts) for each in (hits, expected))
        return own, alone

    def tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Held-out scores of each code, and of each code at each position."""
        codes, positions = self.shape.codes, len(self.prior)
        by_code = score_table(*self._tally(self.tokens, codes, self._held))
        placed = score_table(*self._tally(self._placed, codes * positions, self._held))
        code, position = np.divmod(placed.pop("key"), positions)
        placed.insert(0, "position", position)
        placed.insert(0, "code", code)
        return by_code.rename(columns={"key": "code"}), placed

    def meanings(self) -> tuple[pd.DataFrame, np.ndarray]:
        """Each code's `concept` that came nearest to K10's bars, and that of its `best_gain` in
        precision over position, which is also returned under each resample.

        The first is its `clear` meaning only if it passes those bars on the held-out episodes.
        """
        code = np.flatnonzero(self.supported)
        nearest, best = (scores[code].argmax(axis=1) for scores in (self.fit_margin, self.fit_gain))
        own, alone = self.precision(code, nearest)
        table = pd.DataFrame({"concept": CONCEPTS[nearest], "best_concept": CONCEPTS[best]}, code)
        for name, values in ("precision", own), ("gain", own - alone):
            table[name] = values[0]
            table[f"{name}_low"] = np.array([estimate(column).low for column in values.T])
        table = table.reindex(pd.RangeIndex(self.shape.codes, name="code")).reset_index()
        gains = np.full((len(own), self.shape.codes), np.nan)
        gains[:, code] = np.subtract(*self.precision(code, best))
        clears = (table["precision_low"] > PRECISE) & (table["gain_low"] > 0)
        return table.assign(
            best_gain=gains[0],
            held_out_episodes=self.held_episodes,
            clear=clears & (self.held_episodes >= FEWEST_EPISODES),
        ), gains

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
        met = (hits[:, hits.sum(axis=0) > 0] for hits in map(self._hits_of, range(len(CONCEPTS))))
        totals = (self.held_weights @ hits for hits in met)
        return np.array([ratio(hits.max(1, initial=0), hits.sum(1)) for hits in totals]).T

    def shared_classes(self, predicted: np.ndarray) -> Estimate:
        """K11: the share of the `predicted` tile classes that no one code has to itself."""
        recalls = self.top_recall()[:, : len(TILES)][:, predicted]
        return extreme(ratio((recalls <= UNIQUE).sum(axis=1), np.isfinite(recalls).sum(axis=1)), 1)


def top_concepts(by_code: pd.DataFrame, meanings: pd.DataFrame) -> pd.DataFrame:
    """Each code's most precise concepts, after the one that came nearest to being its meaning."""
    best = by_code["concept"] == by_code["code"].map(meanings.set_index("code")["concept"])
    order = np.lexsort((-by_code["precision"], ~best, by_code["code"]))
    return by_code.iloc[order].groupby("code").head(SHOWN_CONCEPTS)
