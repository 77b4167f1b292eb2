"""Proportional prioritization (Schaul et al., arXiv 1511.05952) on a sum tree.

Node n has children 2n and 2n + 1, and the leaves hold priority ** α. Node 0 is not part of the
tree: it keeps the highest leaf so far. A batch moves through the tree a level at a time.
"""

import numpy as np

from rlclaims.replay import rng
from rlclaims.replay.compiled import kernel

FLOOR = 1e-6  # added to each error, so that no sample's chance is zero


def sum_tree(capacity: int) -> np.ndarray:
    tree = np.zeros(2 << max(capacity - 1, 1).bit_length(), np.float32)
    tree[0] = 1
    return tree


@kernel
def _resum(tree: np.ndarray, slots: np.ndarray) -> None:
    leaves = len(tree) // 2
    level, shift = leaves // 2, 1
    while level:
        parents, children = tree[level : 2 * level], tree[2 * level : 4 * level]
        if level <= 8 * len(slots):  # a sweep vectorizes, and is cheaper than scattered sums
            for n in range(level):
                parents[n] = children[2 * n] + children[2 * n + 1]
        else:
            for slot in slots:
                at = np.uint32(slot >> shift)
                parents[at] = children[np.uint32(2 * at)] + children[np.uint32(2 * at + 1)]
        level, shift = level // 2, shift + 1


@kernel
def enter(tree: np.ndarray, slots: np.ndarray) -> None:
    """New samples get the highest priority so far."""
    for slot in slots:
        tree[len(tree) // 2 + slot] = tree[0]
    _resum(tree, slots)


@kernel
def reprioritize(tree: np.ndarray, slots: np.ndarray, errors: np.ndarray, alpha: float) -> None:
    leaves, highest = tree[len(tree) // 2 :], tree[0]
    for i in range(len(slots)):
        priority = np.float32(abs(errors[i]) + FLOOR) ** np.float32(alpha)
        leaves[slots[i]] = priority
        highest = max(highest, priority)
    tree[0] = highest
    _resum(tree, slots)


@kernel
def draw(
    tree: np.ndarray, size: int, beta: float, random: np.ndarray, slots: np.ndarray
) -> np.ndarray:
    """Fill `slots`, one from each equal stretch of the total priority, as in Schaul's B.2.1.

    Returns the importance weights, scaled by the batch's largest.
    """
    batch, leaves = len(slots), len(tree) // 2
    mass, nodes = np.empty(batch), np.ones(batch, np.uint32)
    rng.fill(random, 1, mass)
    stretch = tree[1] / batch
    for i in range(batch):
        mass[i] = (mass[i] + i) * stretch
    level = 1
    while level < leaves:
        for i in range(batch):
            child = np.uint32(2 * nodes[i])
            left = tree[child]
            right = mass[i] >= left
            mass[i] -= left * right
            nodes[i] = child + right
        level *= 2
    weights = np.empty(batch, np.float32)
    for i in range(batch):
        slots[i] = min(nodes[i] - leaves, size - 1)  # rounding can step past the last sample
        weights[i] = tree[np.uint32(leaves + slots[i])]
    lowest = weights.min()
    for i in range(batch):
        weights[i] = (lowest / weights[i]) ** np.float32(beta)
    return weights
