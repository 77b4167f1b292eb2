"""Which steps enter CER's second buffer, and with which contrasts, however a buffer stores them."""

import hashlib
from collections import deque
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from rlclaims.replay import percentiles, rules
from rlclaims.replay.compiled import kernel
from rlclaims.replay.uniform import require_range

Distance = Callable[[np.ndarray, np.ndarray], ArrayLike]
LONGEST_KEY = 512  # bytes; a larger state, such as a picture, is indexed by its digest


class Admission:
    """Picks large moves whose targets are unusual among the last `capacity`."""

    def __init__(self, capacity: int, delta: float, psi: float, distance: Distance) -> None:
        require_range("delta", delta, 0, 1)
        require_range("psi", psi, 0, 50)
        if not callable(distance):
            raise TypeError(f"distance must be a function of (before, after), not {distance!r}")
        self._delta, self._distance, self._seen = float(delta), distance, 0
        self._percentiles = percentiles.percentiles(capacity, psi)

    def moves(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """The distance gets float copies: it may work in place, and bytes would wrap around."""
        kind = np.result_type(before, np.float32)
        found = self._distance(before.astype(kind), after.astype(kind))
        moves = np.ascontiguousarray(found, np.float64)
        if moves.shape != (len(before),) or not (np.isfinite(moves) & (moves >= 0)).all():
            raise ValueError(
                f"distance must return a finite size of at least 0 for each of the {len(before)} "
                f"moves, but returned shape {moves.shape}, starting {moves.flat[:3]}"
            )
        return moves

    def admit(self, moves: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Counts an episode's targets in, and returns its admitted steps."""
        bounds = percentiles.update(self._percentiles, self._seen, targets)
        self._seen += len(targets)
        return rules.admit(moves, targets, self._delta, bounds)


class Contrasts:
    """Finds a sample with a like state and another action, in a ring of `capacity` samples.

    Samples go by serial number, and lie in the slot that is their number modulo the capacity.
    """

    def __init__(self, capacity: int, tolerance: float, random: np.ndarray) -> None:
        require_range("tolerance", tolerance, 0, np.inf)
        self._capacity, self._tolerance, self._random = capacity, float(tolerance), random
        self._added = 0
        self._held: deque[tuple[bytes, int]] = deque()  # states and actions, oldest first
        self._newest: dict[bytes, dict[int, int]] = {}  # state -> action -> sample

    def add(self, states: np.ndarray, actions: np.ndarray) -> None:
        first, self._added = self._added, self._added + len(actions)
        if self._tolerance:
            return
        held, newest = self._held, self._newest
        held.extend(arriving := list(zip(_keys(states), actions.tolist(), strict=True)))
        for sample, (key, action) in enumerate(arriving, first):
            newest.setdefault(key, {})[action] = sample
        for sample in range(self._added - len(held), self._added - self._capacity):
            key, action = held.popleft()
            if newest[key][action] == sample:
                del newest[key][action]
                if not newest[key]:
                    del newest[key]

    def beside(
        self, samples: np.ndarray, states: np.ndarray, actions: np.ndarray, *ring: np.ndarray
    ) -> np.ndarray:
        """Each sample, then its contrast if it has one. `ring` is the states and actions held."""
        if self._tolerance:
            choices = [self._near(state, *ring) for state in states]
        else:
            choices = [self._newest.get(key, {}) for key in _keys(states)]
        found = []
        for sample, newest, action in zip(samples.tolist(), choices, actions.tolist(), strict=True):
            others = np.array([newest[a] for a in sorted(newest) if a != action], np.int64)
            found += [sample, rules.recent_contrast(others, -1, 0, self._random)]
        return np.array([sample for sample in found if sample >= 0], np.int64)

    def _near(self, state: np.ndarray, ring: np.ndarray, actions: np.ndarray) -> dict[int, int]:
        slots = _candidates(ring, state, 1.001 * self._tolerance)
        slots = slots[rules.euclidean(ring[slots], state) <= self._tolerance]
        last = self._added - 1
        samples = np.sort(last - (last - slots) % self._capacity)
        return dict(zip(actions[samples % self._capacity].tolist(), samples.tolist(), strict=True))


@kernel
def _candidates(states: np.ndarray, state: np.ndarray, reach: float) -> np.ndarray:
    """The rows within `reach` in every coordinate. Most are ruled out by their first few."""
    within = np.ones(len(states), np.bool_)
    for row in range(len(states)):
        for start in range(0, len(state), 4):
            for i in range(start, min(start + 4, len(state))):
                within[row] &= abs(np.float64(states[row, i]) - state[i]) <= reach
            if not within[row]:
                break
    return np.flatnonzero(within)


def _keys(states: np.ndarray) -> list[bytes]:
    if states.dtype.kind == "f":
        states = states + 0  # turns -0.0 into 0.0, so that equal states have equal bytes
    states = np.ascontiguousarray(states)
    if (size := states.shape[1] * states.itemsize) > LONGEST_KEY:
        return [hashlib.sha256(state).digest() for state in states]
    return states.view(f"V{size}")[:, 0].tolist()
