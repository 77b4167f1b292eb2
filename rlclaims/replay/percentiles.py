"""The ψ-th and (100 − ψ)-th percentiles of a ring buffer, exactly, at O(log n) a sample.

Each percentile splits the samples between two heaps, whose tops are the order statistics on
either side of it. Heap 2p holds the lower part, negated so that all four are min-heaps.
"""

from typing import NamedTuple

import numpy as np

from rlclaims.replay.compiled import inlined, kernel


class Percentiles(NamedTuple):
    shares: np.ndarray  # (2,)
    keys: np.ndarray  # (4, capacity)
    slots: np.ndarray  # (4, capacity): whose key it is
    places: np.ndarray  # (4, capacity): where a slot is in each heap, or -1
    sizes: np.ndarray  # (4,)


def percentiles(capacity: int, psi: float) -> Percentiles:
    return Percentiles(
        np.array([psi, 100 - psi]) / 100,
        np.zeros((4, capacity)),
        np.zeros((4, capacity), np.int32),
        np.full((4, capacity), -1, np.int32),
        np.zeros(4, np.int64),
    )


@kernel
def _settle(heaps: Percentiles, heap: int, at: int, key: float, slot: int) -> None:
    """Fill the hole `at` with a key, moving it up or down to where it belongs."""
    _, keys, slots, places, sizes = heaps
    while True:
        other = (at - 1) >> 1
        if at == 0 or keys[heap, other] <= key:
            other = 2 * at + 1
            if other + 1 < sizes[heap]:
                other += keys[heap, other + 1] < keys[heap, other]
            if other >= sizes[heap] or keys[heap, other] >= key:
                break
        keys[heap, at], slots[heap, at] = keys[heap, other], slots[heap, other]
        places[heap, slots[heap, at]] = at
        at = other
    keys[heap, at], slots[heap, at], places[heap, slot] = key, slot, at


@inlined
def _push(heaps: Percentiles, heap: int, key: float, slot: int) -> None:
    heaps.sizes[heap] += 1
    _settle(heaps, heap, heaps.sizes[heap] - 1, key, slot)


@inlined
def _remove(heaps: Percentiles, heap: int, slot: int) -> None:
    at = np.int64(heaps.places[heap, slot])
    heaps.places[heap, slot] = -1
    heaps.sizes[heap] -= 1
    last = heaps.sizes[heap]
    if at != last:
        _settle(heaps, heap, at, heaps.keys[heap, last], np.int64(heaps.slots[heap, last]))  # type: ignore[arg-type]


@kernel
def update(heaps: Percentiles, first: int, targets: np.ndarray) -> np.ndarray:
    """Write samples `first`, `first` + 1, ... into the ring; return NumPy's percentiles."""
    shares, keys, slots, places, sizes = heaps
    bounds = np.empty(2)
    for p in range(2):
        lower, upper = 2 * p, 2 * p + 1
        for i in range(len(targets)):
            slot = (first + i) % keys.shape[1]
            held = lower if places[lower, slot] >= 0 else upper
            if places[held, slot] >= 0:
                _remove(heaps, held, slot)
            if sizes[upper] and targets[i] >= keys[upper, 0]:
                _push(heaps, upper, targets[i], slot)
            else:
                _push(heaps, lower, -targets[i], slot)
        rank = (sizes[lower] + sizes[upper] - 1) * shares[p]
        while sizes[lower] != int(rank) + 1:
            source = lower if sizes[lower] > int(rank) + 1 else upper
            key, top = keys[source, 0], int(slots[source, 0])
            _remove(heaps, source, top)
            _push(heaps, source ^ 1, -key, top)
        bounds[p] = -keys[lower, 0]
        if sizes[upper]:
            bounds[p] += (keys[upper, 0] - bounds[p]) * (rank - int(rank))
    return bounds
