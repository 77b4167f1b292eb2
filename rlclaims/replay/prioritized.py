import numpy as np
from numpy.typing import ArrayLike

from rlclaims.replay import priorities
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

    def sample(self, batch_size: int, epsilon: float = 0) -> Batch:
        require_range("beta", self.beta, 0, 1)
        slots = self._slots(batch_size, epsilon)
        weights = priorities.draw(self._tree, len(self), float(self.beta), self._random, slots)
        return self._batch(self._main.take(slots), weights)

    def update_priorities(self, batch: Batch, errors: ArrayLike) -> None:
        """Samples that have left the buffer since the batch was drawn are skipped."""
        errors = np.asarray(errors, np.float32)
        if errors.shape != batch.ids.shape:
            raise ValueError(f"expected errors of shape {batch.ids.shape}, not {errors.shape}")
        if not np.isfinite(errors).all():
            raise ValueError("errors hold NaN or infinity")
        held = batch.ids >= self._main.added - len(self)
        slots = (batch.ids[held] % self._main.capacity).astype(np.uint32)
        priorities.reprioritize(self._tree, slots, errors[held], self._alpha)

    def _add(self, states: np.ndarray, actions: np.ndarray, targets: np.ndarray) -> np.ndarray:
        slots = super()._add(states, actions, targets)
        priorities.enter(self._tree, slots.astype(np.uint32))
        return slots
