"""The held-out frames, which need not fit in memory."""

from collections.abc import Callable

import numpy as np

FramesAt = Callable[[np.ndarray], np.ndarray]  # row numbers -> uint8 (N, 64, 64, 3)
AT_ONCE = 8192


def in_parts(frames: int) -> list[np.ndarray]:
    """All row numbers, in runs whose frames take 100 MB at most."""
    return np.split(np.arange(frames), range(AT_ONCE, frames, AT_ONCE))
