"""A Parquet table of boxes, and beside it the fp16 embeddings of the distinct crops."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from rlclaims.artifacts.files import check_stamp, reading, stamp, writing


def write_crops(folder: Path, boxes: pd.DataFrame, parts: Iterable[np.ndarray], width: int) -> None:
    """`parts` are the embeddings, in the order of the table's `embedding` column."""
    rows = int(np.max(boxes["embedding"].to_numpy(), initial=-1)) + 1
    with writing(folder / "embeddings.npy") as scratch, scratch.open("wb") as file:
        header = {"descr": "<f2", "fortran_order": False, "shape": (rows, width)}
        np.lib.format.write_array_header_1_0(file, header)
        for part in parts:
            file.write(part.astype("<f2").tobytes())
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
