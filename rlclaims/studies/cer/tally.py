"""Percentiles of the main buffer's targets, by counting: a grid allows only a few hundred."""

from typing import NamedTuple

import numpy as np

from rlclaims.replay.compiled import kernel


class Tally(NamedTuple):
    shares: np.ndarray  # (2,): ψ and 100 − ψ percent
    values: np.ndarray  # every possible target, in order
    counts: np.ndarray  # of each in the buffer
    ranks: np.ndarray  # (capacity,): each sample's place in `values`


def tally(capacity: int, psi: float, possible: np.ndarray) -> Tally:
    values = np.unique(possible)
    counts, ranks = np.zeros(len(values), np.int64), np.zeros(capacity, np.uint32)
    return Tally(np.array([psi, 100 - psi]) / 100, values, counts, ranks)


@kernel
def update(tally: Tally, first: int, targets: np.ndarray) -> np.ndarray:
    """As `rlclaims.replay.percentiles.update`, for targets that are among the tally's values."""
    shares, values, counts, ranks = tally
    rank, slot = int(np.searchsorted(values, targets[0])), first % len(ranks)
    for i, target in enumerate(targets):
        while values[rank] < target:  # an episode's targets change little from step to step
            rank += 1
        while values[rank] > target:
            rank -= 1
        counts[ranks[slot]] -= first + i >= len(ranks)
        counts[rank] += 1
        ranks[slot], slot = rank, slot + 1 if slot + 1 < len(ranks) else 0
    held, bounds, rank, seen = min(first + len(targets), len(ranks)), np.empty(2), 0, counts[0]
    for p in range(2):
        position = (held - 1) * shares[p]
        while seen <= int(position):
            rank += 1
            seen += counts[rank]
        following = rank
        if seen == int(position) + 1 < held:
            following += 1 + int(np.argmax(counts[rank + 1 :] > 0))
        bounds[p] = values[rank] + (values[following] - values[rank]) * (position % 1)
    return bounds
