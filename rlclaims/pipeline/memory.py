"""How much memory a run takes, and how many workers that leaves room for."""

import psutil

from rlclaims.pipeline import machine

GB = 1e9
PROCESS_BYTES = 0.8 * GB  # of a stage or a worker: its libraries, and a shard's arrays


def needed(data: float, workers: int) -> float:
    """Bytes, with two stages side by side where there are the cores. One worker is its stage."""
    return data + min(machine.cores(), 2) * (workers + (workers > 1)) * PROCESS_BYTES


def workers_that_fit(data: float) -> int:
    """Beside `data` bytes: at most one a core, and at least one."""
    total = psutil.virtual_memory().total
    return next((n for n in range(machine.cores(), 1, -1) if needed(data, n) <= total), 1)
