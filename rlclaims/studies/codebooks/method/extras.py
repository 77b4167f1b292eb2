"""The few crops that the analysis needs beside the uniform sample."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rlclaims.studies.codebooks.frames import FramesAt
from rlclaims.studies.codebooks.method import crops
from rlclaims.studies.codebooks.method.consistency import EmbeddingsAt
from rlclaims.studies.codebooks.method.cooccurrence import top_pairs
from rlclaims.studies.codebooks.method.occurrences import Occurrences
from rlclaims.studies.codebooks.method.pairs import PAIR_CROPS
from rlclaims.studies.codebooks.thresholds import SHOWN_PAIRS

PAIR_FRAMES = 100
RANDOM_BOXES = 1000


def with_extras(
    boxes: pd.DataFrame,
    embeddings_at: EmbeddingsAt,
    countings: Sequence[Occurrences],
    frames_at: FramesAt,
    embed: crops.EmbedBoxes,
    seed: int,
) -> tuple[pd.DataFrame, EmbeddingsAt]:
    """Add to the sample the crops of the top pairs, which are too rare to turn up in it, and
    random boxes for Figure 2a's other baseline. Each of `countings` has its own top pairs.
    """
    rng = np.random.default_rng(seed)
    sampled = boxes["sampled"].sum()
    wanted = np.zeros(len(boxes), bool)
    for occurrences in countings:
        for pair in top_pairs(occurrences.presence, SHOWN_PAIRS)[["first", "second"]].to_numpy():
            frames = rng.permutation(np.flatnonzero(occurrences.together(*pair)))[:PAIR_FRAMES]
            own = np.flatnonzero(boxes["frame"].isin(frames) & boxes["code"].isin(pair))
            wanted[own[crops.subsample(len(own), min(PAIR_CROPS, sampled // 4), rng)]] = True
    like = boxes.iloc[crops.subsample(len(boxes), min(RANDOM_BOXES, sampled), rng)]
    random = crops.random_boxes(like, len(occurrences.tokens), rng).assign(sampled=False)
    table = pd.concat([boxes, random], ignore_index=True)
    wanted = np.append(wanted & ~boxes["sampled"], np.ones(len(random), bool))

    todo, which = crops.distinct(table[wanted])
    frames, todo[:, 0] = np.unique(todo[:, 0], return_inverse=True)
    extras, embedding = (
        embed(frames_at(frames), todo),
        table["embedding"].to_numpy(np.int64, copy=True),
    )
    stored = embedding.max(initial=-1) + 1
    embedding[wanted] = stored + which

    def either_at(rows: np.ndarray) -> np.ndarray:
        vectors = embeddings_at(rows.clip(max=stored - 1))
        vectors[rows >= stored] = extras[rows[rows >= stored] - stored]
        return vectors

    return table.assign(embedding=embedding, episode=occurrences.episode[table["frame"]]), either_at
