"""Uniform replay, whose interface and storage the other two buffers share."""

from numbers import Integral
from threading import RLock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rlclaims.replay import rng

MAX_SAMPLES = 2**30


class Batch(NamedTuple):
    states: np.ndarray
    actions: np.ndarray
    targets: np.ndarray
    weights: np.ndarray  # of each sample's loss: ones, except in prioritized replay
    ids: np.ndarray  # the serial number of each, counting all samples ever added


def require_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise ValueError(f"{name} must be from {low} to {high}, not {value}")


def require_count(name: str, value: int) -> None:
    if not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    require_range(name, value, 1, MAX_SAMPLES)


class Ring:
    """The newest `capacity` rows of states, actions, targets and ids."""

    def __init__(self, capacity: int) -> None:
        self.capacity, self.added = capacity, 0
        self.columns: list[np.ndarray] = []

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def extend(self, rows: list[np.ndarray]) -> np.ndarray:
        """Returns the slots written."""
        if not self.columns:
            self.columns = [np.zeros((self.capacity, *r.shape[1:]), r.dtype) for r in rows]
        before, self.added = self.added, self.added + len(rows[0])
        slots = np.arange(before, self.added)[-self.capacity :] % self.capacity
        for column, values in zip(self.columns, rows, strict=True):
            column[slots] = values[-self.capacity :]
        return slots

    def take(self, slots: np.ndarray) -> list[np.ndarray]:
        return [column.take(slots, axis=0) for column in self.columns]

    def oldest_first(self) -> np.ndarray:
        return np.arange(self.added - len(self), self.added) % self.capacity


def mix(
    second: list[np.ndarray], main: list[np.ndarray], slots: np.ndarray, zeta: int
) -> list[np.ndarray]:
    """The rows of two buffers' columns: the first ζ slots are the second's."""
    rows = []
    for few, many in zip(second, main, strict=True):
        rows.append(row := np.empty_like(many, shape=(len(slots), *many.shape[1:])))
        # In its default mode, `take` fills a copy first.
        few.take(slots[:zeta], 0, row[:zeta], "clip")
        many.take(slots[zeta:], 0, row[zeta:], "clip")
    return rows


class UniformReplay:
    """States are stored in the first episode's dtype if that is float32, and else in float64.

    Calls from several threads take turns.
    """

    def __init__(self, capacity: int = 2**16, *, seed: int | None = None) -> None:
        require_count("capacity", capacity)
        self._main = Ring(int(capacity))
        self._random = rng.stream(seed, rng.REPLAY)
        self._lock = RLock()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=RLock())

    def __len__(self) -> int:
        return len(self._main)

    def add_episode(self, states: ArrayLike, actions: ArrayLike, targets: ArrayLike) -> None:
        """Arrays (T + 1, D), (T,) and (T,). A refused episode leaves the buffer as it was."""
        with self._lock:
            self._add(*self._checked(states, actions, targets))

    def sample(self, batch_size: int, epsilon: float = 0) -> Batch:
        """Draw with replacement. Only contrastive replay reads `epsilon`, the exploration rate."""
        require_count("batch_size", batch_size)
        require_range("epsilon", epsilon, 0, 1)
        with self._lock:
            self._require_samples()
            return self._draw(np.empty(batch_size, np.uint32), float(epsilon))

    def update_priorities(self, batch: Batch, errors: ArrayLike) -> None:
        """Only prioritized replay uses the errors, but one training loop serves all three."""

    def _add(self, states: np.ndarray, actions: np.ndarray, targets: np.ndarray) -> np.ndarray:
        ids = self._main.added + np.arange(len(actions))
        return self._main.extend([states[:-1], actions, targets, ids])

    def _draw(self, slots: np.ndarray, epsilon: float) -> Batch:
        rng.fill_below(self._random, len(self), slots)
        return self._batch(self._main.take(slots))

    def _require_samples(self) -> None:
        if not len(self):
            raise ValueError("the buffer is empty: call add_episode before sample")

    @staticmethod
    def _batch(rows: list[np.ndarray], weights: np.ndarray | None = None) -> Batch:
        states, actions, targets, ids = rows
        weights = np.ones(len(ids), np.float32) if weights is None else weights
        return Batch(states, actions, targets, weights, ids)

    def _checked(
        self, states: ArrayLike, actions: ArrayLike, targets: ArrayLike
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        states, actions = np.asarray(states), np.asarray(actions)
        targets = np.ascontiguousarray(targets, np.float64)
        steps = actions.size
        if (
            not steps
            or states.ndim != 2
            or not states.size
            or len(states) != steps + 1
            or not (actions.shape == targets.shape == (steps,))
        ):
            raise ValueError(
                "expected states (T + 1, D), actions (T,) and targets (T,) with T and D at least "
                f"1, not {states.shape}, {actions.shape} and {targets.shape}"
            )
        if actions.dtype.kind not in "iu":
            raise ValueError(f"actions must be integers, not {actions.dtype}")
        like = self._main.columns[0] if self._main.columns else states
        if states.shape[1] != like.shape[1]:
            raise ValueError(f"states have {states.shape[1]} numbers; earlier ones {like.shape[1]}")
        states = states.astype(np.float32 if like.dtype == np.float32 else np.float64, "C")
        for name, values in ("states", states), ("targets", targets):
            if not np.isfinite(values).all():
                step = np.argwhere(~np.isfinite(values))[0, 0]
                raise ValueError(f"{name} hold NaN or infinity, first at step {step}")
        return states, actions.astype(np.int64), targets
