"""Named arrays in an npz file: episodes, heatmaps, replay runs and examples."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from rlclaims.artifacts.files import check_stamp, reading, stamp, writing

Arrays = dict[str, np.ndarray]


def write_arrays(path: Path, kind: str, arrays: Mapping[str, Any]) -> None:
    with writing(path) as scratch:
        np.savez_compressed(scratch, allow_pickle=False, format=stamp(kind), **arrays)


def read_arrays(path: Path, kind: str, names: Iterable[str] | None = None) -> Arrays:
    """Only the arrays asked for are decompressed."""
    with reading(path), path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        check_stamp(path, kind, str(archive.get("format")))
        return {name: archive[name] for name in names or archive if name != "format"}
