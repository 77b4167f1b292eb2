"""How often each episode is in each resample: (1 + resamples, episodes). Row 0 is the data."""

from pathlib import Path

import numpy as np

from rlclaims.artifacts.arrays import read_arrays, write_arrays


def write_resamples(path: Path, weights: np.ndarray) -> None:
    write_arrays(path, "resamples", {"weights": weights})


def read_resamples(path: Path) -> np.ndarray:
    return read_arrays(path, "resamples")["weights"]
