"""DQN training. A step trains one seed to its end, in compiled code.

A Lightning step costs as much as ten whole episodes of that code, so the loop here is over seeds.
"""

import numpy as np
import pytorch_lightning as pl

from lightning_modules.trainer import make_trainer
from rlclaims.studies.cer import dqn
from rlclaims.studies.cer.params import Algorithm, Experiment, Learning


class DqnTraining(pl.LightningModule):
    def __init__(self, experiment: Experiment, algorithm: Algorithm, learning: Learning) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.experiment, self.algorithm, self.learning = experiment, algorithm, learning
        self.runs: list[dict[str, np.ndarray]] = []

    def configure_optimizers(self) -> None:
        """Adam is part of the compiled run."""

    def training_step(self, seed: int) -> None:
        self.runs.append(dqn.train(self.experiment, self.algorithm, self.learning, seed))


def train_seeds(
    experiment: Experiment, algorithm: Algorithm, learning: Learning, seeds: range
) -> dict[str, np.ndarray]:
    """What `dqn.train` records, with a row for each seed."""
    module = DqnTraining(experiment, algorithm, learning)
    make_trainer(accelerator="cpu").fit(module, iter(seeds))
    stacked = {name: np.stack([run[name] for run in module.runs]) for name in module.runs[0]}
    return stacked | {"seed": np.array(seeds)}
