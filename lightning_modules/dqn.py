"""DQN training. A step trains one seed to its end, in compiled code.

A Lightning step costs as much as twenty whole episodes of that code, so the loop is over seeds.
"""

from collections.abc import Callable

import numpy as np
import pytorch_lightning as pl

from lightning_modules.trainer import make_trainer

Run = dict[str, np.ndarray]


class DqnTraining(pl.LightningModule):
    def __init__(self, train_seed: Callable[[int], Run]) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.train_seed = train_seed
        self.runs: list[Run] = []

    def configure_optimizers(self) -> None:
        """Adam is part of the compiled run."""

    def training_step(self, seed: int) -> None:
        self.runs.append(self.train_seed(seed))


def train_seeds(train_seed: Callable[[int], Run], seeds: range) -> Run:
    """What `train_seed` records, with a row for each seed."""
    module = DqnTraining(train_seed)
    make_trainer(accelerator="cpu").fit(module, iter(seeds))
    stacked = {name: np.stack([run[name] for run in module.runs]) for name in module.runs[0]}
    return stacked | {"seed": np.array(seeds)}
