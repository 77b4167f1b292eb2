"""The paper's whole method in memory, on a sample."""

from typing import NamedTuple, Self

import numpy as np

from rlclaims.studies.codebooks.frames import FramesAt
from rlclaims.studies.codebooks.method import crops
from rlclaims.studies.codebooks.method.measures import Measures, measure
from rlclaims.studies.codebooks.method.occurrences import Occurrences
from rlclaims.studies.codebooks.params import Analyze, Embed, Sweep


class Sample(NamedTuple):
    frames: np.ndarray
    tokens: np.ndarray
    episode: np.ndarray

    @classmethod
    def of(
        cls, frames_at: FramesAt, tokens: np.ndarray, episode: np.ndarray, params: Sweep
    ) -> Self:
        rows = crops.subsample(len(episode), params.frames, np.random.default_rng(params.seed))
        return cls(frames_at(rows), tokens[rows], episode[rows])


def measure_maps(
    sample: Sample,
    maps: np.ndarray,
    codes: int,
    embed_boxes: crops.EmbedBoxes,
    weights: np.ndarray,
    embed: Embed,
    analyze: Analyze,
) -> Measures:
    """From the heatmaps (frames, positions, H, W) of the sample's tokens."""
    tokens = sample.tokens
    boxes = crops.find_boxes(maps, tokens, embed.threshold, embed.min_area)
    boxes, todo = crops.sample(
        boxes.assign(episode=sample.episode[boxes["frame"]]), embed.crops, embed.seed
    )
    vectors = embed_boxes(sample.frames, todo)
    occurrences = Occurrences(
        tokens, maps.max(axis=(2, 3)) > 0, sample.episode, weights.shape[1], codes, embed.counted
    )
    return measure(
        occurrences,
        lambda frame, position: maps[frame, position],
        boxes[boxes["sampled"]],
        lambda rows: vectors[rows].astype(np.float32),
        weights,
        analyze,
    )
