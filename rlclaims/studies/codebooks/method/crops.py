"""From heatmaps to boxes: threshold, connected components, bounding boxes."""

import hashlib
from collections.abc import Callable

import cv2
import numpy as np
import pandas as pd

from rlclaims.envs.screen import FRAME

BOX = ["top", "left", "height", "width"]
EmbedBoxes = Callable[[np.ndarray, np.ndarray], np.ndarray]  # frames, `distinct` rows -> (N, 2048)


def find_boxes(
    maps: np.ndarray, tokens: np.ndarray, threshold: float, min_area: int
) -> pd.DataFrame:
    """A row for each region of maps (frames, positions, H, W): frame, position, code and box."""
    rows = []
    for frame, position in np.argwhere(maps.any(axis=(2, 3))).tolist():
        large = cv2.resize(maps[frame, position].astype(np.float32), (FRAME, FRAME))  # bilinear
        mask = (large >= threshold * large.max()).view(np.uint8)
        regions = cv2.connectedComponentsWithStats(mask, connectivity=8)[2][1:]
        for left, top, width, height, area in regions.tolist():
            if area >= min_area:
                rows.append((frame, position, top, left, height, width))
    boxes = pd.DataFrame(rows, columns=["frame", "position", *BOX]).astype(np.int32)
    boxes.insert(2, "code", tokens[boxes["frame"], boxes["position"]].astype(np.int32))
    return boxes


def subsample(total: int, limit: int | None, rng: np.random.Generator) -> np.ndarray:
    """Up to `limit` of the numbers below `total`, uniformly and in order."""
    return np.sort(rng.permutation(total)[:limit])


def random_boxes(like: pd.DataFrame, frames: int, rng: np.random.Generator) -> pd.DataFrame:
    """Boxes of the same sizes, anywhere in any frame. They belong to no code."""
    return like.assign(
        frame=rng.integers(frames, size=len(like)),
        position=-1,
        code=-1,
        top=rng.integers(FRAME + 1 - like["height"].to_numpy()),
        left=rng.integers(FRAME + 1 - like["width"].to_numpy()),
    )


def distinct(boxes: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The distinct (frame, top, left, height, width), in order, and which one each row is."""
    return np.unique(boxes[["frame", *BOX]].to_numpy(), axis=0, return_inverse=True)


def sample(boxes: pd.DataFrame, limit: int | None, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """The boxes with `sampled` and `embedding` (a row number, or -1), and those rows' boxes.

    The sample is uniform. All models take the (frame, position) pairs in the same random order, so
    those that crop whole cells share most of their pictures.
    """
    places = boxes[["frame", "position"]].astype(np.int64).assign(seed=seed)
    turn = pd.util.hash_pandas_object(places, index=False).to_numpy()
    rows = np.sort(turn.argsort(kind="stable")[:limit])
    embedding = np.full(len(boxes), -1, np.int32)
    todo, embedding[rows] = distinct(boxes.iloc[rows])
    return boxes.reset_index(drop=True).assign(sampled=embedding >= 0, embedding=embedding), todo


def keys(frames: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """For rows of (frame, top, left, height, width), names that only equal pictures share."""
    pictures = (frames[f, y : y + h, x : x + w] for f, y, x, h, w in boxes)
    digests = (hashlib.sha256(bytes(p.shape) + p.tobytes()).hexdigest() for p in pictures)
    return np.array(list(digests), "S24")


def cut(frames: np.ndarray, boxes: np.ndarray, size: int) -> np.ndarray:
    """Rows of (frame, top, left, height, width) -> uint8 (N, size, size, 3)."""
    return np.stack(
        [cv2.resize(frames[f, y : y + h, x : x + w], (size, size)) for f, y, x, h, w in boxes]
    )
