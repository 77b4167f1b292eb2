"""Proportional prioritization (Schaul et al., arXiv 1511.05952) on a sum tree.

A node has sixteen children, so that one vector operation sums or searches them. Level 0 holds each
sample's priority ** α, and the last level their total.
"""

from typing import NamedTuple

import numpy as np

from rlclaims.replay import lanes, rng
from rlclaims.replay.compiled import kernel
from rlclaims.replay.lanes import BITS, WIDTH
from rlclaims.replay.powers import raise_to

FLOOR = 1e-6  # added to each error, so that no sample's chance is zero
CEILING = 1e28  # of an error, so that a full tree's total is finite


class SumTree(NamedTuple):
    nodes: np.ndarray  # level after level
    starts: np.ndarray  # where each level begins, and the last ends
    highest: np.ndarray  # (1,): of any leaf so far


def sum_tree(capacity: int) -> SumTree:
    counts = [capacity]
    while len(counts) == 1 or counts[-1] > 1:
        counts.append(lanes.padded(counts[-1]) // WIDTH)
    starts = np.cumsum([0, *map(lanes.padded, counts)])
    return SumTree(lanes.zeros(starts[-1]), starts, np.ones(1, np.float32))


@kernel
def _resum(tree: SumTree, slots: np.ndarray) -> None:
    nodes, starts, _ = tree
    for level in range(1, len(starts) - 1):
        children, parents = starts[level - 1], starts[level]
        count = (parents - children) >> BITS
        for i in range(min(count, len(slots))):  # all of the level, or the slots' ancestors in it
            parent = i if count <= len(slots) else np.int64(slots[i]) >> (BITS * level)
            family = lanes.load(nodes, children + WIDTH * parent)
            nodes[np.uint64(parents + parent)] = lanes.total(family)


@kernel
def enter(tree: SumTree, slots: np.ndarray) -> None:
    """New samples get the highest priority so far."""
    for slot in slots:
        tree.nodes[slot] = tree.highest[0]
    _resum(tree, slots)


@kernel
def _extremes(positive: np.ndarray) -> tuple[np.float32, np.float32]:
    """Positive floats are ordered as their bits are, and a search among integers vectorizes."""
    bits, least, most = positive.view(np.int32), np.int32(2**31 - 1), np.int32(0)
    for i in range(len(bits)):
        least, most = min(least, bits[i]), max(most, bits[i])
    return np.int32(least).view(np.float32), np.int32(most).view(np.float32)


@kernel
def reprioritize(tree: SumTree, slots: np.ndarray, errors: np.ndarray, alpha: float) -> None:
    nodes, fresh = tree.nodes, np.empty(len(slots), np.float32)
    for i in range(len(slots)):
        error = abs(errors[i]) + np.float32(FLOOR)
        fresh[i] = error if error < np.float32(CEILING) else np.float32(CEILING)
    raise_to(fresh, alpha)
    for i in range(len(slots)):
        nodes[slots[i]] = fresh[i]
    tree.highest[0] = max(tree.highest[0], _extremes(fresh)[1])
    _resum(tree, slots)


@kernel
def _place(level: np.ndarray, points: np.ndarray, slots: np.ndarray) -> None:
    """Finds the node under each point, and leaves in `points` how far into that node it lies.

    Point i comes as a fraction of the i-th equal stretch of the level's total. So the first point
    at or past a node's edge is found by division, with no search.
    """
    batch, edges, edge = len(slots), np.empty(len(level)), 0.0
    for node in range(len(level)):
        edges[node] = edge
        edge += level[node]
    stretch, stretches = edge / batch, batch / edge
    for i in range(batch):
        points[i] = (points[i] + np.int32(i)) * stretch
    begins = np.zeros(batch + 1, np.uint32)  # the last node of those whose first point this is
    for node in range(len(level)):
        point = np.uint64(min(int(edges[node] * stretches), batch - 1))
        begins[point + np.uint64(points[point] < edges[node])] = node
    under = np.uint32(0)
    for i in range(batch):
        slots[i] = under = max(under, begins[i])
        points[i] -= edges[under]


@kernel
def draw(
    tree: SumTree, size: int, beta: float, random: np.ndarray, slots: np.ndarray
) -> np.ndarray:
    """Fill `slots`, one from each equal stretch of the total priority, as in Schaul's B.2.1.

    Returns the importance weights, scaled by the batch's largest.
    """
    nodes, starts, _ = tree
    batch, points, top = len(slots), np.empty(len(slots)), 0
    rng.fill(random, points)
    while (size - 1) >> (BITS * top) >= batch:  # the finest level no longer than the batch
        top += 1
    _place(nodes[starts[top] : starts[top] + ((size - 1) >> (BITS * top)) + 1], points, slots)
    for level in range(top - 1, -1, -1):
        start, last = starts[level], (size - 1) >> (BITS * level)
        for i in range(batch):
            eldest = WIDTH * np.int64(slots[i])
            edges = lanes.running_totals(lanes.load(nodes, start + eldest))
            # Rounding can step past the last child, or the last sample.
            child = min(lanes.count_up_to(edges, np.float32(points[i])), WIDTH - 1)
            slots[i] = min(eldest + child, last)
            if level and child:
                points[i] -= lanes.lane(edges, child - 1)
    weights = np.empty(batch, np.float32)
    for i in range(batch):
        weights[i] = nodes[slots[i]]
    lowest, _ = _extremes(weights)
    for i in range(batch):
        weights[i] = lowest / weights[i]
    raise_to(weights, beta)
    return weights
