"""Contrastive Experience Replay (Khadilkar and Meisheri, arXiv 2210.17296), for float states."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from rlclaims.replay import percentiles, rules
from rlclaims.replay.compiled import kernel
from rlclaims.replay.uniform import Batch, Ring, UniformReplay, require_range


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
        distance: Callable[[np.ndarray, np.ndarray], ArrayLike] = rules.euclidean,
        tolerance: float = 0,
        contrast: bool = True,
        seed: int | None = None,
    ) -> None:
        super().__init__(capacity, seed=seed)
        require_range("delta", delta, 0, 1)
        require_range("psi", psi, 0, 50)
        require_range("tolerance", tolerance, 0, np.inf)
        self._delta, self._distance = float(delta), distance
        self._tolerance, self._contrast = tolerance, contrast
        self._second = Ring(self._main.capacity)
        self._percentiles = percentiles.percentiles(self._main.capacity, psi)
        self._latest: dict[bytes, dict[int, int]] = {}  # state -> action -> newest sample's id

    def contrastive_samples(self) -> Batch:
        """All that the second buffer holds, oldest first."""
        self._slots(1, 0)
        second = self._second
        return self._batch(second.take(np.arange(second.added)[-len(second) :] % second.capacity))

    def sample(self, batch_size: int, epsilon: float = 0) -> Batch:
        """A share 0.25 − 0.15 ε of the batch, at its start, comes from the second buffer."""
        slots = self._slots(batch_size, epsilon)
        zeta = rules.draw_batch(len(self), len(self._second), float(epsilon), self._random, slots)
        rows = []
        for second, main in zip(self._second.columns, self._main.columns, strict=True):
            rows.append(row := np.empty_like(main, shape=(batch_size, *main.shape[1:])))
            # In its default mode, `take` fills a copy first.
            second.take(slots[:zeta], 0, row[:zeta], "clip")
            main.take(slots[zeta:], 0, row[zeta:], "clip")
        return self._batch(rows)

    def _add(self, states: np.ndarray, actions: np.ndarray, targets: np.ndarray) -> np.ndarray:
        moves = np.ascontiguousarray(self._distance(states[:-1], states[1:]), np.float64)
        if moves.shape != targets.shape or not (np.isfinite(moves) & (moves >= 0)).all():
            raise ValueError(
                f"distance must return a finite size of at least 0 for each of the {len(targets)} "
                f"moves, but returned shape {moves.shape}, starting {moves.flat[:3]}"
            )
        first = self._main.added
        if self._contrast and not self._tolerance:
            self._index(states, actions)
        slots = super()._add(states, actions, targets)
        bounds = percentiles.update(self._percentiles, first, targets)
        ids = []
        for step in rules.admit(moves, targets, self._delta, bounds):
            ids.append(first + step)
            if self._contrast and (other := self._find(states[step], actions[step])) >= 0:
                ids.append(other)
        self._keep(np.array(ids, np.int64), first, [states, actions, targets])
        return slots

    def _keep(self, ids: np.ndarray, first: int, episode: list[np.ndarray]) -> None:
        rows = self._main.take(ids % self._main.capacity)
        fresh = ids >= first  # the start of an episode longer than the buffer is no longer in it
        for column, values in zip(rows, episode, strict=False):
            column[fresh] = values[ids[fresh] - first]
        self._second.extend([*rows[:3], ids])

    def _index(self, states: np.ndarray, actions: np.ndarray) -> None:
        main, latest = self._main, self._latest
        end = main.added + len(actions)
        leaving = np.arange(main.added - len(main), min(end - main.capacity, main.added))
        if len(leaving):
            gone, taken, _, _ = main.take(leaving % main.capacity)
            for key, action, id_ in zip(_keys(gone), taken.tolist(), leaving.tolist(), strict=True):
                if latest[key][action] == id_:
                    del latest[key][action]
                    if not latest[key]:
                        del latest[key]
        arriving = zip(_keys(states), actions.tolist(), range(main.added, end), strict=False)
        for key, action, id_ in list(arriving)[-main.capacity :]:
            latest.setdefault(key, {})[action] = id_

    def _find(self, state: np.ndarray, action: int) -> int:
        if self._tolerance:
            states, actions, _, ids = (column[: len(self)] for column in self._main.columns)
            near = _candidates(states, state, 1.001 * self._tolerance)
            near = near[rules.euclidean(states[near], state) <= self._tolerance]
            near = near[np.argsort(ids[near])]
            newest = dict(zip(actions[near].tolist(), ids[near].tolist(), strict=True))
        else:
            newest = self._latest.get(state.tobytes(), {})
        others = np.array([newest[other] for other in sorted(newest) if other != action], np.int64)
        return rules.recent_contrast(others, -1, 0, self._random)


@kernel
def _candidates(states: np.ndarray, state: np.ndarray, reach: float) -> np.ndarray:
    """The rows within `reach` in every coordinate. Most are ruled out by their first few."""
    within = np.ones(len(states), np.bool_)
    for row in range(len(states)):
        for start in range(0, len(state), 4):
            for i in range(start, min(start + 4, len(state))):
                within[row] &= abs(states[row, i] - state[i]) <= reach
            if not within[row]:
                break
    return np.flatnonzero(within)


def _keys(states: np.ndarray) -> list[bytes]:
    return states.view(f"V{states.shape[1] * states.itemsize}")[:, 0].tolist()
