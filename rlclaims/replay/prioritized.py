import numpy as np
from numpy.typing import ArrayLike

from rlclaims.replay import priorities
from rlclaims.replay.compiled import kernel
from rlclaims.replay.uniform import Batch, UniformReplay, require_range


class PrioritizedReplay(UniformReplay):
    """Draws in proportion to |error| ** alpha. Raise the attribute `beta` to 1 as you train."""

    def __init__(
        self,
        capacity: int = 2**16,
        *,
        alpha: float = 0.6,
        beta: float = 0.4,
        seed: int | None = None,
    ) -> None:
        super().__init__(capacity, seed=seed)
        require_range("alpha", alpha, 0, 1)
        require_range("beta", beta, 0, 1)
        self._alpha, self.beta = float(alpha), beta
        self._tree = priorities.sum_tree(self._main.capacity)
        self._drawn = np.zeros(self._main.capacity, bool)  # by slot: it has been in a batch

    def update_priorities(self, batch: Batch, errors: ArrayLike) -> None:
        """Samples that have left the buffer since the batch was drawn are skipped."""
        ids, errors = np.asarray(batch.ids), np.ascontiguousarray(errors, np.float32)
        if ids.dtype.kind not in "iu" or ids.ndim != 1:
            raise ValueError(f"ids must be a row of integers, not {ids.dtype} {ids.shape}")
        if errors.shape != ids.shape:
            raise ValueError(f"expected errors of shape {ids.shape}, not {errors.shape}")
        if not np.isfinite(errors).all():
            raise ValueError("errors hold NaN or infinity")
        with self._lock:
            slots, kept = _held(ids.astype(np.int64), errors, self._main.added, self._drawn)
            priorities.reprioritize(self._tree, slots, kept, self._alpha)

    def _draw(self, slots: np.ndarray, epsilon: float) -> Batch:
        require_range("beta", self.beta, 0, 1)
        weights = priorities.draw(self._tree, len(self), float(self.beta), self._random, slots)
        self._drawn[slots] = True
        return self._batch(self._main.take(slots), weights)

    def _add(self, states: np.ndarray, actions: np.ndarray, targets: np.ndarray) -> np.ndarray:
        slots = super()._add(states, actions, targets)
        priorities.enter(self._tree, slots.astype(np.uint32))
        self._drawn[slots] = False
        return slots


@kernel
def _held(
    ids: np.ndarray, errors: np.ndarray, added: int, drawn: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The slots and errors of the samples that are still in the buffer."""
    slots, kept, count = np.empty(len(ids), np.uint32), np.empty_like(errors), 0
    for i, sample in enumerate(ids):
        held, slot = sample >= added - len(drawn), sample % len(drawn)
        if not 0 <= sample < added or (held and not drawn[slot]):
            raise ValueError("the batch has an id that this buffer's `sample` never returned")
        slots[count], kept[count] = slot, errors[i]
        count += held
    return slots[:count], kept[:count]
