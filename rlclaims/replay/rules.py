"""CER's rules (Algorithm 1), as kernels that compiled training loops can call too."""

import numpy as np

from rlclaims.replay import rng
from rlclaims.replay.compiled import kernel


def euclidean(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The paper's Δ: the 2-norm of each move."""
    return np.linalg.norm(np.subtract(after, before, dtype=np.float64), axis=-1)


@kernel
def admit(moves: np.ndarray, targets: np.ndarray, delta: float, bounds: np.ndarray) -> np.ndarray:
    """An episode's steps with a large move, and a target at or beyond either percentile."""
    admitted, count = np.empty(len(moves), np.int64), 0
    large = delta * moves.max()
    for t in range(len(moves)):
        if moves[t] >= large and (targets[t] <= bounds[0] or targets[t] >= bounds[1]):
            admitted[count] = t
            count += 1
    return admitted[:count]


@kernel
def recent_contrast(latest: np.ndarray, action: int, oldest: int, random: np.ndarray) -> int:
    """The most recent sample of another action, that action drawn at random; -1 if none.

    Samples go by serial number. `latest` has each action's newest in the state at hand, and those
    before `oldest` have left the buffer.
    """
    choices = 0
    for other in range(len(latest)):
        choices += other != action and latest[other] >= oldest
    if choices:
        skip = rng.below(random, choices)
        for other in range(len(latest)):
            skip -= other != action and latest[other] >= oldest
            if skip < 0:
                return latest[other]
    return -1


@kernel
def draw_batch(
    main: int, contrastive: int, epsilon: float, random: np.ndarray, slots: np.ndarray
) -> int:
    """Fill `slots` with replacement from buffers of these sizes. The first ζ are contrastive."""
    zeta = int((0.25 - 0.15 * epsilon) * len(slots)) if contrastive else 0
    rng.fill_below(random, contrastive, slots[:zeta])
    rng.fill_below(random, main, slots[zeta:])
    return zeta
