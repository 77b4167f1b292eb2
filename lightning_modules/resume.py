"""Keeping IRIS's training on disk, so that it carries on from its last whole epoch."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytorch_lightning as pl

from rlclaims.artifacts.arrays import read_arrays, write_arrays
from rlclaims.artifacts.weights import read_weights, write_weights

Row = dict[str, float]


class Resume(pl.callbacks.Checkpoint):
    """Each epoch appends its real steps, and rewrites only the weights and the optimizers' state.

    Being a `Checkpoint`, it is called after the module has closed the epoch.
    """

    def __init__(self, folder: Path) -> None:
        self._folder, self._state = folder, folder / "state.pt"
        self._optimizers: list[dict[str, Any]] = []
        self.on_saved: Callable[[Row], None] = lambda row: None

    def _steps(self, rank: int, epoch: int) -> Path:
        return self._folder / f"steps-{rank}-{epoch:05d}.npz"

    def restore(self, module: Any) -> None:
        """The weights and the history, which are all that a finished training needs."""
        if self._state.exists():
            _, state = read_weights(self._state, "training")
            module.load_state_dict(state["module"])
            module.history, self._optimizers = state["history"], state["optimizers"]

    def on_fit_start(self, trainer: pl.Trainer, module: Any) -> None:
        for optimizer, state in zip(trainer.optimizers, self._optimizers, strict=False):
            optimizer.load_state_dict(state)
        for epoch in range(min(len(module.history), module.params.collection.epochs)):
            steps = read_arrays(self._steps(trainer.global_rank, epoch), "steps")
            module.learner.store.extend(steps)

    def on_train_epoch_end(self, trainer: pl.Trainer, module: Any) -> None:
        if module.collected:
            path = self._steps(trainer.global_rank, len(module.history) - 1)
            write_arrays(path, "steps", module.collected)
        trainer.strategy.barrier()  # every rank has stored its steps
        if trainer.is_global_zero:
            state = {
                "module": module.state_dict(),
                "optimizers": [optimizer.state_dict() for optimizer in trainer.optimizers],
                "history": module.history,
            }
            write_weights(self._state, "training", module.params.model_dump(), state)
            self.on_saved(module.history[-1])
