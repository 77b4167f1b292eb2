"""Which crops are embedded."""

import numpy as np
import pandas as pd

from rlclaims.studies.codebooks.method import crops
from rlclaims.studies.codebooks.method.cooccurrence import Sightings, top_pairs

PAIR_FRAMES = 100
RANDOM_BOXES = 1000


def select(
    boxes: pd.DataFrame, seen: Sightings, limit: int | None, rng: np.random.Generator
) -> tuple[pd.DataFrame, np.ndarray]:
    """The boxes with `sampled` and `embedding` (a row number, or -1), and those rows' boxes.

    Beside the uniform sample come the crops of the top two pairs, which are too rare to turn up
    in it, and random boxes for Figure 2a's other baseline.
    """
    sampled = np.zeros(len(boxes), bool)
    sampled[crops.subsample(len(boxes), limit, rng)] = True
    wanted = sampled.copy()
    for pair in top_pairs(seen.presence, 2)[["first", "second"]].to_numpy():
        frames = rng.permutation(np.flatnonzero(seen.together(*pair)))[:PAIR_FRAMES]
        wanted |= (boxes["frame"].isin(frames) & boxes["code"].isin(pair)).to_numpy()
    like = boxes.iloc[crops.subsample(len(boxes), min(RANDOM_BOXES, sampled.sum()), rng)]
    extra = crops.random_boxes(like, len(seen.tokens), rng)
    table = pd.concat([boxes, extra], ignore_index=True).astype(np.int32)
    wanted = np.append(wanted, np.ones(len(extra), bool))
    todo, which = crops.distinct(table[wanted])
    embedding = np.full(len(table), -1, np.int32)
    embedding[wanted] = which
    return table.assign(
        episode=seen.episode[table["frame"]],
        sampled=np.append(sampled, np.zeros(len(extra), bool)),
        embedding=embedding,
    ), todo
