"""What Crafter knows to be in each frame, beside what a model made of it."""

from typing import NamedTuple

import numpy as np

from rlclaims.codes.protocol import Shape


class Truth(NamedTuple):
    tiles: np.ndarray  # (frames, 7, 9)
    inventory: np.ndarray  # (frames, 16)
    episode: np.ndarray  # (frames,)

    def at(self, rows: np.ndarray) -> "Truth":
        return Truth(*(column[rows] for column in self))


class Tokenized(NamedTuple):
    """A sample of frames under one model."""

    frames: np.ndarray
    tokens: np.ndarray
    truth: Truth
    shape: Shape
    weights: np.ndarray  # (resamples, episodes)
