"""Embeddings by the picture that they are of, so that no picture is embedded twice."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rlclaims.artifacts.arrays import read_arrays

KIND = "embeddings"


class Library:
    """A folder of parts, each with `keys` and their `vectors`, all from the same embedder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()

    def _parts(self) -> Iterator[tuple[Path, np.ndarray]]:
        paths = sorted(self._folder.glob("part-*.npz"))
        return ((path, read_arrays(path, KIND, ["keys"])["keys"]) for path in paths)

    def lacks(self, keys: np.ndarray) -> np.ndarray:
        return ~np.isin(keys, np.concatenate([keys[:0], *(held for _, held in self._parts())]))

    def place_for(self, keys: np.ndarray) -> Path:
        return self._folder / f"part-{hashlib.sha256(keys.tobytes()).hexdigest()[:16]}.npz"

    def fill(self, keys: np.ndarray, vectors: np.ndarray) -> None:
        """Write the embeddings of sorted `keys` into `vectors`."""
        for path, held in self._parts():
            if (wanted := np.isin(held, keys)).any():
                found = read_arrays(path, KIND, ["vectors"])["vectors"]
                vectors[np.searchsorted(keys, held[wanted])] = found[wanted]
