"""The paper's whole method in memory, on a sample: for the sweep and the positive control."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from lightning_modules.predict import Embeddings, Heatmaps
from rlclaims.artifacts.shards import Shards
from rlclaims.codes.params import GradCam
from rlclaims.codes.protocol import CodeTokenizer, encode
from rlclaims.studies.codebooks.method import crops
from rlclaims.studies.codebooks.method.cooccurrence import Sightings
from rlclaims.studies.codebooks.method.measures import Measures, measure
from rlclaims.studies.codebooks.params import Analyze, Embed


class Sample(NamedTuple):
    frames: np.ndarray
    episode: np.ndarray
    episodes: int

    @classmethod
    def of(cls, stored: Shards, frames: int, seed: int) -> Self:
        rows = crops.subsample(len(stored), frames, np.random.default_rng(seed))
        episode = stored.column("episode")
        return cls(stored.gather("frames", rows), episode[rows], int(episode.max()) + 1)


def measure_reading(
    tokenizer: CodeTokenizer,
    sample: Sample,
    cam: GradCam,
    embed: Embed,
    analyze: Analyze,
    weights: Path,
) -> Measures:
    frames, episode, episodes = sample
    tokens = encode(tokenizer, frames)
    heat = Heatmaps(tokenizer, cam).of(frames, tokens)
    boxes = crops.find_boxes(heat["maps"], tokens, embed.threshold, embed.min_area)
    kept = boxes.iloc[crops.subsample(len(boxes), embed.crops, np.random.default_rng(embed.seed))]
    todo, which = crops.distinct(kept)
    vectors = Embeddings(weights, embed.precision).of(frames, todo, embed.crop_size)
    seen = Sightings(
        tokens, heat["peaks"] > 0, episode, episodes, len(tokenizer.codebook), embed.counted
    )
    return measure(
        seen,
        lambda frame, position: heat["maps"][frame, position],
        kept.assign(embedding=which, episode=episode[kept["frame"]]),
        lambda rows: vectors[rows].astype(np.float32),
        analyze,
    )
