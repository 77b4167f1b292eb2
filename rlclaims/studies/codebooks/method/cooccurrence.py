"""How often codes occur, alone (Appendix A) and together (Appendix C)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from rlclaims.stats import ratio


@dataclass
class Sightings:
    tokens: np.ndarray  # (frames, positions)
    nonzero: np.ndarray  # (frames, positions): its heatmap is not all zero
    episode: np.ndarray  # (frames,), numbered from 0
    episodes: int
    codes: int
    counted: str = "nonzero"  # or "all"

    @classmethod
    def of(cls, column: Callable[[str], np.ndarray], codes: int, counted: str) -> Self:
        """From the columns of stored heatmaps."""
        episode = column("episode")
        return cls(
            column("tokens"), column("peaks") > 0, episode, int(episode.max()) + 1, codes, counted
        )

    @property
    def mask(self) -> np.ndarray:
        return self.nonzero | (self.counted == "all")

    def counts(self, mask: np.ndarray) -> np.ndarray:
        """(episodes, codes): occurrences among the tokens in the mask."""
        keys = (self.episode[:, None].astype(np.int64) * self.codes + self.tokens)[mask]
        return np.bincount(keys, minlength=self.episodes * self.codes).reshape(-1, self.codes)

    @cached_property
    def presence(self) -> sparse.csc_array:
        """(frames, codes): 1 where a frame has the code."""
        frames, positions = self.mask.nonzero()
        entries = np.ones(len(frames), np.int32), (frames, self.tokens[frames, positions])
        return sparse.csc_array(entries, shape=(len(self.tokens), self.codes)).minimum(1)

    def has(self, code: int) -> np.ndarray:
        return self.presence[:, [code]].toarray()[:, 0] > 0

    def together(self, first: int, second: int) -> np.ndarray:
        return self.has(first) & self.has(second)

    def by_episode(self, per_frame: np.ndarray | None = None) -> np.ndarray:
        """Sums of a number for each frame, or the frames themselves."""
        return np.bincount(self.episode, per_frame, self.episodes)


def top_pairs(presence: sparse.csc_array, count: int | None) -> pd.DataFrame:
    """Pairs by their rate: frames with both ÷ the mean of the frames with each.

    `chance` is the rate if the two codes fell on frames independently.
    """
    alone = presence.sum(axis=0).astype(np.float64)
    both = sparse.triu(presence.T @ presence, k=1).tocoo()
    mean = (alone[both.row] + alone[both.col]) / 2
    pairs = pd.DataFrame(
        {
            "first": both.row,
            "second": both.col,
            "frames": both.data,
            "rate": both.data / mean,
            "chance": alone[both.row] * alone[both.col] / presence.shape[0] / mean,
        }
    )
    order = ["rate", "frames", "first", "second"]
    return pairs.sort_values(order, ascending=[False, False, True, True], ignore_index=True)[:count]


def resampled_rates(seen: Sightings, pairs: pd.DataFrame, weights: np.ndarray) -> np.ndarray:
    """(resamples, pairs)."""
    frames = np.arange(len(seen.episode))
    to_episodes = sparse.csr_array(
        (np.ones(len(frames)), (seen.episode, frames)), shape=(seen.episodes, len(frames))
    )
    first, second = (seen.presence[:, pairs[side].to_numpy()] for side in ("first", "second"))
    both, either = (weights @ (to_episodes @ m).toarray() for m in (first * second, first + second))
    return ratio(both, either / 2)
