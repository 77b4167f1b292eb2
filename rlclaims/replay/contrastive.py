"""Contrastive Experience Replay (Khadilkar and Meisheri, arXiv 2210.17296), for float states."""

import numpy as np

from rlclaims.replay import rules
from rlclaims.replay.admission import Admission, Contrasts, Distance
from rlclaims.replay.uniform import Batch, Ring, UniformReplay, mix


class ContrastiveReplay(UniformReplay):
    """Keeps a second buffer of large moves with unusual targets, each beside a contrast.

    `distance` takes the states before and after an episode's steps, both (T, D), and returns the
    size of each move, (T,). A contrast's state lies within `tolerance` (2-norm) of the admitted
    one. At 0 that is a lookup; above 0 each admitted step scans the buffer.
    """

    def __init__(
        self,
        capacity: int = 2**16,
        delta: float = 0.99,
        psi: float = 10,
        *,
        distance: Distance = rules.euclidean,
        tolerance: float = 0,
        contrast: bool = True,
        seed: int | None = None,
    ) -> None:
        super().__init__(capacity, seed=seed)
        self._second, self._contrast = Ring(self._main.capacity), contrast
        self._admission = Admission(self._main.capacity, delta, psi, distance)
        self._contrasts = Contrasts(self._main.capacity, tolerance, self._random)

    def contrastive_samples(self) -> Batch:
        """All that the second buffer holds, oldest first."""
        with self._lock:
            self._require_samples()
            return self._batch(self._second.take(self._second.oldest_first()))

    def _draw(self, slots: np.ndarray, epsilon: float) -> Batch:
        """A share 0.25 − 0.15 ε of the batch, at its start, comes from the second buffer."""
        zeta = rules.draw_batch(len(self), len(self._second), epsilon, self._random, slots)
        return self._batch(mix(self._second.columns, self._main.columns, slots, zeta))

    def _add(self, states: np.ndarray, actions: np.ndarray, targets: np.ndarray) -> np.ndarray:
        moves, first = self._admission.moves(states[:-1], states[1:]), self._main.added
        slots = super()._add(states, actions, targets)
        steps = self._admission.admit(moves, targets)
        ids = first + steps
        if self._contrast:
            self._contrasts.add(states[:-1], actions)
            held = (column[: len(self)] for column in self._main.columns[:2])
            ids = self._contrasts.beside(ids, states[steps], actions[steps], *held)
        rows = self._main.take(ids % self._main.capacity)
        fresh = ids >= first  # the start of an episode longer than the buffer is no longer in it
        for column, values in zip(rows, (states, actions, targets), strict=False):
            column[fresh] = values[ids[fresh] - first]
        self._second.extend([*rows[:3], ids])
        return slots
