"""Where each code occurs: in which frames and episodes, and at which positions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse


@dataclass
class Occurrences:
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

    def thinned(self, share: float, seed: int) -> Self:
        """With random (code, position) pairs' maps set to zero, until `share` of all are not."""
        positions = self.tokens.shape[1]
        pair = self.tokens.astype(np.int64) * positions + np.arange(positions)
        counts = np.bincount(pair[self.nonzero], minlength=self.codes * positions)
        order, kept = np.random.default_rng(seed).permutation(len(counts)), counts > 0
        kept[order] = counts[order].cumsum() - counts[order] / 2 <= share * pair.size
        return replace(self, nonzero=self.nonzero & kept[pair])

    def keeps(self, crops: pd.DataFrame) -> np.ndarray:
        """Which of the crops come from a map that is not zero here."""
        position = crops["position"].to_numpy()
        return self.nonzero[crops["frame"].to_numpy(), position] & (position >= 0)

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

    def by_position(self) -> np.ndarray:
        """(codes, positions): how often each code is selected where."""
        return np.stack([np.bincount(column, minlength=self.codes) for column in self.tokens.T], 1)
