"""A Parquet table of boxes, and beside it the fp16 embeddings of the distinct crops."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from rlclaims.artifacts.files import check_stamp, reading, stamp, writing


@contextmanager
def writing_crops(folder: Path, boxes: pd.DataFrame, width: int) -> Iterator[np.ndarray]:
    """Yields the array to fill, whose rows the table's `embedding` column names."""
    rows = int(np.max(boxes["embedding"].to_numpy(), initial=-1)) + 1
    with writing(folder / "embeddings.npy") as scratch:
        yield (vectors := np.lib.format.open_memmap(scratch, "w+", "<f2", (rows, width)))
        vectors.flush()
    boxes.attrs = {"format": stamp("crops")}
    with writing(folder / "boxes.parquet") as scratch:
        boxes.to_parquet(scratch, index=False)


def read_boxes(folder: Path) -> pd.DataFrame:
    path = folder / "boxes.parquet"
    with reading(path):
        boxes = pd.read_parquet(path)
    check_stamp(path, "crops", boxes.attrs.pop("format", None))
    return boxes


def read_embeddings(folder: Path, rows: np.ndarray) -> np.ndarray:
    """In fp32. The file is mapped afresh for each part, so its pages never pile up in memory."""
    path = folder / "embeddings.npy"
    with reading(path):
        vectors = np.empty((len(rows), np.load(path, mmap_mode="r").shape[1]), np.float32)
        for start in range(0, len(rows), 4096):
            vectors[start : start + 4096] = np.load(path, mmap_mode="r")[rows[start : start + 4096]]
    return vectors
